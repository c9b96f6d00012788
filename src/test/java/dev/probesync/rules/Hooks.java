package dev.probesync.rules;

import dev.probesync.model.Failure;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.kube.Key;
import dev.probesync.sync.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Sits between the product and both APIs, where a test can watch its writes, fail its calls or kill it. */
class Hooks {
    /** The process dies. No handler of the product's catches this. */
    static final class Killed extends Error {
        private static final long serialVersionUID = 1;

        Killed() {
            super(null, null, false, false);
        }
    }

    /** Such as "BackendConfig probesync-web-80"; status writes are only counted. */
    final List<String> writes = new ArrayList<>();

    int statusWrites;
    int calls;
    int asked;

    /** The process is killed when this many more calls have been made. */
    int callsToLive = Integer.MAX_VALUE;

    Function<String, Failure> fault = call -> null;

    void synced(Outcome outcome) {}

    void call(String name) {
        calls++;
        if (callsToLive != Integer.MAX_VALUE && callsToLive-- <= 0) {
            callsToLive = Integer.MAX_VALUE;
            throw new Killed();
        }
        Failure failure = fault.apply(name);
        if (failure != null) {
            throw failure;
        }
    }

    JsonNode kubernetesWrite(Key key, JsonNode body, Supplier<JsonNode> write) {
        JsonNode result = write.get();
        if (key.kind().name().equals("HealthCheckSync")) {
            statusWrites++;
        } else {
            writes.add((body.path("kind").asString("").equals("DeleteOptions") ? "delete " : "")
                    + key.kind().name() + " " + key.name());
        }
        return result;
    }

    void computeWrite(Ref check, Runnable write) {
        write.run();
        writes.add("patch");
    }
}
