package dev.probesync.sim.compute;

import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Timeline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The resources of every project. Thread-safe. The trees that it hands out are shared: copy one before changing it. */
public final class Compute {
    public enum Author {
        /** Whoever called the API, which is the product. */
        AGENT,
        INGRESS_CONTROLLER,
        GATEWAY_CONTROLLER,
        /** The test, standing in for someone at the console. */
        PERSON
    }

    /** {@code before} is null for a creation, and {@code after} for a deletion. */
    public record Write(Instant time, Author author, Ref ref, ObjectNode before, ObjectNode after) {}

    private final Map<List<String>, NavigableMap<String, ObjectNode>> collections = new HashMap<>();
    private final List<Write> writes = new ArrayList<>();
    private final List<Consumer<Write>> listeners = new CopyOnWriteArrayList<>();
    private final Set<Ref> busy = new HashSet<>();
    private final Timeline timeline;
    private volatile String networkProject = Ref.PROJECT;
    private long nextId = 4_200_000_000_000_000_000L;

    public Compute(Timeline timeline) {
        this.timeline = timeline;
    }

    /** From now on the firewalls that count are those of {@link Ref#HOST_PROJECT}, which GKE may not write. */
    public void useSharedVpc() {
        networkProject = Ref.HOST_PROJECT;
    }

    public boolean sharedVpc() {
        return !networkProject.equals(Ref.PROJECT);
    }

    public String networkProject() {
        return networkProject;
    }

    /** Null when there is no such resource. */
    public synchronized ObjectNode get(Ref ref) {
        return collection(ref.project(), ref.collection()).get(ref.position());
    }

    /** Of every scope. */
    public synchronized List<ObjectNode> list(String project, String collection) {
        return List.copyOf(collection(project, collection).values());
    }

    /** Up to {@code limit} resources that come after a position, by their own positions. */
    synchronized NavigableMap<String, ObjectNode> page(
            String project, String collection, String after, int limit, Predicate<String> wanted) {
        NavigableMap<String, ObjectNode> page = new TreeMap<>();
        for (Map.Entry<String, ObjectNode> entry :
                collection(project, collection).tailMap(after, false).entrySet()) {
            if (page.size() == limit) {
                break;
            }
            if (wanted.test(entry.getKey())) {
                page.put(entry.getKey(), entry.getValue());
            }
        }
        return page;
    }

    /** Creates or replaces. A write that changes nothing is not logged. */
    public synchronized ObjectNode put(Author author, Ref ref, JsonNode resource) {
        ObjectNode before = get(ref);
        ObjectNode after = admitted(ref, resource);
        if (after.equals(before)) {
            return before;
        }
        requireIdle(ref);
        record(author, ref, before, after);
        return after;
    }

    /** A JSON merge patch. It is logged even if it changes nothing, because it should not have been sent. */
    public synchronized ObjectNode patch(Author author, Ref ref, JsonNode patch) {
        ObjectNode after = patched(ref, patch);
        record(author, ref, get(ref), after);
        return after;
    }

    public synchronized void delete(Author author, Ref ref) {
        if (get(ref) != null) {
            record(author, ref, get(ref), null);
        }
    }

    /** Takes in a resource exactly as it is, unchecked. */
    public synchronized void load(ObjectNode resource) {
        Ref ref = Ref.of(resource);
        record(Author.PERSON, ref, get(ref), resource);
    }

    public synchronized List<Write> writes() {
        return List.copyOf(writes);
    }

    public synchronized List<Write> writes(Author author) {
        return writes.stream().filter(write -> write.author == author).toList();
    }

    /** The listener runs on the writer's thread, under this object's lock. */
    public void listen(Consumer<Write> listener) {
        listeners.add(listener);
    }

    /** Validates a patch, and holds the resource for it until {@link #release}. */
    synchronized void reserve(Ref ref, JsonNode patch) {
        patched(ref, patch);
        requireIdle(ref);
        busy.add(ref);
    }

    synchronized void release(Ref ref) {
        busy.remove(ref);
    }

    private void requireIdle(Ref ref) {
        if (busy.contains(ref)) {
            throw new ComputeError(400, "resourceNotReady", "The resource '" + ref.path() + "' is not ready");
        }
    }

    private ObjectNode patched(Ref ref, JsonNode patch) {
        if (get(ref) == null) {
            throw ComputeError.notFound(ref.path());
        }
        return admitted(ref, Json.merged(get(ref), patch));
    }

    private ObjectNode admitted(Ref ref, JsonNode resource) {
        ObjectNode before = get(ref);
        ObjectNode next = Json.merged(null, resource);
        next.put(
                "kind",
                "compute#" + ref.collection().substring(0, ref.collection().length() - 1));
        next.put("name", ref.name()).put("selfLink", ref.link());
        next.put("id", before == null ? Long.toString(nextId++) : text(before, "id"));
        next.put(
                "creationTimestamp",
                before == null ? timeline.stamp().replace("Z", ".000-00:00") : text(before, "creationTimestamp"));
        if (ref.regional()) {
            next.put("region", Ref.BASE + ref.project() + "/" + ref.scope());
        }
        if (ref.collection().equals(Ref.CHECKS)) {
            Checks.admit(next);
        }
        return next;
    }

    private void record(Author author, Ref ref, ObjectNode before, ObjectNode after) {
        collection(ref.project(), ref.collection()).compute(ref.position(), (position, old) -> after);
        Write write = new Write(timeline.instant(), author, ref, before, after);
        writes.add(write);
        listeners.forEach(listener -> listener.accept(write));
    }

    private NavigableMap<String, ObjectNode> collection(String project, String collection) {
        return collections.computeIfAbsent(List.of(project, collection), _ -> new TreeMap<>());
    }
}
