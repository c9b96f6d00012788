package dev.probesync.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Look-ups into this cluster's part of the Compute project. */
public interface Cloud {
    String clusterId();

    /** The backend services whose description names the Service. */
    List<BackendService> describing(Ref service);

    /** The backend services with a NEG whose URL has this after its last dash, which in GKE's own names is the hash. */
    List<BackendService> withNeg(String hash);

    @Nullable
    HealthCheck check(ComputeId id);
}
