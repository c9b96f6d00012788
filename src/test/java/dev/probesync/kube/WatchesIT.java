package dev.probesync.kube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.BackendConfig;
import dev.probesync.model.Calls;
import dev.probesync.model.Ref;
import dev.probesync.model.Selector;
import dev.probesync.sim.Gke;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.base.Machine;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class WatchesIT {
    private static final Scope ALL = new Scope(Set.of(), Selector.ALL, Set.of());
    private static final Duration LIMIT = Duration.ofSeconds(45);

    @AutoClose
    private final LiveGke gke = Gke.live();

    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(4);
    private Relay relay;
    private HttpApi api;
    private Watches watches;

    @BeforeEach
    void connect(@TempDir Path folder) throws IOException {
        int port = URI.create(gke.apiServer().url()).getPort();
        relay = new Relay(port);
        String kubeconfig =
                Machine.read(gke.apiServer().agentKubeconfig()).replace(":" + port + "\"", ":" + relay.port() + "\"");
        api = new HttpApi(Connection.open(Machine.write(folder.resolve("config"), kubeconfig), null), Calls.UNCOUNTED);
    }

    @AfterEach
    void hangUp() throws IOException {
        timer.shutdownNow();
        if (watches != null) {
            watches.close();
        }
        relay.close();
    }

    @Test
    void aConnectionThatDiesSilentlyIsReplacedAndNothingIsMissed() {
        ClusterCache mirror = new ClusterCache(api, ALL);
        watches = new Watches(api, mirror, timer, () -> {}, Duration.ofSeconds(3));
        watches.start();
        createAndAwait(mirror, "before");

        relay.loseConnections();

        createAndAwait(mirror, "meanwhile");
        assertThat(api.get(Kind.BACKEND_CONFIG, new Ref("shop", "meanwhile"))).isNotNull();
    }

    @Test
    void aVersionThatHasExpiredLeadsToAFreshList() {
        gke.apiServer().assumeReal();
        AtomicInteger lists = new AtomicInteger();
        ClusterCache mirror = new ClusterCache(
                new Api() {
                    @Override
                    public JsonNode get(Kind kind, Ref ref) {
                        throw new AssertionError("Watching reads no single object");
                    }

                    @Override
                    public String list(
                            Kind kind, String namespace, Map<String, String> labels, Consumer<JsonNode> each) {
                        String version = api.list(kind, namespace, labels, each);
                        // The kind is younger than etcd's first revision, so the server answers 410 to it.
                        return kind == Kind.BACKEND_CONFIG && lists.incrementAndGet() == 1 ? "1" : version;
                    }

                    @Override
                    public JsonNode write(Verb verb, Kind kind, Ref ref, JsonNode body, boolean dryRun) {
                        throw new AssertionError("Watching writes nothing");
                    }
                },
                ALL);
        watches = new Watches(api, mirror, timer, () -> {});
        watches.start();

        createAndAwait(mirror, "first");
        createAndAwait(mirror, "second");

        assertThat(lists).hasValue(2);
    }

    private void createAndAwait(ClusterCache mirror, String name) {
        gke.namespace("shop");
        gke.apply(
                "shop", "{apiVersion: cloud.google.com/v1, kind: BackendConfig, metadata: {name: %s}}".formatted(name));
        Machine.await(name, LIMIT, () -> mirror.store().get(BackendConfig.class, new Ref("shop", name)) != null);
    }
}
