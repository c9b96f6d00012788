package dev.probesync.sim.kube;

import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Which fields of one object each manager applied. Lists are atomic, and a field that anyone else changes stops being
 * the manager's. Ownership that two writers share is not modelled.
 */
record Ownership(Map<Manager, Map<List<String>, JsonNode>> fields) {
    static final Ownership NONE = new Ownership(Map.of());

    record Manager(String name, boolean status) {}

    Ownership with(String manager, boolean status, JsonNode applied) {
        Map<Manager, Map<List<String>, JsonNode>> next = new LinkedHashMap<>(fields);
        next.put(new Manager(manager, status), leaves(applied, status));
        return new Ownership(next);
    }

    /** The live object after this manager's apply. */
    ObjectNode apply(ObjectNode live, JsonNode applied, String manager, MemoryStore.Options options) {
        Map<List<String>, JsonNode> owned = fields.getOrDefault(new Manager(manager, options.status()), Map.of());
        Map<List<String>, JsonNode> wanted = leaves(applied, options.status());
        wanted.forEach((path, value) -> {
            JsonNode current = find(live, path);
            if (!options.force() && !current.isMissingNode() && !current.equals(value) && !owned.containsKey(path)) {
                throw new ApiError(
                        409,
                        "Conflict",
                        "Apply failed with 1 conflict: conflict with another manager: ." + String.join(".", path));
            }
        });
        ObjectNode next = live.deepCopy();
        owned.keySet().stream().filter(path -> !wanted.containsKey(path)).forEach(path -> remove(next, path));
        return Json.merged(next, applied);
    }

    Ownership retainedIn(JsonNode object) {
        if (fields.isEmpty()) {
            return this;
        }
        Map<Manager, Map<List<String>, JsonNode>> next = new LinkedHashMap<>();
        fields.forEach((manager, owned) -> owned.forEach((path, value) -> {
            if (find(object, path).equals(value)) {
                next.computeIfAbsent(manager, _ -> new LinkedHashMap<>()).put(path, value);
            }
        }));
        return new Ownership(next);
    }

    /** Writes {@code managedFields}, for appliers only. */
    void describe(ObjectNode object) {
        ObjectNode metadata = object.withObjectProperty("metadata");
        metadata.remove("managedFields");
        fields.forEach((manager, owned) -> {
            ObjectNode set = obj();
            for (List<String> path : owned.keySet()) {
                ObjectNode node = set;
                for (String field : path) {
                    node = node.withObjectProperty("f:" + field);
                }
            }
            ObjectNode entry =
                    obj("manager", manager.name, "operation", "Apply", "apiVersion", text(object, "apiVersion"));
            entry.put("fieldsType", "FieldsV1").set("fieldsV1", set);
            metadata.withArrayProperty("managedFields")
                    .add(manager.status ? entry.put("subresource", "status") : entry);
        });
    }

    private static Map<List<String>, JsonNode> leaves(JsonNode applied, boolean status) {
        ObjectNode content = Json.merged(null, applied);
        if (status) {
            content.retain("status");
        } else {
            content.remove(List.of("apiVersion", "kind", "status"));
            content.withObjectProperty("metadata").retain("labels", "annotations", "ownerReferences", "finalizers");
        }
        Map<List<String>, JsonNode> leaves = new LinkedHashMap<>();
        collect(content, List.of(), leaves);
        return leaves;
    }

    private static void collect(JsonNode node, List<String> path, Map<List<String>, JsonNode> leaves) {
        if (!node.isObject()) {
            leaves.put(path, node);
            return;
        }
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            collect(
                    field.getValue(),
                    Stream.concat(path.stream(), Stream.of(field.getKey())).toList(),
                    leaves);
        }
    }

    private static JsonNode find(JsonNode object, List<String> path) {
        return at(object, path.toArray(String[]::new));
    }

    private static void remove(ObjectNode node, List<String> path) {
        if (path.size() == 1) {
            node.remove(path.get(0));
        } else if (node.get(path.get(0)) instanceof ObjectNode child) {
            remove(child, path.subList(1, path.size()));
            if (child.isEmpty()) {
                node.remove(path.get(0));
            }
        }
    }
}
