package dev.probesync.rules;

import dev.probesync.kube.Api;
import dev.probesync.kube.Kind;
import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import dev.probesync.sim.Gke;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.kube.ApiError;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.MemoryStore;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The product's view of the in-memory API server. */
final class MemoryApi implements Api {
    private final MemoryStore store;
    private final Hooks hooks;

    MemoryApi(Gke gke, Hooks hooks) {
        this.store = (MemoryStore) gke.store();
        this.hooks = hooks;
    }

    static Key key(Kind kind, Ref ref) {
        return new Key(simulated(kind), ref.namespace(), ref.name());
    }

    private static dev.probesync.sim.kube.Kind simulated(Kind kind) {
        return dev.probesync.sim.kube.Kind.of(kind.apiVersion(), kind.kind());
    }

    @Override
    public JsonNode get(Kind kind, Ref ref) {
        hooks.call("get " + kind.kind());
        return store.get(key(kind, ref));
    }

    @Override
    public String list(Kind kind, String namespace, Map<String, String> labels, Consumer<JsonNode> each) {
        hooks.call("list " + kind.kind());
        store.list(simulated(kind), namespace == null ? "" : namespace).stream()
                .filter(object -> labels.entrySet().stream()
                        .allMatch(label -> Json.text(object, "metadata", "labels", label.getKey())
                                .equals(label.getValue())))
                .forEach(each);
        return "0";
    }

    @Override
    public JsonNode write(Verb verb, Kind kind, Ref ref, JsonNode body, boolean dryRun) {
        Key key = key(kind, ref);
        if (kind == Kind.EVENT) {
            return perform(verb, key, (ObjectNode) body, false);
        }
        hooks.call(verb + " " + kind.kind());
        Supplier<JsonNode> write = () -> perform(verb, key, (ObjectNode) body, dryRun);
        return dryRun ? write.get() : hooks.kubernetesWrite(key, body, write);
    }

    private JsonNode perform(Verb verb, Key key, ObjectNode body, boolean dryRun) {
        MemoryStore.Options options = new MemoryStore.Options(verb == Verb.UPDATE_STATUS, dryRun, false);
        try {
            return switch (verb) {
                case CREATE -> store.create(body, options);
                case APPLY -> store.apply(body, "probesync", options);
                case MERGE -> store.patch(key, body, options);
                case UPDATE_STATUS -> store.update(body, options);
                case DELETE -> {
                    store.delete(key, body.path("preconditions"), options);
                    yield Json.obj();
                }
            };
        } catch (ApiError e) {
            boolean stale = e.code() == 409 && !e.getMessage().startsWith("Apply failed");
            throw new Failure(
                    e.code() == 404 ? Failure.Kind.NOT_FOUND : stale ? Failure.Kind.CONFLICT : Failure.Kind.REFUSED,
                    e.getMessage());
        }
    }
}
