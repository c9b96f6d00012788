package dev.probesync.sim.compute;

import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.num;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The shape of a health check, and the API's documented rules for one. */
public final class Checks {
    private static final Map<String, String> BLOCKS = Map.of(
            "HTTP",
            "httpHealthCheck",
            "HTTPS",
            "httpsHealthCheck",
            "HTTP2",
            "http2HealthCheck",
            "TCP",
            "tcpHealthCheck",
            "SSL",
            "sslHealthCheck",
            "GRPC",
            "grpcHealthCheck");

    private Checks() {}

    public static String blockName(String type) {
        return BLOCKS.getOrDefault(type, "");
    }

    /** The settings of the check's own protocol. */
    public static JsonNode block(JsonNode check) {
        return at(check, blockName(text(check, "type")));
    }

    public static boolean speaksHttp(String type) {
        return type.equals("HTTP") || type.equals("HTTPS") || type.equals("HTTP2");
    }

    /** Fills in the server's defaults, or throws what the server would answer. */
    public static void admit(ObjectNode check) {
        int interval = bounded(check, "checkIntervalSec", 5, 300);
        int timeout = bounded(check, "timeoutSec", 5, 300);
        bounded(check, "healthyThreshold", 2, 10);
        bounded(check, "unhealthyThreshold", 2, 10);
        if (timeout > interval) {
            throw ComputeError.invalid("resource.timeoutSec", timeout, "It must not be greater than checkIntervalSec.");
        }
        String type = text(check, "type");
        if (BLOCKS.values().stream().filter(check::has).count() != 1 || !(block(check) instanceof ObjectNode block)) {
            throw ComputeError.invalid(
                    "resource.type", type, "Exactly one protocol block must be set, and it must match the type.");
        }
        String field = "resource." + blockName(type) + ".port";
        if (block.has("port") && text(block, "portSpecification").equals("USE_SERVING_PORT")) {
            throw ComputeError.invalid(field, text(block, "port"), "It must not be set with USE_SERVING_PORT.");
        }
        if (block.has("port") && (num(block, "port") < 1 || num(block, "port") > 65_535)) {
            throw ComputeError.invalid(field, text(block, "port"), "It must be between 1 and 65535.");
        }
        String path = text(block, "requestPath");
        if (!path.replaceAll("%[0-9A-Fa-f]{2}", "").matches("[A-Za-z0-9._~!$&'()*+,;=:@/?-]*")) {
            throw ComputeError.invalid(
                    "resource." + blockName(type) + ".requestPath", path, "It must follow RFC 3986.");
        }
        for (String optional : List.of("host", "response", "requestPath")) {
            if (text(block, optional).isEmpty()) {
                block.remove(optional);
            }
        }
        if (!type.equals("GRPC") && !block.has("proxyHeader")) {
            block.put("proxyHeader", "NONE");
        }
    }

    private static int bounded(ObjectNode check, String field, int fallback, int max) {
        int value = Json.numOr(fallback, check, field);
        if (value < 1 || value > max) {
            throw ComputeError.invalid("resource." + field, value, "It must be between 1 and " + max + ".");
        }
        check.put(field, value);
        return value;
    }

    /** One line, in the notation of the recorded runs. */
    public static String summary(JsonNode check) {
        JsonNode block = block(check);
        return "%s path=%s host=%s port=%s %s interval=%d timeout=%d healthy=%d unhealthy=%d"
                .formatted(
                        text(check, "type"),
                        Json.textOr("-", block, "requestPath"),
                        Json.textOr("-", block, "host"),
                        Json.textOr("-", block, "port"),
                        Json.textOr("(no portSpecification)", block, "portSpecification"),
                        num(check, "checkIntervalSec"),
                        num(check, "timeoutSec"),
                        num(check, "healthyThreshold"),
                        num(check, "unhealthyThreshold"));
    }
}
