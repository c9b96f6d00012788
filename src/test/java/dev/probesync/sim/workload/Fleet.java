package dev.probesync.sim.workload;

import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.nameOf;
import static dev.probesync.sim.base.Json.namespaceOf;
import static dev.probesync.sim.base.Json.num;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.kube.Store;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One workload's pods at one moment, and the means to add and remove some. */
final class Fleet {
    final Store store;
    final ObjectNode workload;
    final JsonNode spec;
    final History history;

    /** The hash of the template as it stands. */
    final String hash;

    private final List<ObjectNode> pods;

    /** What a workload's controller remembers: its templates by hash, the latest last. */
    static final class History {
        final Map<String, JsonNode> templates = new LinkedHashMap<>();
        int revision;
        int podsCreated;
    }

    Fleet(Store store, ObjectNode workload, History history) {
        this.store = store;
        this.workload = workload;
        this.spec = workload.path("spec");
        this.history = history;
        this.hash = Machine.sha256(nameOf(workload) + canonical(spec.path("template")))
                .substring(0, 10);
        Key key = Key.of(workload);
        this.pods = store.list(Kind.POD, key.namespace()).stream()
                .filter(pod -> key.equals(ownerOf(pod)))
                .sorted(Services.OLDEST_FIRST)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** The workload behind a pod, or null. */
    static Key ownerOf(JsonNode pod) {
        JsonNode owner = at(pod, "metadata", "ownerReferences").path(0);
        String name = text(owner, "name");
        return switch (text(owner, "kind")) {
            case "ReplicaSet" ->
                new Key(Kind.DEPLOYMENT, namespaceOf(pod), name.substring(0, Math.max(0, name.lastIndexOf('-'))));
            case "StatefulSet" -> new Key(Kind.STATEFUL_SET, namespaceOf(pod), name);
            case "DaemonSet" -> new Key(Kind.DAEMON_SET, namespaceOf(pod), name);
            default -> null;
        };
    }

    static String hashOf(JsonNode pod) {
        JsonNode labels = at(pod, "metadata", "labels");
        String label = Json.textOr(text(labels, "controller-revision-hash"), labels, "pod-template-hash");
        return label.substring(label.lastIndexOf('-') + 1);
    }

    static boolean ready(JsonNode pod) {
        return Services.holds(pod, "Ready") && !Services.terminating(pod);
    }

    static int countReady(List<ObjectNode> some) {
        return (int) some.stream().filter(Fleet::ready).count();
    }

    /** A number, or a percentage of the total. */
    static int amount(JsonNode value, String fallback, int total, boolean roundUp) {
        String written = Json.textOr(fallback, value);
        if (!written.endsWith("%")) {
            return Integer.parseInt(written);
        }
        return (Integer.parseInt(written.substring(0, written.length() - 1)) * total + (roundUp ? 99 : 0)) / 100;
    }

    /** Makes the current template the latest revision, as an undo does with an old one. */
    void recordRevision() {
        if (!hash.equals(latestHash())) {
            history.templates.remove(hash);
            history.templates.put(hash, spec.path("template"));
            history.revision++;
        }
    }

    String latestHash() {
        return history.templates.keySet().stream()
                .reduce((older, newer) -> newer)
                .orElse("");
    }

    int replicas() {
        return Json.numOr(1, spec, "replicas");
    }

    /** Terminating ones included. */
    List<ObjectNode> all() {
        return List.copyOf(pods);
    }

    List<ObjectNode> active() {
        return pods.stream().filter(pod -> !Services.terminating(pod)).toList();
    }

    List<ObjectNode> updated() {
        return active().stream().filter(pod -> hashOf(pod).equals(hash)).toList();
    }

    List<ObjectNode> outdated() {
        return active().stream().filter(pod -> !hashOf(pod).equals(hash)).toList();
    }

    List<String> nodes() {
        return store.list(Kind.NODE, Store.ALL).stream().map(Json::nameOf).toList();
    }

    String nextNode() {
        List<String> nodes = nodes();
        return nodes.get(history.podsCreated % nodes.size());
    }

    String nextName(String prefix) {
        return prefix + "-" + Integer.toString(20_000_000 + history.podsCreated, 36);
    }

    void create(String name, String templateHash, JsonNode owner, ObjectNode labels, String node) {
        history.podsCreated++;
        ObjectNode pod = Json.merged(history.templates.get(templateHash), Kind.POD.object(namespaceOf(workload), name));
        ObjectNode metadata = pod.withObjectProperty("metadata");
        metadata.withObjectProperty("labels").setAll(labels);
        metadata.set("ownerReferences", ownedBy(owner));
        pod.set("spec", Admission.spec(store, pod, node));
        pods.add(store.create(pod));
    }

    /** Ends up to this many: those that are not ready first, then the youngest. */
    void remove(List<ObjectNode> candidates, int count) {
        candidates.stream()
                .sorted(Comparator.<ObjectNode, Boolean>comparing(Fleet::ready)
                        .thenComparing(Services.OLDEST_FIRST.reversed()))
                .limit(Math.max(0, count))
                .forEach(this::remove);
    }

    void remove(ObjectNode pod) {
        if (!Services.terminating(pod)) {
            store.terminate(Key.of(pod));
            pods.set(pods.indexOf(pod), Json.merged(pod, obj("metadata", obj("deletionTimestamp", "now"))));
        }
    }

    void setStatus(JsonNode object, ObjectNode status) {
        status.put("observedGeneration", num(object, "metadata", "generation"));
        // The API server leaves out a count of zero.
        boolean same = status.properties().stream()
                .allMatch(field ->
                        Json.textOr("0", object, "status", field.getKey()).equals(text(field.getValue())));
        if (!same) {
            store.patchStatus(Key.of(object), status);
        }
    }

    static JsonNode ownedBy(JsonNode owner) {
        return Json.tree(List.of(obj(
                "apiVersion",
                "apps/v1",
                "kind",
                text(owner, "kind"),
                "name",
                nameOf(owner),
                "uid",
                text(owner, "metadata", "uid"),
                "controller",
                true,
                "blockOwnerDeletion",
                true)));
    }

    /** The order of fields must not make a new revision. */
    private static String canonical(JsonNode node) {
        if (node.isObject()) {
            return node.properties().stream()
                    .map(field -> field.getKey() + ":" + canonical(field.getValue()))
                    .sorted()
                    .collect(Collectors.joining(",", "{", "}"));
        }
        return node.isArray()
                ? Json.items(node).stream().map(Fleet::canonical).toList().toString()
                : text(node);
    }
}
