package dev.probesync.plan.desired;

import dev.probesync.model.Check;
import dev.probesync.model.Container;
import dev.probesync.model.Pod;
import dev.probesync.model.Probe;
import java.util.Optional;

/**
 * The check that one pod's probe calls for.
 *
 * @param candidate what the probe and the overrides spell, even if it cannot be used
 * @param key the same for as long as the probe and the overrides are
 * @param container the one that serves the port
 */
public record DesiredCheck(
        Source source, Optional<Check> candidate, String key, Pod pod, Optional<Container> container) {
    /** Where the check comes from, or why there is none. */
    public enum Source {
        PROBE,
        OVERRIDES,
        /** Behind a Gateway, where there is no HTTP probe: the BackendConfig that the Gateway ignores. */
        BACKEND_CONFIG,
        TARGET_PORT_UNKNOWN,
        CONTAINER_UNKNOWN,
        NO_PROBE,
        PROBE_NOT_HTTP,
        PROBE_PORT_UNDECLARED,
        PROBE_ON_OTHER_HOST,
        PROBE_ON_OTHER_BACKEND,
        PROBE_MALFORMED,
        OVERRIDE_PORT_UNKNOWN,
        OVERRIDE_MALFORMED,
        NO_NODE_PORT,
        PROTOCOL_MISMATCH
    }

    public Optional<Check> check() {
        return candidate.filter(
                check -> source == Source.PROBE || source == Source.OVERRIDES || source == Source.BACKEND_CONFIG);
    }

    public Optional<Probe> probe() {
        return container.map(Container::readiness);
    }

    public boolean same(DesiredCheck other) {
        return key.equals(other.key);
    }
}
