package dev.probesync.model;

import java.util.Comparator;

/** A Kubernetes object, cut down to what matters for health checks. */
public sealed interface Resource
        permits BackendConfig,
                FrontendConfig,
                Gateway,
                HealthCheckPolicy,
                HttpRoute,
                Ingress,
                SyncRecord,
                NetworkPolicy,
                Pod,
                ReferenceGrant,
                Service,
                IngressEvent {
    Comparator<Resource> OLDEST_FIRST =
            Comparator.comparing((Resource r) -> r.meta().created()).thenComparing(Resource::ref);

    Meta meta();

    default Ref ref() {
        return meta().ref();
    }

    default String name() {
        return meta().ref().name();
    }
}
