package dev.probesync.compute;

import static java.util.Objects.requireNonNull;

import com.google.api.gax.rpc.UnaryCallable;
import com.google.cloud.compute.v1.AggregatedListBackendServicesRequest;
import com.google.cloud.compute.v1.AggregatedListHealthChecksRequest;
import com.google.cloud.compute.v1.ListFirewallsRequest;
import com.google.cloud.compute.v1.Operation;
import com.google.cloud.compute.v1.ResourceGroupReference;
import dev.probesync.model.BackendService;
import dev.probesync.model.Calls;
import dev.probesync.model.ComputeId;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Failure;
import dev.probesync.model.Firewall;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Write;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compute through Google's client library. */
public final class GoogleCompute implements Compute {
    private static final int PAGE = 500;

    /**
     * How Compute is called.
     *
     * @param backoff the wait before the first retry
     * @param timeout for one call
     * @param quotaPeriod Compute's rate quota refills whenever the clock passes a multiple of this
     */
    public record Limits(int callsPerMinute, Duration backoff, Duration timeout, Duration quotaPeriod) {
        public static Limits of(int callsPerMinute) {
            return new Limits(callsPerMinute, Duration.ofMillis(500), Duration.ofSeconds(30), Duration.ofMinutes(1));
        }
    }

    private final String project;
    private final String networkProject;
    private final Stubs stubs;
    private final ComputeCalls guard;
    private final Operations operations;

    /** The transport, which is slow to build and can be built before the project is known. */
    public static final class Client {
        private final Stubs stubs;
        private final ComputeCalls guard;

        public Client(@Nullable URI endpoint, Limits limits, Calls calls) {
            stubs = new Stubs(endpoint, limits.timeout());
            guard = new ComputeCalls(limits, calls);
            // Every run starts by listing these, and the first stub takes as long to build as the Kubernetes client.
            stubs.backendServices();
            stubs.healthChecks();
        }

        public Compute in(String project, String networkProject) {
            return new GoogleCompute(project, networkProject, stubs, guard);
        }
    }

    private GoogleCompute(String project, String networkProject, Stubs stubs, ComputeCalls guard) {
        this.project = project;
        this.networkProject = networkProject;
        this.stubs = stubs;
        this.guard = guard;
        operations = new Operations(project, stubs, guard);
    }

    @Override
    public List<BackendService> backendServices(String filter, Consumer<String> unreachable) {
        List<BackendService> all = new ArrayList<>();
        var request = AggregatedListBackendServicesRequest.newBuilder()
                .setProject(project)
                .setFilter(filter)
                .setMaxResults(PAGE)
                .setReturnPartialSuccess(true);
        pages(request::setPageToken, () -> {
            var page = aggregatedList(
                    "backendServices", stubs.backendServices().aggregatedListCallable(), request.build());
            page.getUnreachablesList().forEach(unreachable);
            page.getItemsMap()
                    .values()
                    .forEach(scope -> scope.getBackendServicesList()
                            .forEach(service -> all.add(Resources.backendService(service))));
            return page.getNextPageToken();
        });
        return all;
    }

    @Override
    public List<HealthCheck> healthChecks(String filter, Consumer<String> unreachable) {
        List<HealthCheck> all = new ArrayList<>();
        var request = AggregatedListHealthChecksRequest.newBuilder()
                .setProject(project)
                .setFilter(filter)
                .setMaxResults(PAGE)
                .setReturnPartialSuccess(true);
        pages(request::setPageToken, () -> {
            var page = aggregatedList("healthChecks", stubs.healthChecks().aggregatedListCallable(), request.build());
            page.getUnreachablesList().forEach(unreachable);
            page.getItemsMap()
                    .values()
                    .forEach(scope ->
                            scope.getHealthChecksList().forEach(check -> all.add(Resources.healthCheck(check))));
            return page.getNextPageToken();
        });
        return all;
    }

