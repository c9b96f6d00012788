package dev.probesync.plan.deliver;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Names;
import dev.probesync.model.Service;
import dev.probesync.model.Write;
import dev.probesync.plan.resolve.ConfigObjects;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Our annotations on a Service. Every write carries them all, since an apply removes those that it omits. */
final class ServiceAnnotations {
    private final Service service;
    private final Map<String, String> names = new TreeMap<>();
    private final Map<String, String> touched = new TreeMap<>();

    ServiceAnnotations(Service service) {
        this.service = service;
        if (ConfigObjects.annotatedByUs(service)) {
            names.putAll(requireNonNull(service.naming()).ports());
        }
        for (String entry :
                service.annotations().getOrDefault(Names.TOUCHED, "").split(",", -1)) {
            if (entry.matches("[0-9]+=[-\\w]+")) {
                touched.put(entry.substring(0, entry.indexOf('=')), entry.substring(entry.indexOf('=') + 1));
            }
        }
    }

    /** Whether we may add a name: the user has written neither spelling, for any port. */
    static boolean free(Service service) {
        return service.betaNaming() == null && (service.naming() == null || ConfigObjects.annotatedByUs(service));
    }

    Optional<String> token(Service.Port port) {
        return Optional.ofNullable(touched.get(key(port)));
    }

    ServiceAnnotations name(Service.Port port) {
        names.put(key(port), Names.config(service.name(), port.number()));
        return this;
    }

    ServiceAnnotations touch(Service.Port port, String token) {
        touched.put(key(port), token);
        return this;
    }

    ServiceAnnotations forget(Service.Port port) {
        names.remove(key(port));
        touched.remove(key(port));
        return this;
    }

    /** Drops all but these of the Service's ports. */
    ServiceAnnotations keep(Predicate<Service.Port> which) {
        Set<String> kept = service.ports().stream()
                .filter(which)
                .map(ServiceAnnotations::key)
                .collect(Collectors.toSet());
        names.keySet().retainAll(kept);
        touched.keySet().retainAll(kept);
        return this;
    }

    boolean namesNothing() {
        return names.isEmpty();
    }

    Write write() {
        Map<String, String> all = new TreeMap<>();
        if (!names.isEmpty()) {
            all.put(
                    Names.BACKEND_CONFIG,
                    names.entrySet().stream()
                            .map(e -> "\"%s\":\"%s\"".formatted(e.getKey(), e.getValue()))
                            .collect(Collectors.joining(",", "{\"ports\":{", "}}")));
        }
        if (!touched.isEmpty()) {
            all.put(
                    Names.TOUCHED,
                    touched.entrySet().stream()
                            .map(e -> e.getKey() + "=" + e.getValue())
                            .collect(Collectors.joining(",")));
        }
        return new Write.AnnotateService(service.meta(), all);
    }

    private static String key(Service.Port port) {
        return Integer.toString(port.number());
    }
}
