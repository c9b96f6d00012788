package dev.probesync.compute;

import dev.probesync.model.BackendService;
import dev.probesync.model.ComputeId;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Firewall;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Write;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One project of the Compute API. Every method throws {@link Failure}. */
public interface Compute {
    /**
     * Global and regional.
     *
     * @param filter on the name, such as {@code name eq "k8s1-.*"}
     * @param unreachable is handed each scope that Compute cannot reach, such as {@code regions/us-east1}
     */
    List<BackendService> backendServices(String filter, Consumer<String> unreachable);

    List<HealthCheck> healthChecks(String filter, Consumer<String> unreachable);

    @Nullable
    BackendService backendService(ComputeId id);

    @Nullable
    HealthCheck healthCheck(ComputeId id);

    EndpointHealth health(BackendService service);

    /** Of the project that holds the network. */
    List<Firewall> firewalls();

    /** Returns once the operation has succeeded. {@code beforeSending} runs after every wait, and may throw. */
    void patch(Write.PatchHealthCheck patch, Runnable beforeSending);
}
