package dev.probesync.kube;

import dev.probesync.model.BackendConfig;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.FrontendConfig;
import dev.probesync.model.Gateway;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ingress;
import dev.probesync.model.IngressEvent;
import dev.probesync.model.Meta;
import dev.probesync.model.Names;
import dev.probesync.model.NetworkPolicy;
import dev.probesync.model.Ownership;
import dev.probesync.model.Pod;
import dev.probesync.model.Ref;
import dev.probesync.model.ReferenceGrant;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.model.SyncRecord;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** From an object's JSON to the model. Defaults are filled in, since manifests omit them. */
final class Mapping {
    private static final Json.Shape POD = shape(Stream.of(
                    Stream.of("name", "ready", "state.waiting", "state.terminated", "lastState.terminated")
                            .flatMap(f ->
                                    Stream.of("status.containerStatuses." + f, "status.initContainerStatuses." + f)),
                    Stream.of(
                            "metadata.deletionTimestamp",
                            "metadata.ownerReferences",
                            "status.phase",
                            "status.podIP",
                            "status.hostIP",
                            "status.conditions.type",
                            "status.conditions.status",
                            "status.conditions.reason",
                            "status.conditions.message",
                            "status.conditions.lastTransitionTime"),
                    Pods.CONTAINER_FIELDS.stream()
                            .flatMap(f -> f.equals("env") ? Stream.of("env.name", "env.value") : Stream.of(f))
                            .flatMap(f -> Stream.of("spec.containers." + f, "spec.initContainers." + f)))
            .flatMap(paths -> paths));
    private static final Json.Shape SERVICE = shape(Stream.of(
            "metadata.annotations",
            "metadata.managedFields.manager",
            "metadata.managedFields.fieldsV1.f:metadata",
            "spec"));
    private static final Json.Shape OTHER = shape(Stream.of(
            "metadata.annotations", "spec", "status", "involvedObject", "type", "reason", "message", "lastTimestamp"));

    private Mapping() {}

    private static Json.Shape shape(Stream<String> paths) {
        return Json.Shape.of(Stream.concat(
                Stream.of("name", "namespace", "uid", "resourceVersion", "creationTimestamp", "labels")
                        .map(f -> "metadata." + f),
                paths));
    }

    /** The fields that {@link #read} looks at. */
    static Json.Shape shape(Kind kind) {
        return kind == Kind.POD ? POD : kind == Kind.SERVICE ? SERVICE : OTHER;
    }

    static Class<? extends Resource> type(Kind kind) {
        return switch (kind) {
            case SERVICE -> Service.class;
            case INGRESS -> Ingress.class;
            case NETWORK_POLICY -> NetworkPolicy.class;
            case EVENT -> IngressEvent.class;
            case BACKEND_CONFIG -> BackendConfig.class;
            case FRONTEND_CONFIG -> FrontendConfig.class;
            case GATEWAY -> Gateway.class;
            case HTTP_ROUTE -> HttpRoute.class;
            case REFERENCE_GRANT -> ReferenceGrant.class;
            case HEALTH_CHECK_POLICY -> HealthCheckPolicy.class;
            case HEALTH_CHECK_SYNC -> SyncRecord.class;
            default -> Pod.class;
        };
    }

    /** Null for an object that has no bearing on health checks. */
    static @Nullable Resource read(Kind kind, JsonNode json) {
        return switch (kind) {
            case POD -> Pods.pod(meta(json, false), json);
            case SERVICE -> Services.service(meta(json, true), json);
            case INGRESS -> Ingresses.ingress(meta(json, false), json);
            case NETWORK_POLICY -> Services.networkPolicy(meta(json, false), json);
            case EVENT -> Ingresses.warning(meta(json, false), json);
            case BACKEND_CONFIG -> Ingresses.backendConfig(meta(json, true), json);
            case FRONTEND_CONFIG -> new FrontendConfig(meta(json, false));
            case GATEWAY -> Gateways.gateway(meta(json, false), json);
            case HTTP_ROUTE -> Gateways.route(meta(json, false), json);
            case REFERENCE_GRANT -> Gateways.grant(meta(json, false), json);
            case HEALTH_CHECK_POLICY -> Gateways.policy(meta(json, true), json);
            case HEALTH_CHECK_SYNC -> SyncStatus.syncRecord(meta(json, true), json.path("status"));
            default -> null;
        };
    }

    static Ref ref(JsonNode json) {
        JsonNode metadata = json.path("metadata");
        return new Ref(Json.text(metadata, "namespace").intern(), Json.text(metadata, "name"));
    }

    static Meta meta(JsonNode json, boolean written) {
        JsonNode metadata = json.path("metadata");
        return new Meta(
                ref(json),
                written ? Json.text(metadata, "uid") : "",
                written ? Json.text(metadata, "resourceVersion") : "",
                Json.time(metadata, "creationTimestamp"),
                Json.source(json));
    }

    static JsonNode annotations(JsonNode json) {
        return json.path("metadata").path("annotations");
    }

    static Ownership ownership(JsonNode json, boolean ourName) {
        if (ourName
                && Json.text(json.path("metadata").path("labels"), Names.MANAGED_BY)
                        .equals(Names.MANAGER)) {
            return Ownership.GENERATED;
        }
        return Json.text(annotations(json), Names.ADOPT).equalsIgnoreCase("true") ? Ownership.ADOPTED : Ownership.USER;
    }

    /** A BackendConfig has the target and the timings in one block; a policy has them in two. */
    static CheckSpec checkSpec(
            @Nullable String type, JsonNode target, @Nullable String path, @Nullable String host, JsonNode timings) {
        return new CheckSpec(
                type,
                Json.integer(target, "port"),
                path,
                host,
                Json.integer(timings, "checkIntervalSec"),
                Json.integer(timings, "timeoutSec"),
                Json.integer(timings, "healthyThreshold"),
                Json.integer(timings, "unhealthyThreshold"),
                false);
    }
}
