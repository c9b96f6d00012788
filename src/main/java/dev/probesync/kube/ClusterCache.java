package dev.probesync.kube;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.BackendConfig;
import dev.probesync.model.Failure;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.Names;
import dev.probesync.model.NotExamined;
import dev.probesync.model.Pod;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.model.Workload;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads a cluster into a store, and knows when what it holds cannot be trusted. */
public final class ClusterCache implements ObjectSource {
    private record Part(Kind kind, @Nullable String namespace) {}

    private final Api api;
    private final Scope scope;
    private final Store store = new Store();
    private final Set<Kind> absent = ConcurrentHashMap.newKeySet();
    private final Map<Part, Failure> failures = new ConcurrentHashMap<>();

    public ClusterCache(Api api, Scope scope) {
        this.api = api;
        this.scope = scope;
    }

    @Override
    public Store store() {
        return store;
    }

    @Override
    public Scope scope() {
        return scope;
    }

    Api api() {
        return api;
    }

    @Override
    public @Nullable JsonNode whole(Kind kind, Ref ref) {
        return api.get(kind, ref);
    }

    @Override
    public Optional<List<Workload>> workloads(String namespace) {
        List<Workload> found = new ArrayList<>();
        for (Kind kind : Kind.rollingOut().toList()) {
            try {
                api.list(kind, namespace, Map.of(), json -> found.add(Pods.workload(kind, json)));
            } catch (Failure failure) {
                if (failure.kind() == Failure.Kind.TRANSIENT) {
                    throw failure;
                } else if (kind != Kind.ROLLOUT) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(found);
    }

    @Override
    public List<NotExamined> notExamined() {
        return List.of();
    }

    /** The id that GKE puts into the names of this cluster's Compute resources. */
    public String clusterId() {
        JsonNode map = api.get(Kind.CONFIG_MAP, new Ref("kube-system", "ingress-uid"));
        String uid = map == null ? "" : Json.text(map.path("data"), "uid");
        if (uid.isEmpty()) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    "ConfigMap kube-system/ingress-uid is missing, so this is not a GKE cluster with HTTP load balancing. Check the context, or give --cluster-id.");
        }
        return uid;
    }

    /** The project that the cluster's nodes run in. */
    public @Nullable String project() {
        List<String> ids = new ArrayList<>();
        api.list(Kind.NODE, null, Map.of(), node -> ids.add(Json.text(node.path("spec"), "providerID")));
        return ids.stream()
                .filter(id -> id.startsWith("gce://"))
                .map(id -> id.split("/", -1)[2])
                .findFirst()
                .orElse(null);
    }

    /** Lists every kind, side by side. */
    public Map<Kind, CompletableFuture<Void>> load(Executor executor) {
        Map<Kind, CompletableFuture<Void>> lists = new EnumMap<>(Kind.class);
        for (Kind kind : Kind.MIRRORED) {
            lists.put(
                    kind,
                    CompletableFuture.allOf(scope.lists().stream()
                            .map(namespace -> CompletableFuture.runAsync(() -> list(kind, namespace), executor))
                            .toArray(CompletableFuture<?>[]::new)));
        }
        return lists;
    }

    /** Returns the version to watch from, or null if the cluster lacks the kind. */
    @Nullable
    String list(Kind kind, @Nullable String namespace) {
        Class<? extends Resource> type = Mapping.type(kind);
        List<? extends Resource> known = namespace == null ? store.list(type) : store.inNamespace(type, namespace);
        List<Resource> listed = new ArrayList<>();
        String version;
        try {
            version = api.list(
                    kind,
                    namespace,
                    Map.of(),
                    json -> Stream.ofNullable(Mapping.read(kind, json)).forEach(listed::add));
            absent.remove(kind);
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.NOT_FOUND || !kind.custom()) {
                throw failure;
            }
            version = null;
            absent.add(kind);
        }
        store.replace(type, known, listed);
        return version;
    }

    /** Takes in one event of a watch. */
    public void observe(Kind kind, JsonNode object, boolean deleted) {
        if (!Kind.MIRRORED.contains(kind)) {
            return;
        }
        if (deleted) {
            store.remove(Mapping.type(kind), Mapping.meta(object, true));
        } else {
            store.put(Mapping.type(kind), Mapping.ref(object), Mapping.read(kind, object));
        }
    }

    boolean has(Kind kind) {
        return !absent.contains(kind);
    }

    /** Notes that a watch is broken or, with null, whole again. Returns whether that is news. */
    boolean broken(Kind kind, @Nullable String namespace, @Nullable Failure failure) {
        Part part = new Part(kind, namespace);
        if (failure == null) {
            return failures.remove(part) != null;
        }
        // An outage that ends in a denial has become something that a person must hear of.
        Failure last = failures.put(part, failure);
        return last == null || (last.kind() != failure.kind() && failure.kind() == Failure.Kind.SETUP);
    }

    /** Why the namespace's objects, or with null any, may be stale. A cache that looked merely empty would mislead. */
    public @Nullable Failure failure(@Nullable String namespace) {
        return failures.entrySet().stream()
                .filter(e -> namespace == null
                        || e.getKey().namespace() == null
                        || namespace.equals(e.getKey().namespace()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(null);
    }

    /** Reads afresh the objects that a write for this Service rests on. */
    public void refresh(Ref ref, boolean gateway) {
        refresh(Kind.SERVICE, ref);
        Service service = store.get(Service.class, ref);
        Set<String> configs = new TreeSet<>();
        store.referringTo(BackendConfig.class, ref).forEach(config -> configs.add(config.name()));
        if (service != null) {
            service.configNames()
                    .filter(name -> name.matches("[a-z0-9][-a-z0-9.]*"))
                    .forEach(configs::add);
        }
        configs.forEach(name -> refresh(Kind.BACKEND_CONFIG, ref.sibling(name)));
        if (gateway) {
            Stream.concat(
                            Stream.of(Names.policy(ref.name())),
                            store.referringTo(HealthCheckPolicy.class, ref).stream()
                                    .map(Resource::name))
                    .distinct()
                    .forEach(name -> refresh(Kind.HEALTH_CHECK_POLICY, ref.sibling(name)));
        }
        refresh(Kind.HEALTH_CHECK_SYNC, ref);
    }

    /** For a command that waits without watching. */
    public void refreshPods(Ref ref) {
        Service service = store.get(Service.class, ref);
        if (service != null && !service.selector().isEmpty()) {
            List<Resource> pods = new ArrayList<>();
            api.list(
                    Kind.POD,
                    ref.namespace(),
                    service.selector(),
                    json -> pods.add(requireNonNull(Mapping.read(Kind.POD, json))));
            store.replace(Pod.class, store.podsOf(service), pods);
        }
    }

    private void refresh(Kind kind, Ref ref) {
        if (has(kind)) {
            keep(kind, ref, () -> api.get(kind, ref));
        }
    }

    /** Makes a request that returns an object, and stores the result, so that our own writes are never missed. */
    @Nullable
    JsonNode keep(Kind kind, Ref ref, Supplier<@Nullable JsonNode> request) {
        Class<? extends Resource> type = Mapping.type(kind);
        Resource before = store.get(type, ref);
        JsonNode json = request.get();
        store.putIfStill(type, ref, before, json == null ? null : Mapping.read(kind, json));
        return json;
    }
}
