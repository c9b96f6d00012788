package dev.probesync.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change to Compute or to the cluster. */
public sealed interface Write {
    /** The name that reports and metrics use. */
    default String kind() {
        return getClass().getSimpleName();
    }

    /** The name of what is written. */
    String target();

    /**
     * A patch of the fields that differ.
     *
     * @param nodePort given only to take an instance-group check back from a hand-set port
     * @param release whether to replace a description that says that a BackendConfig set the check
     */
    record PatchHealthCheck(
            ComputeId id, Check from, Check to, @Nullable Integer nodePort, boolean release) implements Write {
        @Override
        public String target() {
            return id.name();
        }
    }

    /** Writes a generated BackendConfig whole, or the health-check block of an adopted one. */
    record ApplyBackendConfig(
            Ref ref,
            @Nullable BackendConfig existing,
            CheckSpec check,
            List<String> responseHeaders,
            BackendConfig.Marks marks)
            implements Write {
        @Override
        public String target() {
            return ref.name();
        }
    }

    /** Carries all our annotations: those that it omits are removed. */
    record AnnotateService(Meta service, Map<String, String> annotations) implements Write {
        @Override
        public String target() {
            return service.ref().name();
        }
    }

    /** Sets {@code maxSurge} of a Deployment's rolling update, and nothing else. */
    record PatchDeployment(Ref ref, String maxSurge) implements Write {
        @Override
        public String target() {
            return ref.name();
        }
    }

    record DeleteBackendConfig(Meta config) implements Write {
        @Override
        public String target() {
            return config.ref().name();
        }
    }

    record ApplyHealthCheckPolicy(Ref ref, @Nullable HealthCheckPolicy existing, Ref service, CheckSpec check)
            implements Write {
        @Override
        public String target() {
            return ref.name();
        }
    }

    record DeleteHealthCheckPolicy(Meta policy) implements Write {
        @Override
        public String target() {
            return policy.ref().name();
        }
    }
}
