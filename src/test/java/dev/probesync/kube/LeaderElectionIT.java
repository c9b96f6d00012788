package dev.probesync.kube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.Ref;
import dev.probesync.sim.base.Machine;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class LeaderElectionIT {
    private final CompletableFuture<Boolean> answering = new CompletableFuture<>();
    private volatile boolean hanging;

    /** Takes every write, until it hangs. */
    private final Api api = new Api() {
        @Override
        public JsonNode get(Kind kind, Ref ref) {
            if (hanging) {
                answering.join();
            }
            return null;
        }

        @Override
        public String list(Kind kind, String namespace, Map<String, String> labels, Consumer<JsonNode> each) {
            throw new AssertionError("The Lease needs no permission to list");
        }

        @Override
        public JsonNode write(Verb verb, Kind kind, Ref ref, JsonNode body, boolean dryRun) {
            return body;
        }
    };

    @Test
    void aHolderWhoseRenewalHangsStandsDownBeforeItsTermEnds() {
        AtomicBoolean leading = new AtomicBoolean();
        try (LeaderElection lease = new LeaderElection(api, new Ref("probesync", "probesync"), "me")) {
            lease.start(leading::set);
            Machine.await("the Lease", Duration.ofSeconds(30), leading::get);

            hanging = true;
            Machine.await("it to stand down", Duration.ofSeconds(14), () -> !leading.get());
            assertThat(lease.held()).isFalse();

            answering.complete(true);
            Machine.await("it to lead again", Duration.ofSeconds(30), leading::get);
        }
    }
}
