package dev.probesync.sim.kube;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** Objects by kind, namespace and name, and who wants to hear of their changes. */
final class Index {
    private final Map<Kind, Map<String, Map<String, ObjectNode>>> objects = new HashMap<>();
    private final List<Consumer<Change>> listeners = new CopyOnWriteArrayList<>();

    synchronized ObjectNode get(Key key) {
        Map<String, ObjectNode> names = namespaces(key.kind()).get(key.namespace());
        return names == null ? null : names.get(key.name());
    }

    synchronized List<ObjectNode> list(Kind kind, String namespace) {
        List<ObjectNode> found = new ArrayList<>();
        if (namespace.isEmpty()) {
            namespaces(kind).values().forEach(names -> found.addAll(names.values()));
        } else if (namespaces(kind).containsKey(namespace)) {
            found.addAll(namespaces(kind).get(namespace).values());
        }
        return found;
    }

    /** A null object is a deletion. */
    synchronized void set(Key key, ObjectNode object) {
        Map<String, ObjectNode> names = namespaces(key.kind()).computeIfAbsent(key.namespace(), _ -> new TreeMap<>());
        ObjectNode before = object == null ? names.remove(key.name()) : names.put(key.name(), object);
        if (before != null || object != null) {
            Change change = new Change(key, before, object);
            listeners.forEach(listener -> listener.accept(change));
        }
    }

    void listen(Consumer<Change> listener) {
        listeners.add(listener);
    }

    private Map<String, Map<String, ObjectNode>> namespaces(Kind kind) {
        return objects.computeIfAbsent(kind, _ -> new TreeMap<>());
    }
}
