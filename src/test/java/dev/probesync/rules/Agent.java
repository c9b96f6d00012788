package dev.probesync.rules;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.compute.Inventory;
import dev.probesync.daemon.Daemon;
import dev.probesync.daemon.EventRecorder;
import dev.probesync.daemon.Metrics;
import dev.probesync.kube.ClusterCache;
import dev.probesync.kube.Journal;
import dev.probesync.kube.Kind;
import dev.probesync.kube.KubeWriter;
import dev.probesync.kube.RecordStore;
import dev.probesync.kube.Scope;
import dev.probesync.model.Check;
import dev.probesync.model.Edit;
import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.Protocol;
import dev.probesync.model.Ref;
import dev.probesync.model.Selector;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Gke;
import dev.probesync.sim.Site;
import dev.probesync.sim.ingress.Names;
import dev.probesync.sim.pod.Ask;
import dev.probesync.sim.pod.Reply;
import dev.probesync.sync.Applier;
import dev.probesync.sync.ChangeBudget;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Outcome;
import dev.probesync.sync.Pass;
import dev.probesync.sync.PodProber;
import dev.probesync.sync.Reconciler;
import dev.probesync.sync.ServiceReconciler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The product's whole pipeline, with the daemon's own loop, on the simulation's virtual clock. */
final class Agent {
    private static final Map<String, Kind> KINDS =
            Arrays.stream(Kind.values()).collect(Collectors.toMap(Kind::kind, kind -> kind));

    private static final Metrics METRICS = new Metrics();

    final Hooks hooks;
    final Map<Ref, Outcome> outcomes = new HashMap<>();

    Settings.Mode mode = Settings.Mode.AUTO;
    Evidence.ProbePath probePath = Evidence.ProbePath.DIRECT;
    boolean allowUnverified;
    boolean onlyFailing;
    boolean surge;
    int mostChanges = 10;
    BooleanSupplier leader = () -> true;

    private final Gke gke;
    private final String name;
    private Instance running;
    private int processes;

    Agent(Gke gke) {
        this(gke, new Hooks(), "agent");
    }

    Agent(Gke gke, Hooks hooks, String name) {
        this.gke = gke;
        this.hooks = hooks;
        this.name = name;
        gke.store().listen(change -> {
            Instance process = running;
            Kind kind = KINDS.get(change.key().kind().name());
            if (process != null && kind != null) {
                process.after(
                        Duration.ofMillis(5),
                        () -> process.mirror.observe(kind, change.object(), change.after() == null));
            }
        });
    }

    /** As the daemon, which Kubernetes restarts whenever it dies. */
    Agent start() {
        Instance process = new Instance(Settings.Task.SYNC, false);
        running = process;
        process.after(Duration.ZERO, process::boot);
        return this;
    }

    void stop() {
        running = null;
    }

    List<Finding> report() {
        Instance process = new Instance(Settings.Task.SYNC, false).load();
        return Pass.report(process.observer, false, Runnable::run).findings();
    }

    /** The first finding of the site, by port. */
    Finding report(Site site) {
        return report().stream()
                .filter(f -> f.service().equals(ref(site)))
                .min(Comparator.comparing(f -> Objects.toString(f.port())))
                .orElseThrow();
    }

    /** One sync by a command, which does not wait. */
    Outcome once(Site site, Settings.Task task, boolean force) {
        return new Instance(task, force).load().reconciler(false).sync(ref(site));
    }

    /** A command that stops watching after this long, or when it is told to. Each call of the result is one sync. */
    Supplier<Outcome> command(Site site, Duration timeout) {
        Instance process = new Instance(Settings.Task.SYNC, false).load();
        process.observer.stopWatchingAt(gke.timeline().instant().plus(timeout));
        ServiceReconciler reconciler = process.reconciler(false);
        return () -> reconciler.sync(ref(site));
    }

    List<Edit> emit(Site site) {
        return new Instance(Settings.Task.SYNC, false).load().observer.edits(ref(site), false);
    }

    Outcome repair(Site site) {
        return once(site, Settings.Task.SYNC, false);
    }

    /** What the daemon last found. */
    Finding last(Site site) {
        return outcomes.get(ref(site)).findings().get(0);
    }

    static Ref ref(Site site) {
        return new Ref(site.key().namespace(), site.key().name());
    }

