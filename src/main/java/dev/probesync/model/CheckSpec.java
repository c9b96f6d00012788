package dev.probesync.model;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The health-check block of a BackendConfig or HealthCheckPolicy. Null fields are not set.
 *
 * @param logs whether to write a policy's {@code logConfig}, without which it switches the check's logging off
 */
public record CheckSpec(
        @Nullable String type,
        @Nullable Integer port,
        @Nullable String path,
        @Nullable String host,
        @Nullable Integer interval,
        @Nullable Integer timeout,
        @Nullable Integer healthy,
        @Nullable Integer unhealthy,
        boolean logs) {
    public static final CheckSpec NONE = new CheckSpec(null, null, null, null, null, null, null, null, false);

    /** A block that sets every field. */
    public static CheckSpec of(Check check) {
        return new CheckSpec(
                        check.type().name(), check.port(), check.path(), check.host(), null, null, null, null, false)
                .withTimings(check.timings());
    }

    public CheckSpec withTimings(Timings t) {
        return new CheckSpec(type, port, path, host, t.interval(), t.timeout(), t.healthy(), t.unhealthy(), logs);
    }

    public CheckSpec withLogs(boolean on) {
        return new CheckSpec(type, port, path, host, interval, timeout, healthy, unhealthy, on);
    }

    /** For a BackendConfig: path and port together, with a type only off the serving port. */
    public CheckSpec aimedAt(Check check) {
        return new CheckSpec(
                check.port() == null ? null : check.type().name(),
                check.port(),
                check.path(),
                host,
                interval,
                timeout,
                healthy,
                unhealthy,
                logs);
    }

    public boolean setsTimings() {
        return interval != null || timeout != null || healthy != null || unhealthy != null;
    }

    /** The given check with the fields that this block sets. */
    public Check over(Check base) {
        return new Check(
                type == null ? base.type() : Protocol.of(type),
                port == null ? base.port() : port,
                requireNonNullElse(path, base.path()),
                host == null ? base.host() : host,
                over(base.timings()));
    }

    public Timings over(Timings base) {
        return new Timings(
                requireNonNullElse(interval, base.interval()),
                requireNonNullElse(timeout, base.timeout()),
                requireNonNullElse(healthy, base.healthy()),
                requireNonNullElse(unhealthy, base.unhealthy()));
    }

    /** The fields that are set, as a BackendConfig spells them. */
    public Map<String, Object> configFields() {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("type", type);
        fields.put("port", port);
        fields.put("requestPath", path);
        return set(fields);
    }

    /** The fields that are set, as {@code spec.default} of a HealthCheckPolicy spells them. */
    public Map<String, Object> policyFields() {
        Protocol protocol = Protocol.of(requireNonNullElse(type, "HTTP"));
        Map<String, Object> block = new LinkedHashMap<>();
        block.put("portSpecification", port == null ? "USE_SERVING_PORT" : "USE_FIXED_PORT");
        if (port != null) {
            block.put("port", port);
        }
        if (path != null && !path.isEmpty()) {
            block.put(protocol.http() ? "requestPath" : "grpcServiceName", path);
        }
        if (host != null) {
            block.put("host", host);
        }
        Map<String, Object> config = new LinkedHashMap<>();
        config.put("type", protocol.name());
        config.put(protocol.name().toLowerCase(Locale.ROOT) + "HealthCheck", block);
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("config", config);
        fields.put("logConfig", logs ? Map.of("enabled", true) : null);
        return set(fields);
    }

    private Map<String, Object> set(Map<String, @Nullable Object> fields) {
        fields.put("checkIntervalSec", interval);
        fields.put("timeoutSec", timeout);
        fields.put("healthyThreshold", healthy);
        fields.put("unhealthyThreshold", unhealthy);
        Map<String, Object> set = new LinkedHashMap<>();
        fields.forEach((name, value) -> {
            if (value != null) {
                set.put(name, value);
            }
        });
        return set;
    }
}
