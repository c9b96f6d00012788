package dev.probesync.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.compute.GoogleCompute;
import dev.probesync.compute.Inventory;
import dev.probesync.kube.ClusterCache;
import dev.probesync.kube.Connection;
import dev.probesync.kube.HttpApi;
import dev.probesync.kube.Journal;
import dev.probesync.kube.RecordStore;
import dev.probesync.kube.Scope;
import dev.probesync.model.Calls;
import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import dev.probesync.model.Selector;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Gke;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.ingress.Names;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Outcome;
import dev.probesync.sync.PodProber;
import dev.probesync.sync.Reconciler;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No real part hangs for ever, so here the reconciler does. */
class LivenessIT {
    private static final Duration STUCK = Duration.ofSeconds(2);
    private static final Duration LIMIT = Duration.ofSeconds(30);

    enum Loop {
        PASS,
        SYNC
    }

    @AutoClose
    private final LiveGke gke = Gke.live();

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AutoClose("shutdownNow")
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    private final CompletableFuture<Boolean> release = new CompletableFuture<>();

    @ParameterizedTest
    @EnumSource
    void healthzFailsWhileALoopIsStuck(Loop loop, @TempDir Path folder) throws InterruptedException {
        gke.site("shop", "web").replicas(1).deploy();
        Observer observer = observer(folder);
        Metrics metrics = new Metrics();
        Daemon daemon = new Daemon(
                observer,
                stuckIn(loop),
                new EventRecorder(observer, metrics, null),
                metrics,
                Duration.ofMillis(200),
                new Daemon.Threads(threads, threads, Executors.newSingleThreadScheduledExecutor(), timer));
        int port = Endpoints.serve(0, () -> daemon.alive(STUCK), daemon::ready, metrics, threads);
        try {
            daemon.start();
            Machine.await("a standby to be alive", LIMIT, () -> Machine.status(port, "/healthz") == 200);

            daemon.lead(true);
            Machine.await("/healthz to fail", LIMIT, () -> Machine.status(port, "/healthz") == 503);
            assertThat(daemon.alive()).as("the real limit is far longer").isTrue();

            release.complete(true);
            Machine.await("/healthz to pass again", LIMIT, () -> Machine.status(port, "/healthz") == 200);
        } finally {
            release.complete(true);
            daemon.stop(LIMIT);
        }
    }

    private Reconciler stuckIn(Loop loop) {
        return new Reconciler() {
            @Override
            public void begin() {
                if (loop == Loop.PASS) {
                    release.join();
                }
            }

            @Override
            public Outcome sync(Ref service) {
                release.join();
                return new Outcome(service, List.of(), List.of(), null);
            }
        };
    }

    private Observer observer(Path folder) {
        ClusterCache mirror = new ClusterCache(
                new HttpApi(Connection.open(gke.apiServer().agentKubeconfig(), null), Calls.UNCOUNTED),
                new Scope(Set.of(), Selector.ALL, Set.of()));
        mirror.load(threads).values().forEach(Failure::join);
        String project = dev.probesync.sim.compute.Ref.PROJECT;
        Inventory inventory = new Inventory(
                new GoogleCompute.Client(
                                URI.create(gke.computeServer().endpoint()),
                                GoogleCompute.Limits.of(10_000),
                                Calls.UNCOUNTED)
                        .in(project, project),
                Names.CLUSTER_UID,
                service -> true);
        return new Observer(
                mirror,
                new Observer.Live(
                        mirror, new RecordStore(mirror, new Journal(folder, "cluster")), inventory, false, false),
                PodProber.nobody(Evidence.ProbePath.NONE),
                new Settings(
                        Settings.Task.SYNC,
                        Settings.Mode.AUTO,
                        false,
                        false,
                        false,
                        "me",
                        Settings.PROBER_DELAY,
                        false),
                InstantSource.system());
    }
}
