package dev.probesync.sim.compute;

import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Firewall rules, as far as they concern Google's probers. The nodes are in the network {@code default}. */
public final class Firewalls {
    public static final List<String> PROBER_RANGES = List.of("130.211.0.0/22", "35.191.0.0/16");

    public static final String NODE_TAG = "gke-demo-node";
    private static final String PROBER = "35.191.10.1";

    private Firewalls() {}

    /** With no ports a rule admits all of them. */
    public static ObjectNode rule(String project, String description, List<String> ranges, Collection<String> ports) {
        ObjectNode tcp = ports.isEmpty() ? obj("IPProtocol", "tcp") : obj("IPProtocol", "tcp", "ports", ports);
        return obj(
                "description",
                description,
                "direction",
                "INGRESS",
                "disabled",
                false,
                "priority",
                1000,
                "network",
                Ref.BASE + project + "/global/networks/default",
                "sourceRanges",
                ranges,
                "targetTags",
                List.of(NODE_TAG),
                "allowed",
                List.of(tcp));
    }

    /** The lowest priority number decides, and a denial wins a tie. */
    public static boolean admitProbers(List<ObjectNode> rules, String endpoint, int port) {
        int allow = Integer.MAX_VALUE;
        int deny = Integer.MAX_VALUE;
        for (ObjectNode rule : rules) {
            if (Json.flag(rule, "disabled")
                    || !applies(rule, endpoint)
                    || text(rule, "direction").equals("EGRESS")
                    || Json.texts(rule, "sourceRanges").stream().noneMatch(Firewalls::holdsProber)) {
                continue;
            }
            int priority = Json.numOr(1000, rule, "priority");
            allow = covers(rule.path("allowed"), port) ? Math.min(allow, priority) : allow;
            deny = covers(rule.path("denied"), port) ? Math.min(deny, priority) : deny;
        }
        return allow < deny;
    }

    private static boolean applies(JsonNode rule, String endpoint) {
        List<String> tags = Json.texts(rule, "targetTags");
        List<String> destinations = Json.texts(rule, "destinationRanges");
        return Json.textOr("/default", rule, "network").endsWith("/default")
                && (tags.isEmpty() || tags.contains(NODE_TAG))
                && (destinations.isEmpty() || destinations.stream().anyMatch(range -> holds(range, endpoint)));
    }

    public static boolean holdsProber(String cidr) {
        return holds(cidr, PROBER);
    }

    private static boolean holds(String cidr, String member) {
        if (cidr.isEmpty() || cidr.contains(":")) {
            return false;
        }
        String[] parts = cidr.split("/", 2);
        int hostBits = parts.length == 1 ? 0 : 32 - Integer.parseInt(parts[1]);
        return address(parts[0]) >> hostBits == address(member) >> hostBits;
    }

    private static boolean covers(JsonNode entries, int port) {
        for (JsonNode entry : entries) {
            List<String> ports = Json.texts(entry, "ports");
            if (Set.of("tcp", "6", "all").contains(text(entry, "IPProtocol"))
                    && (ports.isEmpty() || ports.stream().anyMatch(range -> within(range, port)))) {
                return true;
            }
        }
        return false;
    }

    private static boolean within(String range, int port) {
        String[] ends = range.split("-", 2);
        return port >= Integer.parseInt(ends[0]) && port <= Integer.parseInt(ends[ends.length - 1]);
    }

    private static long address(String dotted) {
        long value = 0;
        for (String octet : dotted.split("\\.", -1)) {
            value = value * 256 + Integer.parseInt(octet);
        }
        return value;
    }
}
