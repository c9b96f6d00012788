package dev.probesync.kube;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.BackendConfig;
import dev.probesync.model.Cluster;
import dev.probesync.model.Gateway;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ingress;
import dev.probesync.model.IngressEvent;
import dev.probesync.model.Meta;
import dev.probesync.model.Names;
import dev.probesync.model.NetworkPolicy;
import dev.probesync.model.Ownership;
import dev.probesync.model.Pod;
import dev.probesync.model.PortOf;
import dev.probesync.model.Ref;
import dev.probesync.model.ReferenceGrant;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.model.SyncRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects that have been read, with the indexes that keep every look-up independent of the cluster's size. */
public final class Store implements Cluster {
    private record Key(Class<?> type, Object value) {}

    private record Label(String namespace, String name, String value) {}

    private record Selecting(String namespace, Map<String, String> selector) {}

    private record Attached(Ref gateway) {}

    private final Map<Class<?>, Map<Ref, Resource>> objects = new HashMap<>();
    private final Map<Key, Set<Ref>> index = new HashMap<>();
    /** By namespace, the sets of label names that Services select on, and how many do. There are few. */
    private final Map<String, Map<Set<String>, Integer>> selectorShapes = new HashMap<>();

    private volatile @Nullable Consumer<Ref> listener;

    /** Hears of each Service whose plan a change may affect. */
    public void listen(Consumer<Ref> affected) {
        listener = affected;
    }

    @Override
    public synchronized <T extends Resource> @Nullable T get(Class<T> type, Ref ref) {
        return type.cast(all(type).get(ref));
    }

    @Override
    public <T extends Resource> List<T> inNamespace(Class<T> type, String namespace) {
        return find(type, namespace);
    }

    @Override
    public <T extends Resource> List<T> referringTo(Class<T> type, Ref ref) {
        return find(type, ref);
    }

    public synchronized <T extends Resource> List<T> list(Class<T> type) {
        return all(type).values().stream()
                .map(type::cast)
                .sorted(Comparator.comparing(Resource::ref))
                .toList();
    }

    @Override
    public synchronized List<Pod> podsOf(Service service) {
        Set<Ref> fewest = service.selector().entrySet().stream()
                .map(e -> index.getOrDefault(
                        new Key(Pod.class, new Label(service.ref().namespace(), e.getKey(), e.getValue())), Set.of()))
                .min(Comparator.comparingInt(Set::size))
                .orElse(Set.of());
        return fewest.stream()
                .map(ref -> requireNonNull(get(Pod.class, ref)))
                .filter(service::selects)
                .sorted(Resource.OLDEST_FIRST)
                .toList();
    }

    @Override
    public synchronized List<Service> servicesOf(Pod pod) {
        String namespace = pod.ref().namespace();
        List<Service> services = new ArrayList<>();
        for (Set<String> names :
                selectorShapes.getOrDefault(namespace, Map.of()).keySet()) {
            if (!names.isEmpty() && pod.labels().keySet().containsAll(names)) {
                Map<String, String> selector = new HashMap<>(pod.labels());
                selector.keySet().retainAll(names);
                services.addAll(find(Service.class, new Selecting(namespace, selector)));
            }
        }
        return services;
    }

    /** Every Service that a frontend names, or that something of ours is about. It need not exist. */
    public synchronized SortedSet<Ref> subjects() {
        SortedSet<Ref> refs = new TreeSet<>();
        for (Class<?> type : List.of(
                Ingress.class, HttpRoute.class, BackendConfig.class, HealthCheckPolicy.class, SyncRecord.class)) {
            all(type)
                    .values()
                    .forEach(object ->
                            refs.addAll(object instanceof SyncRecord ? List.of(object.ref()) : targets(object)));
        }
        return refs;
    }

    /** Stores an object, or with null removes it. */
    void put(Class<?> type, Ref ref, @Nullable Resource object) {
        Set<Ref> affected = new HashSet<>();
        synchronized (this) {
            swapUnlessOlder(type, ref, object, affected);
        }
        tell(affected);
    }

    /** Removes an object that was deleted, unless a later one of its name has been read since. */
    void remove(Class<?> type, Meta deleted) {
        Set<Ref> affected = new HashSet<>();
        synchronized (this) {
            Resource known = all(type).get(deleted.ref());
            if (known != null && !deleted.olderThan(known.meta())) {
                swap(type, deleted.ref(), null, affected);
            }
        }
        tell(affected);
    }

    /** Stores the result of a request, unless a watch has brought news of the object while it was under way. */
    synchronized void putIfStill(Class<?> type, Ref ref, @Nullable Resource before, @Nullable Resource object) {
        if (Objects.equals(all(type).get(ref), before)) {
            swap(type, ref, object, null);
        }
    }

