package dev.probesync.sync;

import static java.util.Objects.requireNonNull;

import dev.probesync.compute.Inventory;
import dev.probesync.kube.ClusterCache;
import dev.probesync.kube.ObjectSource;
import dev.probesync.kube.RecordStore;
import dev.probesync.kube.Scope;
import dev.probesync.kube.Store;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Edit;
import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.Gateway;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ingress;
import dev.probesync.model.Lint;
import dev.probesync.model.Names;
import dev.probesync.model.NotExamined;
import dev.probesync.model.PortOf;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.plan.Planner;
import dev.probesync.plan.emit.Edits;
import dev.probesync.plan.lint.IngressLints;
import dev.probesync.plan.lint.Unexamined;
import dev.probesync.plan.observe.Settings;
import dev.probesync.plan.observe.Snapshot;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The read-only half of the pipeline: it observes, verifies and decides, and holds nothing that could write. */
public final class Observer {
    private final ObjectSource origin;
    private final @Nullable Live live;
    private final PodProber podProber;
    private final Settings settings;
    private final InstantSource clock;
    private final SampleCache cache = new SampleCache();
    private volatile Instant deadline = Instant.MAX;
    private volatile boolean countsEndpoints;

    /**
     * What there is when a cluster is read, and not manifests.
     *
     * @param inPod whether this process runs in a pod, whose journal goes with it
     */
    public record Live(
            ClusterCache mirror, RecordStore recordStore, Inventory inventory, boolean sharedVpc, boolean inPod) {}

    public Observer(
            ObjectSource origin, @Nullable Live live, PodProber podProber, Settings settings, InstantSource clock) {
        this.origin = origin;
        this.live = live;
        this.podProber = podProber;
        this.settings = settings;
        this.clock = clock;
    }

    public ObjectSource origin() {
        return origin;
    }

    public Live live() {
        return requireNonNull(live);
    }

    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }

    /** From then on this process no longer watches what it has written. */
    public void stopWatchingAt(Instant time) {
        deadline = time;
    }

    /** From now on, the load balancer is asked about each backend, and not only about those that show trouble. */
    void countEndpoints() {
        countsEndpoints = live != null;
    }

    boolean countsEndpoints() {
        return countsEndpoints;
    }

    Instant deadline() {
        return deadline;
    }

    /** Lists Compute again. Gateway resources are asked for only if there can be any. */
    public void relist(Executor executor) {
        Store store = origin.store();
        Set<String> prefixes = store.list(Gateway.class).stream()
                .flatMap(gateway -> gateway.prefixes().stream())
                .collect(Collectors.toCollection(HashSet::new));
        boolean unseen = store.list(HttpRoute.class).stream()
                .flatMap(route -> route.parents().stream())
                .anyMatch(parent -> {
                    Gateway gateway = store.get(Gateway.class, parent.gateway());
                    return gateway == null
                            ? parent.acceptedByGke()
                            : gateway.singleClusterGke() && gateway.prefixes().isEmpty();
                });
        Inventory inventory = live().inventory();
        inventory.relist(unseen ? Set.of("gkegw") : prefixes, executor);
        cache.prune(now(), inventory::hasBackendService);
    }

    /** Whether the last list of Compute was whole. */
    public boolean computeListed() {
        return live().inventory().whole();
    }

    /** What would be done about a Service. A failed read makes its backends Unknown. */
    public List<Finding> assess(Ref service) {
        try {
            return observe(service).plan(records(service)).findings();
        } catch (Failure failure) {
            if (failure.kind() == Failure.Kind.SETUP) {
                throw failure;
            }
            return unknown(service, failure);
        }
    }

    public List<Edit> edits(Ref service, boolean forGateway) {
        return Edits.of(snapshot(service), observe(service), service, records(service), forGateway);
    }

    public List<Finding> unknown(Ref service, Failure failure) {
        return Planner.unknown(origin.store(), service, new Diagnosis(Reason.READ_FAILED, failure.getMessage()));
    }

    /** The Ingresses in scope that have mistakes of their own. */
    public List<Lint> lints() {
        return inScope(Ingress.class, Ingress::backends)
                .flatMap(ingress -> IngressLints.of(origin.store(), ingress, live == null).stream())
                .toList();
    }

    public List<NotExamined> notExamined() {
        Store store = origin.store();
        Scope scope = origin.scope();
        Set<Ref> asked = store.list(HttpRoute.class).stream()
                .flatMap(route -> route.parents().stream())
                .map(HttpRoute.Parent::gateway)
                .collect(Collectors.toSet());
        return Stream.of(
                        inScope(Ingress.class, Ingress::backends).flatMap(Unexamined::of),
                        inScope(HttpRoute.class, HttpRoute::backends).flatMap(route -> Unexamined.of(store, route)),
                        inScope(Gateway.class, _ -> List.of()).flatMap(gateway -> Unexamined.of(gateway, asked)),
                        store.list(Service.class).stream()
                                .filter(service -> scope.includes(store, service.ref()))
                                .flatMap(service -> Unexamined.of(store, service)),
                        store.subjects().stream()
                                .filter(ref -> scope.names(ref)
                                        && !scope.includes(store, ref)
                                        && !ref.equals(Names.DEFAULT_BACKEND)
                                        && Planner.concerns(store, ref))
                                .map(ref -> new NotExamined("Service " + ref, "It does not match --selector.")),
                        origin.notExamined().stream())
                .flatMap(passedOver -> passedOver)
                .distinct()
                .toList();
    }

    private <T extends Resource> Stream<T> inScope(Class<T> type, Function<T, List<PortOf>> backends) {
        Scope scope = origin.scope();
        boolean narrowed =
                !scope.services().isEmpty() || !scope.selector().terms().isEmpty();
        return origin.store().list(type).stream()
                .filter(object -> scope.reads(object.ref().namespace())
                        && (!narrowed
                                || backends.apply(object).stream()
                                        .anyMatch(backend -> scope.includes(origin.store(), backend.service()))));
    }

    Observations observe(Ref service) {
        return new Observations(this, podProber, cache, service);
    }

    Snapshot snapshot(Ref service) {
        Failure stale = live == null ? null : live.mirror().failure(service.namespace());
        if (stale != null) {
            throw stale;
        }
        boolean durable = live == null || !live.inPod() || live.recordStore().inCluster();
        return new Snapshot(
                origin.store(), Optional.ofNullable(live).map(Live::inventory), settings, now(), deadline, durable);
    }

    private List<CheckHistory> records(Ref service) {
        return live == null ? List.of() : live.recordStore().get(service).checks();
    }
}
