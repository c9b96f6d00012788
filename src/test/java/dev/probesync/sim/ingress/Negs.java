package dev.probesync.sim.ingress;

import static dev.probesync.sim.base.Json.annotation;
import static dev.probesync.sim.base.Json.obj;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Store;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Network endpoint groups, which Ingresses and Gateways share, and the Service annotations about them. */
public final class Negs {
    public static final String REQUEST = "cloud.google.com/neg";
    public static final String STATUS = "cloud.google.com/neg-status";

    private Negs() {}

    /** A new backend service with a group in each zone. */
    public static ObjectNode backendService(
            Ref check, String groupKind, String groupName, String scheme, String protocol) {
        String rate = groupKind.equals("instanceGroups") ? "maxRatePerInstance" : "maxRatePerEndpoint";
        List<ObjectNode> groups = Names.ZONES.stream()
                .map(zone -> new Ref(Ref.PROJECT, "zones/" + zone, groupKind, groupName).link())
                .map(link -> obj("balancingMode", "RATE", "capacityScaler", 1, "group", link, rate, 1))
                .toList();
        return obj(
                "backends",
                groups,
                "healthChecks",
                List.of(check.link()),
                "loadBalancingScheme",
                scheme,
                "protocol",
                protocol,
                "affinityCookieTtlSec",
                0,
                "connectionDraining",
                obj("drainingTimeoutSec", 0),
                "enableCDN",
                false,
                "logConfig",
                obj("enable", true, "sampleRate", 1),
                "sessionAffinity",
                "NONE",
                "timeoutSec",
                30);
    }

    /** The name that the Service asks for, or else GKE's own. */
    public static String name(JsonNode service, int port) {
        Key key = Key.of(service);
        return Json.textOr(
                Names.neg(key.namespace(), key.name(), port),
                Json.parseOrMissing(annotation(service, REQUEST)),
                "exposed_ports",
                Integer.toString(port),
                "name");
    }

    /** Adds a port to the Service's status annotation, or takes it out. */
    public static void announce(Store store, Key key, int port, boolean present) {
        ObjectNode service = store.get(key);
        JsonNode status = Json.parseOrMissing(annotation(service, STATUS));
        String number = Integer.toString(port);
        if (service == null || status.path("network_endpoint_groups").has(number) == present) {
            return;
        }
        ObjectNode groups =
                Json.merged(status.path("network_endpoint_groups"), obj(number, present ? name(service, port) : null));
        store.annotate(
                key,
                STATUS,
                groups.isEmpty()
                        ? null
                        : obj("network_endpoint_groups", groups, "zones", Names.ZONES)
                                .toString());
    }

    /** Whether GKE's webhook gives this Service's new pods the readiness gate. */
    public static boolean requested(JsonNode service) {
        JsonNode request = Json.parseOrMissing(annotation(service, REQUEST));
        return Json.flag(request, "ingress") || !request.path("exposed_ports").isEmpty();
    }
}
