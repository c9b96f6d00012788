package dev.probesync.compute;

import dev.probesync.model.BackendService;
import dev.probesync.model.Cloud;
import dev.probesync.model.ComputeId;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Failure;
import dev.probesync.model.Firewall;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Ref;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This cluster's backend services and health checks, as last listed. */
public final class Inventory implements Cloud {
    private record Listing(
            Map<ComputeId, BackendService> services,
            Map<ComputeId, HealthCheck> checks,
            Map<Ref, List<ComputeId>> byService,
            Map<String, Set<ComputeId>> byNeg,
            Outage outage) {}

    /** GKE gives every backend service of its own a check of its own, in other clusters too. */
    private static final String NAMED_BY_GKE =
            "(k8s1-[0-9a-f]{8}-.*-[0-9a-f]{8}|k8s-be-[0-9]+--[0-9a-f]+|gkegw[0-9]-.*)";

    private final Compute compute;
    private final String clusterId;
    private final Predicate<Ref> regional;
    private volatile @Nullable Listing listing;
    private volatile @Nullable Failure failure;
    private @Nullable List<Firewall> firewalls;
    private @Nullable List<BackendService> madeElsewhere;

    /** For each list that is under way, the single reads since it began, which are newer than what it will bring. */
    private final Set<List<Consumer<Listing>>> overtaking = Collections.newSetFromMap(new IdentityHashMap<>());

    /** @param regional whether an Ingress asks for a regional load balancer in front of a Service */
    public Inventory(Compute compute, String clusterId, Predicate<Ref> regional) {
        if (!clusterId.matches("[a-z0-9]{8,}")) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    "\"" + clusterId
                            + "\" is not a cluster id. It is what this prints: kubectl -n kube-system get configmap ingress-uid -o jsonpath={.data.uid}");
        }
        this.compute = compute;
        this.regional = regional;
        this.clusterId = clusterId;
    }

    /**
     * Lists both kinds side by side. Compute filters by name, so other clusters' resources cost nothing.
     *
     * @param gatewayPrefixes how the names of this cluster's Gateway resources start
     */
    public void relist(Set<String> gatewayPrefixes, Executor executor) {
        String names = Stream.concat(
                        Stream.of("k8s1-" + clusterId.substring(0, 8) + "-.*", "k8s-be-.*--" + clusterId),
                        gatewayPrefixes.stream().sorted().map(prefix -> prefix + ".*"))
                .collect(Collectors.joining("|", "name eq \"(", ")\""));
        List<Consumer<Listing>> reads = new ArrayList<>();
        synchronized (overtaking) {
            overtaking.add(reads);
        }
        try {
            Set<String> unreachable = ConcurrentHashMap.newKeySet();
            CompletableFuture<List<HealthCheck>> checks =
                    CompletableFuture.supplyAsync(() -> compute.healthChecks(names, unreachable::add), executor);
            List<BackendService> services = compute.backendServices(names, unreachable::add);
            List<HealthCheck> listedChecks = Failure.join(checks);
            Listing next = new Listing(
                    new ConcurrentHashMap<>(),
                    new ConcurrentHashMap<>(),
                    new HashMap<>(),
                    new HashMap<>(),
                    Outage.of(unreachable, services, clusterId.substring(0, 8)));
            for (BackendService service : services) {
                next.services().put(service.id(), service);
                if (service.service() != null) {
                    next.byService()
                            .computeIfAbsent(service.service(), ref -> new ArrayList<>(1))
                            .add(service.id());
                }
                if (service.id().name().startsWith("gkegw")) {
                    service.groups()
                            .forEach(group -> next.byNeg()
                                    .computeIfAbsent(
                                            group.substring(group.lastIndexOf('-') + 1), hash -> new LinkedHashSet<>())
                                    .add(service.id()));
                }
            }
            listedChecks.forEach(check -> next.checks().put(check.id(), check));
            synchronized (overtaking) {
                reads.forEach(read -> read.accept(next));
                listing = next;
            }
            failure = null;
            synchronized (this) {
                firewalls = null;
                madeElsewhere = null;
            }
        } catch (Failure e) {
            failure = e;
            throw e;
        } finally {
            synchronized (overtaking) {
                overtaking.remove(reads);
            }
        }
    }

    public boolean hasBackendService(ComputeId id) {
        return listing().services().containsKey(id);
    }

    public boolean whole() {
        return failure == null && listing != null;
    }

    /** After a failed list this throws, since stale or missing data must not look like the truth. */
    private Listing listing() {
        Failure last = failure;
        Listing current = listing;
        if (last != null || current == null) {
            throw last != null ? last : new Failure(Failure.Kind.TRANSIENT, "Compute has not been listed yet.");
        }
        return current;
    }

    @Override
    public String clusterId() {
        return clusterId;
    }

    @Override
    public List<BackendService> describing(Ref service) {
        Listing current = listing();
        if (current.outage().hidesRegionalResources() && regional.test(service)) {
            throw Outage.failure(current.outage().scopes());
        }
        return services(current, current.byService().getOrDefault(service, List.of()))
                .filter(found -> service.equals(found.service()))
                .toList();
    }

    @Override
    public List<BackendService> withNeg(String hash) {
        Listing current = listing();
        // Gateways of a global and of a regional class can share a NEG, and a policy would change the checks of both.
        if (current.outage().hidesRegionalResources()) {
            throw Outage.failure(current.outage().scopes());
        }
        return services(current, current.byNeg().getOrDefault(hash, Set.of())).toList();
    }

    private static Stream<BackendService> services(Listing listing, Collection<ComputeId> ids) {
        return ids.stream().map(listing.services()::get).filter(Objects::nonNull);
    }

    @Override
    public @Nullable HealthCheck check(ComputeId id) {
        Listing current = listing();
        if (id.region() != null && current.outage().hidesRegionalResources()) {
            throw Outage.failure(current.outage().scopes());
        }
        return current.checks().get(id);
    }

    public void refreshCheck(ComputeId id) {
        HealthCheck check = compute.healthCheck(id);
        keep(into -> into.checks().compute(id, (key, old) -> check));
    }

    public void refreshService(ComputeId id) {
        BackendService service = compute.backendService(id);
        keep(into -> into.services().compute(id, (key, old) -> service));
    }

    private void keep(Consumer<Listing> read) {
        synchronized (overtaking) {
            read.accept(listing());
            overtaking.forEach(reads -> reads.add(read));
        }
    }

    /** Backend services that GKE did not name are listed when a decision first needs them after each list. */
    public synchronized List<BackendService> usersOf(ComputeId check) {
        if (madeElsewhere == null) {
            madeElsewhere = compute.backendServices("name ne \"" + NAMED_BY_GKE + "\"", unreachable -> {});
        }
        return Stream.concat(listing().services().values().stream(), madeElsewhere.stream())
                .filter(service -> check.equals(service.check()))
                .distinct()
                .toList();
    }

    public EndpointHealth health(BackendService service) {
        return compute.health(service);
    }

    /** Read when a decision first needs them after each list. */
    public synchronized List<Firewall> firewalls() {
        if (firewalls == null) {
            firewalls = compute.firewalls();
        }
        return firewalls;
    }
}
