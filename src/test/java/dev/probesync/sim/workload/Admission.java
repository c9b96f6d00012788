package dev.probesync.sim.workload;

import static dev.probesync.sim.base.Json.namespaceOf;
import static dev.probesync.sim.base.Json.obj;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.ingress.Negs;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.kube.Store;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What a cluster adds to a new pod's spec: a node, and GKE's readiness gate if a Service with a NEG selects the pod. */
public final class Admission {
    private Admission() {}

    /** For pods that the simulation does not create itself. The nodes take turns. */
    public static Function<JsonNode, JsonNode> onAnyNode(Store store) {
        AtomicInteger admitted = new AtomicInteger();
        return pod -> {
            List<ObjectNode> nodes = store.list(Kind.NODE, Store.ALL);
            return spec(store, pod, Json.nameOf(nodes.get(admitted.getAndIncrement() % nodes.size())));
        };
    }

    static ObjectNode spec(Store store, JsonNode pod, String node) {
        ObjectNode spec = Json.merged(pod.path("spec"), obj("nodeName", node));
        if (store.list(Kind.SERVICE, namespaceOf(pod)).stream()
                .anyMatch(service -> Services.selects(service, pod) && Negs.requested(service))) {
            spec.set("readinessGates", Json.tree(List.of(obj("conditionType", Kubelet.GATE))));
        }
        return spec;
    }
}