    /** Stores the result of a list, and removes what was known before it began and is not in it. */
    void replace(Class<?> type, Collection<? extends Resource> covered, List<Resource> listed) {
        Set<Ref> gone = covered.stream().map(Resource::ref).collect(Collectors.toSet());
        Set<Ref> affected = new HashSet<>();
        synchronized (this) {
            for (Resource object : listed) {
                gone.remove(object.ref());
                swapUnlessOlder(type, object.ref(), object, affected);
            }
            gone.forEach(ref -> swap(type, ref, null, affected));
        }
        tell(affected);
    }

    /** A list or a watch event can arrive after a read or a write that is newer. */
    private void swapUnlessOlder(Class<?> type, Ref ref, @Nullable Resource object, Set<Ref> affected) {
        Resource known = all(type).get(ref);
        if (known == null || object == null || !object.meta().olderThan(known.meta())) {
            swap(type, ref, object, affected);
        }
    }

    private void tell(Set<Ref> affected) {
        Consumer<Ref> current = listener;
        if (current != null) {
            affected.forEach(current);
        }
    }

    private void swap(Class<?> type, Ref ref, @Nullable Resource object, @Nullable Set<Ref> affected) {
        Resource old = all(type).get(ref);
        if (Objects.equals(old, object)) {
            return;
        }
        if (old != null) {
            all(type).remove(ref);
            keys(old)
                    .forEach(key -> index.computeIfPresent(
                            new Key(type, key), (k, refs) -> refs.remove(ref) && refs.isEmpty() ? null : refs));
            countShape(old, -1);
        }
        if (object != null) {
            all(type).put(object.ref(), object);
            keys(object)
                    .forEach(key -> index.computeIfAbsent(new Key(type, key), k -> new HashSet<>(2))
                            .add(object.ref()));
            countShape(object, 1);
        }
        boolean onlyStatus = object instanceof SyncRecord now
                && now.checks().equals(old instanceof SyncRecord was ? was.checks() : List.of());
        if (affected != null && listener != null && !onlyStatus) {
            Stream.of(old, object)
                    .filter(Objects::nonNull)
                    .flatMap(this::affectedBy)
                    .forEach(affected::add);
        }
    }

    private void countShape(Resource object, int step) {
        if (object instanceof Service service) {
            selectorShapes
                    .computeIfAbsent(service.ref().namespace(), n -> new HashMap<>())
                    .merge(Set.copyOf(service.selector().keySet()), step, (a, b) -> a + b == 0 ? null : a + b);
        }
    }

    private static List<Object> keys(Resource object) {
        String namespace = object.ref().namespace();
        List<Object> keys = new ArrayList<>(targets(object));
        keys.add(namespace);
        if (object instanceof Pod pod) {

            pod.labels().forEach((name, value) -> keys.add(new Label(namespace, name, value)));
        } else if (object instanceof Service service) {
            keys.add(new Selecting(namespace, service.selector()));
        } else if (object instanceof HttpRoute route) {
            route.parents().forEach(parent -> keys.add(new Attached(parent.gateway())));
        }
        return keys;
    }

    private static List<Ref> targets(Resource object) {
        return switch (object) {
            case Ingress ingress ->
                ingress.backends().stream().map(PortOf::service).toList();
            case HttpRoute route ->
                route.backends().stream().map(PortOf::service).toList();
            case Service service ->
                service.configNames().map(service.ref()::sibling).toList();
            case BackendConfig config
            when config.ownership() == Ownership.GENERATED ->
                List.of(requireNonNull(Names.generatedFor(config.ref())).service());
            case HealthCheckPolicy policy -> List.of(policy.service());
            case IngressEvent warning -> List.of(warning.ingress());
            default -> List.of();
        };
    }

    private Stream<Ref> affectedBy(Resource object) {
        return switch (object) {
            case Pod pod -> !pod.terminating() ? servicesOf(pod).stream().map(Resource::ref) : Stream.empty();
            case Service _, SyncRecord _ -> Stream.of(object.ref());
            case BackendConfig _ ->
                Stream.concat(
                        targets(object).stream(),
                        find(Service.class, object.ref()).stream().map(Resource::ref));
            case Gateway _ ->
                find(HttpRoute.class, new Attached(object.ref())).stream().flatMap(route -> targets(route).stream());
            case NetworkPolicy _, ReferenceGrant _ ->
                find(Service.class, object.ref().namespace()).stream().map(Resource::ref);
            case IngressEvent _ -> Stream.empty();
            default -> targets(object).stream();
        };
    }

    private synchronized <T extends Resource> List<T> find(Class<T> type, Object value) {
        Set<Ref> refs = index.get(new Key(type, value));
        return refs == null
                ? List.of()
                : refs.stream()
                        .sorted()
                        .map(ref -> requireNonNull(get(type, ref)))
                        .toList();
    }

    private Map<Ref, Resource> all(Class<?> type) {
        return objects.computeIfAbsent(type, t -> new HashMap<>());
    }
}
