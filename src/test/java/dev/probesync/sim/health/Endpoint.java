package dev.probesync.sim.health;

import static dev.probesync.sim.base.Json.nameOf;
import static dev.probesync.sim.base.Json.obj;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.ingress.Names;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.pod.Ask;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A pod in a NEG, or a node in an instance group, and its run of probe results. */
final class Endpoint {
    /** A way that a probe can take to a pod. */
    record Hop(String address, Ask ask, int servingPort) {}

    final String address;
    final int port;
    final String node;
    final String zone;

    /** Null for a node. */
    final Key pod;

    /** Empty when nothing would answer: no pod, or a firewall or NetworkPolicy in the way. */
    List<Hop> hops = List.of();

    /** The same endpoint under the shadow check, if the backend has one. */
    Endpoint shadow;

    volatile boolean healthy;
    boolean asking;
    int probes;
    private int contrary;

    Endpoint(String address, int port, JsonNode node, Key pod) {
        this.address = address;
        this.port = port;
        this.node = nameOf(node);
        this.zone = Json.textOr(Names.ZONES.get(0), node, "metadata", "labels", "topology.kubernetes.io/zone");
        this.pod = pod;
    }

    /** Starts the shadow off in this endpoint's state. */
    Endpoint inStateOf(Endpoint other) {
        healthy = other.healthy;
        probes = other.probes;
        contrary = other.contrary;
        return this;
    }

    Hop nextHop() {
        return hops.get(probes % hops.size());
    }

    String id() {
        return address + ":" + port;
    }

    /** Whether this result flipped the state. */
    boolean record(boolean passed, int healthyThreshold, int unhealthyThreshold) {
        probes++;
        contrary = passed == healthy ? 0 : contrary + 1;
        if (contrary < (healthy ? unhealthyThreshold : healthyThreshold)) {
            return false;
        }
        healthy = passed;
        contrary = 0;
        return true;
    }

    ObjectNode status() {
        String instance = new Ref(Ref.PROJECT, "zones/" + zone, "instances", node).link();
        return obj(
                "healthState",
                healthy ? "HEALTHY" : "UNHEALTHY",
                "ipAddress",
                address,
                "port",
                port,
                "instance",
                instance);
    }
}
