package dev.probesync.cli;

import dev.probesync.daemon.Daemon;
import dev.probesync.daemon.Endpoints;
import dev.probesync.daemon.EventRecorder;
import dev.probesync.daemon.Metrics;
import dev.probesync.kube.KubeWriter;
import dev.probesync.kube.LeaderElection;
import dev.probesync.kube.Watches;
import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sync.ChangeBudget;
import dev.probesync.sync.DryRun;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Reconciler;
import dev.probesync.sync.ServiceReconciler;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Watch the cluster and keep every check in step. This is the daemon.",
        footer = {
            "",
            "Examples:",
            "  probesync run --dry-run",
            "  probesync run -n shop --lease probesync/probesync --log-format json"
        })
final class RunCommand implements Callable<Integer> {
    /** Within Kubernetes' default grace period of 30 s. */
    private static final Duration GRACE = Duration.ofSeconds(20);

    private final Console console;

    @Option(names = "--dry-run", description = "Report through logs, metrics and status, and change nothing else.")
    boolean dryRun;

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            description = "For /healthz, /readyz and /metrics. Default: 8080.")
    int httpPort = 8080;

    @Option(
            names = "--lease",
            paramLabel = "NS/NAME",
            converter = Values.Qualified.class,
            description = "Elect a leader through this Lease; for more than one replica.")
    @Nullable
    Ref leaseName;

    @Option(names = "--resync", paramLabel = "TIME", description = "How often Compute is listed. Default: 1m.")
    Duration resync = Duration.ofMinutes(1);

    @Option(names = "--log-format", paramLabel = "FORMAT", description = "text (default), or json for Cloud Logging.")
    Logging.Layout logFormat = Logging.Layout.TEXT;

    @Mixin
    ChangeBudgetOptions pace = new ChangeBudgetOptions();

    @Mixin
    Options options = new Options();

    private volatile @Nullable Daemon running;

    RunCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (resync.isZero()) {
            throw new Failure(Failure.Kind.SETUP, "--resync must be at least 1s.");
        }
        WriteCommand.refuseManifests(console);
        Logging.start(logFormat);
        Metrics metrics = new Metrics();
        Wiring wiring = new Wiring(options, console, options.scope(List.of()), metrics);
        int port = Endpoints.serve(
                httpPort, () -> is(Daemon::alive, true), () -> is(Daemon::ready, false), metrics, Wiring.THREADS);
        Watches watches = new Watches(
                wiring.api,
                wiring.mirror,
                Executors.newScheduledThreadPool(4),
                () -> Optional.ofNullable(running).ifPresent(Daemon::passSoon));
        CompletableFuture<Void> watching = CompletableFuture.runAsync(watches::start, Wiring.THREADS);
        Observer observer = wiring.observer(
                options.settings(Settings.Task.SYNC, false, Wiring.IDENTITY).withSurge(pace.surge));
        LeaderElection lease = leaseName == null ? null : new LeaderElection(wiring.api, leaseName, Wiring.IDENTITY);
        Reconciler reconciler = dryRun
                ? new DryRun(observer)
                : new ServiceReconciler(
                        observer,
                        wiring.writes(
                                () -> is(Daemon::leading, false) && (lease == null || lease.held()), metrics::wrote),
                        new ChangeBudget(pace.mostChanges),
                        true);
        Daemon daemon = new Daemon(
                observer,
                reconciler,
                new EventRecorder(observer, metrics, dryRun ? null : new KubeWriter(wiring.mirror)),
                metrics,
                resync,
                new Daemon.Threads(
                        Wiring.THREADS,
                        Wiring.THREADS,
                        Executors.newSingleThreadScheduledExecutor(),
                        Executors.newSingleThreadScheduledExecutor()));
        Failure.join(watching);
        daemon.start();
        running = daemon;

        if (lease == null) {
            daemon.lead(true);
        } else {
            lease.start(daemon::lead);
        }
        Logger log = LoggerFactory.getLogger(RunCommand.class);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(daemon, lease, watches, log)));
        log.info(
                "probesync {} is running{} in mode {}, with HTTP on port {}",
                Main.version(),
                dryRun ? " as a dry run" : "",
                options.mode.name().toLowerCase(Locale.ROOT),
                port);
        watches.announce();
        new CountDownLatch(1).await();
        return Main.FINE;
    }

    private boolean is(Predicate<Daemon> test, boolean whileStarting) {
        Daemon daemon = running;
        return daemon == null ? whileStarting : test.test(daemon);
    }

    private static void stop(Daemon daemon, @Nullable LeaderElection lease, Watches watches, Logger log) {
        try {
            daemon.stop(GRACE);
            if (lease != null) {
                lease.close();
            }
            watches.close();
            log.info("Stopped");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            // Being asked to stop is no failure, but the JVM would exit with 143.
            Runtime.getRuntime().halt(Main.FINE);
        }
    }
}