    @Override
    public List<Firewall> firewalls() {
        List<Firewall> all = new ArrayList<>();
        var request =
                ListFirewallsRequest.newBuilder().setProject(networkProject).setMaxResults(PAGE);
        var list = stubs.firewalls().listCallable();
        pages(request::setPageToken, () -> {
            var page = guard.call(
                    "firewalls.list", "compute.firewalls.list", networkProject, stubs.request(list, request.build()));
            page.getItemsList().stream()
                    .map(Resources::firewall)
                    .filter(Objects::nonNull)
                    .forEach(all::add);
            return page.getNextPageToken();
        });
        return all;
    }

    @Override
    public @Nullable BackendService backendService(ComputeId id) {
        return unlessGone(() ->
                Resources.backendService(call(Rpc.GET_BACKEND_SERVICE, id, Map.of("backend_service", id.name()))));
    }

    @Override
    public @Nullable HealthCheck healthCheck(ComputeId id) {
        return unlessGone(
                () -> Resources.healthCheck(call(Rpc.GET_HEALTH_CHECK, id, Map.of("health_check", id.name()))));
    }

    /** It takes a call for each group. One that is not found is new, or on its way out, and has no endpoints. */
    @Override
    public EndpointHealth health(BackendService service) {
        ComputeId id = service.id();
        Map<Boolean, Set<String>> addresses = service.groups().stream()
                .map(link -> Map.<String, Object>of(
                        "backend_service",
                        id.name(),
                        "resource_group_reference_resource",
                        ResourceGroupReference.newBuilder().setGroup(link).build()))
                .flatMap(fields -> Stream.ofNullable(unlessGone(() -> call(Rpc.GET_HEALTH, id, fields))))
                .flatMap(answer -> answer.getHealthStatusList().stream())
                .collect(Collectors.partitioningBy(
                        endpoint -> endpoint.getHealthState().equals("HEALTHY"),
                        Collectors.mapping(
                                endpoint -> endpoint.getIpAddress().isEmpty()
                                        ? endpoint.getInstance()
                                        : endpoint.getIpAddress(),
                                Collectors.toUnmodifiableSet())));
        return new EndpointHealth(requireNonNull(addresses.get(true)), requireNonNull(addresses.get(false)));
    }

    @Override
    public void patch(Write.PatchHealthCheck patch, Runnable beforeSending) {
        ComputeId id = patch.id();
        // One id for all attempts: Compute ignores a repeat of a request that did arrive.
        String requestId = UUID.randomUUID().toString();
        Operation operation = call(
                Rpc.PATCH_HEALTH_CHECK,
                id,
                Map.of(
                        "health_check",
                        id.name(),
                        "request_id",
                        requestId,
                        "health_check_resource",
                        Resources.patch(patch)),
                beforeSending);
        operations.await(id, operation);
    }

    private static void pages(Consumer<String> turnTo, Supplier<String> read) {
        Set<String> tokens = new HashSet<>();
        for (String next = read.get(); !next.isEmpty(); next = read.get()) {
            if (!tokens.add(next)) {
                throw new Failure(
                        Failure.Kind.TRANSIENT,
                        "Compute sent the same page twice, so its list would never end. Check any proxy, and --compute-endpoint if it is set.");
            }
            turnTo.accept(next);
        }
    }

    private static <T> @Nullable T unlessGone(Supplier<T> read) {
        try {
            return read.get();
        } catch (Failure failure) {
            if (failure.kind() == Failure.Kind.NOT_FOUND) {
                return null;
            }
            throw failure;
        }
    }

    private <R> R call(Rpc<R> rpc, ComputeId id, Map<String, Object> fields) {
        return call(rpc, id, fields, () -> {});
    }

    private <R> R call(Rpc<R> rpc, ComputeId id, Map<String, Object> fields, Runnable beforeSending) {
        Supplier<R> request = rpc.request(stubs, project, id, fields, stubs.timeout());
        return guard.call(rpc.method(id), rpc.permission(id), project, () -> {
            beforeSending.run();
            return request.get();
        });
    }

    private <Q, R> R aggregatedList(String service, UnaryCallable<Q, R> callable, Q request) {
        return guard.call(
                service + ".aggregatedList", "compute." + service + ".list", project, stubs.request(callable, request));
    }
}