    private ProbeResult ask(Evidence.Target target, Check check) {
        if (check.type() == Protocol.GRPC) {
            return new ProbeResult(target.pod(), ProbeResult.Outcome.UNREACHABLE, "cannot be asked");
        }
        // A tunnel passes by NetworkPolicies, so it meets what Google meets.
        Ask.Caller caller = probePath == Evidence.ProbePath.TUNNEL ? Ask.Caller.GOOGLE : Ask.Caller.AGENT;
        Reply reply = gke.network()
                .peek(
                        target.pod().ip(),
                        new Ask(
                                caller,
                                check.type().name(),
                                target.port(),
                                check.path(),
                                requireNonNullElse(check.host(), target.pod().endpoint())));
        ProbeResult.Outcome outcome = switch (reply.manner()) {
            case UNREACHABLE -> ProbeResult.Outcome.UNREACHABLE;
            case HANG -> ProbeResult.Outcome.SILENT;
            case REFUSED ->
                probePath == Evidence.ProbePath.TUNNEL ? ProbeResult.Outcome.UNREACHABLE : ProbeResult.Outcome.REFUSED;
            case RESET, WRONG_PROTOCOL -> ProbeResult.Outcome.BROKEN;
            default -> reply.status() == 200 ? ProbeResult.Outcome.PASS : ProbeResult.Outcome.STATUS;
        };
        hooks.asked++;
        return new ProbeResult(
                target.pod(),
                outcome,
                reply.status(),
                "answer " + reply.status() + (reply.location().isEmpty() ? "" : ", a redirect to " + reply.location()));
    }

    private final class Instance {
        private final ClusterCache mirror =
                new ClusterCache(new MemoryApi(gke, hooks), new Scope(Set.of(), Selector.ALL, Set.of()));
        private final MemoryCompute compute = new MemoryCompute(gke, hooks);
        private final Observer observer;

        Instance(Settings.Task task, boolean force) {
            // The in-memory server has every kind, so the records are in HealthCheckSync and the journal stays empty.
            RecordStore recordStore =
                    new RecordStore(mirror, new Journal(Path.of("target", "unused-journal"), Names.CLUSTER_UID));
            Observer.Live live = new Observer.Live(
                    mirror,
                    recordStore,
                    new Inventory(compute, Names.CLUSTER_UID, service -> true),
                    gke.compute().sharedVpc(),
                    true);
            observer = new Observer(
                    mirror,
                    live,
                    new PodProber(probePath, Agent.this::ask, Runnable::run),
                    new Settings(
                            task,
                            mode,
                            onlyFailing,
                            allowUnverified,
                            force,
                            name + processes++,
                            Settings.PROBER_DELAY,
                            surge),
                    gke.timeline());
        }

        Instance load() {
            mirror.load(Runnable::run).values().forEach(Failure::join);
            observer.relist(Runnable::run);
            return this;
        }

        ServiceReconciler reconciler(boolean daemon) {
            return new ServiceReconciler(
                    observer,
                    new Applier(new KubeWriter(mirror), compute, () -> leader.getAsBoolean(), (write, succeeded) -> {}),
                    new ChangeBudget(mostChanges),
                    daemon);
        }

        void boot() {
            try {
                load();
            } catch (Failure e) {
                after(Duration.ofSeconds(10), this::boot);
                return;
            }
            ServiceReconciler reconciler = reconciler(true);
            Reconciler noting = new Reconciler() {
                @Override
                public void begin() {
                    reconciler.begin();
                }

                @Override
                public Outcome sync(Ref service) {
                    try {
                        outcomes.put(service, reconciler.sync(service));
                    } catch (RuntimeException e) {
                        // The daemon would log it and go on.
                        throw new AssertionError(e);
                    }
                    hooks.synced(outcomes.get(service));
                    return outcomes.get(service);
                }
            };
            VirtualScheduler timer = new VirtualScheduler(this::after);
            Daemon daemon = new Daemon(
                    observer,
                    noting,
                    new EventRecorder(observer, METRICS, new KubeWriter(mirror)),
                    METRICS,
                    Duration.ofMinutes(1),
                    new Daemon.Threads(task -> task.run(), task -> after(Duration.ofMillis(20), task), timer, timer));
            daemon.start();
            daemon.lead(true);
        }

        void after(Duration delay, Runnable task) {
            gke.timeline().timer(delay, () -> {
                try {
                    if (equals(running)) {
                        task.run();
                    }
                } catch (Hooks.Killed e) {
                    restart();
                }
            });
        }

        void restart() {
            Instance next = new Instance(Settings.Task.SYNC, false);
            running = next;
            next.after(Duration.ofSeconds(5), next::boot);
        }
    }
}
