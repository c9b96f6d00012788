package dev.probesync.compute;

import com.google.api.gax.rpc.UnaryCallable;
import com.google.cloud.compute.v1.BackendService;
import com.google.cloud.compute.v1.BackendServiceGroupHealth;
import com.google.cloud.compute.v1.GetBackendServiceRequest;
import com.google.cloud.compute.v1.GetHealthBackendServiceRequest;
import com.google.cloud.compute.v1.GetHealthCheckRequest;
import com.google.cloud.compute.v1.GetHealthRegionBackendServiceRequest;
import com.google.cloud.compute.v1.GetRegionBackendServiceRequest;
import com.google.cloud.compute.v1.GetRegionHealthCheckRequest;
import com.google.cloud.compute.v1.HealthCheck;
import com.google.cloud.compute.v1.Operation;
import com.google.cloud.compute.v1.PatchHealthCheckRequest;
import com.google.cloud.compute.v1.PatchRegionHealthCheckRequest;
import com.google.cloud.compute.v1.WaitGlobalOperationRequest;
import com.google.cloud.compute.v1.WaitRegionOperationRequest;
import com.google.protobuf.Message;
import dev.probesync.model.ComputeId;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A method that Compute has twice, for global and for regional resources. The two requests share no Java type, but
 * their fields have the same names, so a caller gives those once.
 *
 * @param verb the method's name, such as {@code patch}
 * @param permissionVerb what IAM calls it, such as {@code update}
 */
record Rpc<R>(String verb, String permissionVerb, Service<?, R> global, Service<?, R> regional) {
    static final Rpc<BackendService> GET_BACKEND_SERVICE = new Rpc<>(
            "get",
            "get",
            new Service<>(
                    "backendServices",
                    GetBackendServiceRequest.getDefaultInstance(),
                    stubs -> stubs.backendServices().getCallable()),
            new Service<>(
                    "regionBackendServices",
                    GetRegionBackendServiceRequest.getDefaultInstance(),
                    stubs -> stubs.regionBackendServices().getCallable()));

    static final Rpc<BackendServiceGroupHealth> GET_HEALTH = new Rpc<>(
            "getHealth",
            "get",
            new Service<>(
                    "backendServices",
                    GetHealthBackendServiceRequest.getDefaultInstance(),
                    stubs -> stubs.backendServices().getHealthCallable()),
            new Service<>(
                    "regionBackendServices",
                    GetHealthRegionBackendServiceRequest.getDefaultInstance(),
                    stubs -> stubs.regionBackendServices().getHealthCallable()));

    static final Rpc<HealthCheck> GET_HEALTH_CHECK = new Rpc<>(
            "get",
            "get",
            new Service<>(
                    "healthChecks",
                    GetHealthCheckRequest.getDefaultInstance(),
                    stubs -> stubs.healthChecks().getCallable()),
            new Service<>(
                    "regionHealthChecks",
                    GetRegionHealthCheckRequest.getDefaultInstance(),
                    stubs -> stubs.regionHealthChecks().getCallable()));

    static final Rpc<Operation> PATCH_HEALTH_CHECK = new Rpc<>(
            "patch",
            "update",
            new Service<>(
                    "healthChecks",
                    PatchHealthCheckRequest.getDefaultInstance(),
                    stubs -> stubs.healthChecks().patchCallable()),
            new Service<>(
                    "regionHealthChecks",
                    PatchRegionHealthCheckRequest.getDefaultInstance(),
                    stubs -> stubs.regionHealthChecks().patchCallable()));

    static final Rpc<Operation> WAIT_FOR_OPERATION = new Rpc<>(
            "wait",
            "get",
            new Service<>(
                    "globalOperations",
                    WaitGlobalOperationRequest.getDefaultInstance(),
                    stubs -> stubs.globalOperations().waitCallable()),
            new Service<>(
                    "regionOperations",
                    WaitRegionOperationRequest.getDefaultInstance(),
                    stubs -> stubs.regionOperations().waitCallable()));

    /** One half of the pair. */
    record Service<Q extends Message, R>(String name, Q emptyRequest, Function<Stubs, UnaryCallable<Q, R>> callable) {
        @SuppressWarnings("unchecked") // A message's builder builds that message's type.
        private Supplier<R> request(Stubs stubs, Map<String, Object> fields, Duration timeout) {
            Message.Builder request = emptyRequest.toBuilder();
            fields.forEach((field, value) ->
                    request.setField(request.getDescriptorForType().findFieldByName(field), value));
            return stubs.request(callable.apply(stubs), (Q) request.build(), timeout);
        }
    }

    String method(ComputeId id) {
        return service(id).name() + "." + verb;
    }

    String permission(ComputeId id) {
        return "compute." + service(id).name() + "." + permissionVerb;
    }

    /** @param fields all but the project and the region, by their names in the API's protocol buffers */
    Supplier<R> request(Stubs stubs, String project, ComputeId id, Map<String, Object> fields, Duration timeout) {
        Map<String, Object> all = new HashMap<>(fields);
        all.put("project", project);
        if (id.region() != null) {
            all.put("region", id.region());
        }
        return service(id).request(stubs, all, timeout);
    }

    private Service<?, R> service(ComputeId id) {
        return id.region() == null ? global : regional;
    }
}
