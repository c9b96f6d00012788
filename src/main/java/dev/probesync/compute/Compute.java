package dev.probesync.compute;

import dev.probesync.model.BackendService;
import dev.probesync.model.ComputeId;
import dev.probesync.model.Firewall;
import dev.probesync.model.Health;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Write;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One project of the Compute API. Every method throws {@link Failure}. */
public interface Compute {
    /** Global and regional, whose whole names match the regular expression. */
    List<BackendService> backendServices(String names);

    /** Goes on without the scopes that Compute cannot reach, such as {@code regions/us-east1}, and hands those over. */
    default List<BackendService> backendServices(String names, Consumer<String> unreachable) {
        return backendServices(names);
    }

    List<HealthCheck> healthChecks(String names);

    default List<HealthCheck> healthChecks(String names, Consumer<String> unreachable) {
        return healthChecks(names);
    }

    @Nullable
    BackendService backendService(ComputeId id);

    @Nullable
    HealthCheck healthCheck(ComputeId id);

    Health health(BackendService service);

    /** Of the project that holds the network. */
    List<Firewall> firewalls();

    /** Returns once the operation has succeeded. */
    void patch(Write.PatchHealthCheck patch);
}
