package dev.probesync.sim.gateway;

import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.namespaceOf;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.ComputeError;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Store;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** HealthCheckPolicies: which one governs a Service, and the check that it gives. */
final class Policies {
    private final Map<Key, JsonNode> winners = new HashMap<>();
    private final Map<Key, String> reasons = new LinkedHashMap<>();

    Policies(Store store, Collection<Key> oldestFirst) {
        for (ObjectNode policy :
                oldestFirst.stream().map(store::get).filter(Objects::nonNull).toList()) {
            JsonNode target = at(policy, "spec", "targetRef");
            Key service = new Key(Kind.SERVICE, namespaceOf(policy), text(target, "name"));
            String reason;
            if (!text(target, "kind").equals("Service")
                    || !Json.textOr(service.namespace(), target, "namespace").equals(service.namespace())
                    || !valid(policy)) {
                reason = "Invalid";
            } else if (store.get(service) == null) {
                reason = "TargetNotFound";
            } else {
                reason = winners.putIfAbsent(service, policy) == null ? "Attached" : "Conflicted";
            }
            reasons.put(Key.of(policy), reason);
        }
    }

    /** The reason of each policy's {@code Attached} condition. */
    Map<Key, String> reasons() {
        return reasons;
    }

    ObjectNode check(Key service, String protocol) {
        return checkOf(winners.get(service), protocol);
    }

    private static boolean valid(JsonNode policy) {
        try {
            Checks.admit(checkOf(policy, "HTTP"));
            return true;
        } catch (ComputeError e) {
            return false;
        }
    }

    private static ObjectNode checkOf(JsonNode policy, String protocol) {
        JsonNode settings = at(policy, "spec", "default");
        String type = Json.textOr(protocol, settings, "config", "type");
        ObjectNode block = Json.merged(null, at(settings, "config", Checks.blockName(type)));
        if (!block.has("portSpecification")) {
            block.put("portSpecification", block.has("port") ? "USE_FIXED_PORT" : "USE_SERVING_PORT");
        }
        if (Checks.speaksHttp(type) && !block.has("requestPath")) {
            block.put("requestPath", "/");
        }
        // A policy brings Compute's defaults for what it omits, not the Gateway's.
        int period = policy == null ? 15 : 5;
        return obj(
                "type",
                type,
                Checks.blockName(type),
                block,
                "checkIntervalSec",
                Json.numOr(period, settings, "checkIntervalSec"),
                "timeoutSec",
                Json.numOr(period, settings, "timeoutSec"),
                "healthyThreshold",
                Json.numOr(policy == null ? 1 : 2, settings, "healthyThreshold"),
                "unhealthyThreshold",
                Json.numOr(2, settings, "unhealthyThreshold"),
                "logConfig",
                obj("enable", policy == null || Json.flag(settings, "logConfig", "enabled")));
    }
}
