package dev.probesync.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.probesync.compute.Compute;
import dev.probesync.compute.GoogleCompute;
import dev.probesync.compute.Inventory;
import dev.probesync.kube.ClusterCache;
import dev.probesync.kube.Connection;
import dev.probesync.kube.HttpApi;
import dev.probesync.kube.Journal;
import dev.probesync.kube.Kind;
import dev.probesync.kube.KubeWriter;
import dev.probesync.kube.Manifests;
import dev.probesync.kube.Namespaces;
import dev.probesync.kube.RecordStore;
import dev.probesync.kube.Scope;
import dev.probesync.kube.Store;
import dev.probesync.kube.Tunnel;
import dev.probesync.model.Calls;
import dev.probesync.model.Failure;
import dev.probesync.model.Ingress;
import dev.probesync.model.Names;
import dev.probesync.model.Ref;
import dev.probesync.model.Service;
import dev.probesync.model.Write;
import dev.probesync.plan.Planner;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sync.Applier;
import dev.probesync.sync.Observer;
import dev.probesync.sync.PodProber;
import dev.probesync.verify.Prober;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the parts for one run against a cluster. The two APIs' clients are slow to build, so that is done side by side. */
final class Wiring {
    /** Names this process in the Lease and in its records. */
    static final String IDENTITY = requireNonNullElse(System.getenv("HOSTNAME"), "probesync") + "_"
            + Long.toHexString(new Random().nextLong());

    static final ExecutorService THREADS = Executors.newCachedThreadPool();

    final Connection connection;
    final HttpApi api;
    final ClusterCache mirror;

    private final Options options;
    private final Console console;
    private final CompletableFuture<GoogleCompute.Client> client;
    private @Nullable Compute compute;

    Wiring(Options options, Console console, Scope scope, Calls calls) {
        this.options = options;
        this.console = console;
        client = CompletableFuture.supplyAsync(
                () -> new GoogleCompute.Client(
                        options.computeEndpoint, GoogleCompute.Limits.of(options.computeRate), calls),
                THREADS);
        connection = Connection.open(options.kubeconfig, options.context);
        api = new HttpApi(connection, calls);
        mirror = new ClusterCache(api, scope);
    }

    /** Reads manifests if any are named, and otherwise the cluster and Compute. */
    static Observer read(
            Options options, Console console, List<String> files, Collection<Ref> services, Settings settings) {
        Scope scope = options.scope(services);
        Observer observer = files.isEmpty()
                ? new Wiring(options, console, scope, Calls.UNCOUNTED).load(settings)
                : new Observer(
                        new Manifests(files, console.in(), scope, console::error),
                        null,
                        PodProber.nobody(Evidence.ProbePath.NONE),
                        settings,
                        InstantSource.system());
        requireBackends(observer);
        return observer;
    }

    static void requireBackends(Observer observer) {
        Store store = observer.origin().store();
        for (Ref service : new TreeSet<>(observer.origin().scope().services())) {
            if (!Planner.concerns(store, service)) {
                String near = store.subjects().stream()
                        .filter(ref -> !ref.equals(Names.DEFAULT_BACKEND) && Planner.concerns(store, ref))
                        .limit(5)
                        .map(Ref::toString)
                        .collect(Collectors.joining(", "));
                throw new Failure(
                        Failure.Kind.SETUP,
                        (store.get(Service.class, service) == null
                                        ? "There is no Service " + service + "."
                                        : "Service " + service
                                                + " is behind no GKE Ingress or Gateway in the namespaces that were read.")
                                + (near.isEmpty() ? "" : " Backends there include " + near + "."));
            }
        }
    }

    /** Lists both APIs once, at the same time. */
    Observer load(Settings settings) {
        Map<Kind, CompletableFuture<Void>> lists = mirror.load(Executors.newFixedThreadPool(16));
        Observer observer = observer(settings);
        Stream.of(Kind.INGRESS, Kind.GATEWAY, Kind.HTTP_ROUTE)
                .map(lists::get)
                .filter(Objects::nonNull)
                .forEach(Failure::join);
        observer.relist(THREADS);
        lists.values().forEach(Failure::join);
        Namespaces.requireExisting(api, mirror);
        return observer;
    }

    Observer observer(Settings settings) {
        String clusterId =
                options.clusterId != null ? options.clusterId : hinting(mirror::clusterId, "Or give --cluster-id.");
        String project = project();
        String networkProject = requireNonNullElse(options.networkProject, project);
        compute = Failure.join(client).in(project, networkProject);
        Inventory inventory = new Inventory(
                compute,
                clusterId,
                service -> mirror.store().referringTo(Ingress.class, service).stream()
                        .anyMatch(Ingress::regional));
        RecordStore recordStore = new RecordStore(
                mirror, new Journal(options.journal != null ? options.journal : stateFolder(), clusterId));
        return new Observer(
                mirror,
                new Observer.Live(
                        mirror, recordStore, inventory, !networkProject.equals(project), connection.inCluster()),
                podProber(),
                settings,
                InstantSource.system());
    }

    Applier writes(BooleanSupplier allowed, BiConsumer<Write, Boolean> counted) {
        return new Applier(new KubeWriter(mirror), requireNonNull(compute), allowed, counted);
    }

    private PodProber podProber() {
        if (options.verify == Options.Verify.OFF) {
            return PodProber.nobody(Evidence.ProbePath.NONE);
        }
        // Outside the cluster a pod's address may belong to some other machine, so it is never dialled.
        return options.verify == Options.Verify.DIRECT || connection.inCluster()
                ? PodProber.direct(new Prober(), THREADS)
                : PodProber.through(new Tunnel(connection), new Prober(), THREADS);
    }

    /** The nodes know best: a variable may be left over from work on another project. */
    private String project() {
        if (options.project != null) {
            return options.project;
        }
        String fallback = Stream.of("GOOGLE_CLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT")
                .map(console::variable)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        String project;
        try {
            project = hinting(mirror::project, "Or give --project.");
        } catch (Failure failure) {
            if (fallback == null || failure.kind() != Failure.Kind.SETUP) {
                throw failure;
            }
            return fallback;
        }
        if (project == null && fallback == null) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    "No Google Cloud project: no node names one. Give --project, or set GOOGLE_CLOUD_PROJECT.");
        }
        return project != null ? project : requireNonNull(fallback);
    }

    private static <T extends @Nullable Object> T hinting(Supplier<T> read, String hint) {
        try {
            return read.get();
        } catch (Failure failure) {
            throw failure.getMessage().contains("RBAC")
                    ? new Failure(failure.kind(), failure.getMessage() + " " + hint, failure)
                    : failure;
        }
    }

    private Path stateFolder() {
        String state = console.variable("XDG_STATE_HOME");
        return (state != null
                        ? Path.of(state)
                        : Path.of(
                                requireNonNullElse(console.variable("HOME"), System.getProperty("user.home")),
                                ".local",
                                "state"))
                .resolve("probesync");
    }

    /** For work that mostly waits, on pods or on operations. */
    static ScheduledExecutorService workers() {
        return Executors.newScheduledThreadPool(64);
    }
}
