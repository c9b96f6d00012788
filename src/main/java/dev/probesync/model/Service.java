package dev.probesync.model;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Service.
 *
 * @param protocols the {@code app-protocols} annotation by port name; null if GKE cannot parse it
 * @param naming the {@code cloud.google.com} spelling of the BackendConfig annotation
 * @param betaNaming the {@code beta.} spelling, which the other one hides entirely
 * @param namedByOthers whether a field manager other than ours has written {@code naming}
 * @param localTraffic whether {@code externalTrafficPolicy} is {@code Local}, under which a node keeps the source address
 * @param exposesNegs whether its NEG annotation asks for NEGs by port, as a standalone NEG or a Gateway does
 * @param customNegs by port, how the URLs end of the NEGs that the user has named
 */
public record Service(
        Meta meta,
        Map<String, String> labels,
        Map<String, String> annotations,
        String type,
        Map<String, String> selector,
        List<Port> ports,
        Neg neg,
        @Nullable Map<String, Protocol> protocols,
        @Nullable BackendConfigAnnotation naming,
        @Nullable BackendConfigAnnotation betaNaming,
        boolean namedByOthers,
        boolean publishesUnready,
        boolean localTraffic,
        boolean exposesNegs,
        Map<Integer, List<String>> customNegs)
        implements Resource {
    private static final Pattern SEPARATORS = Pattern.compile("[,\\s]+");

    public record Port(
            String name,
            int number,
            PortRef target,
            @Nullable Integer nodePort,
            String appProtocol) {}

    /** What the NEG annotation says about Ingresses. */
    public enum Neg {
        ON,
        OFF,
        UNSET
    }

    /** A BackendConfig annotation. One that cannot be parsed names nothing. */
    public record BackendConfigAnnotation(
            String key, @Nullable String fallback, Map<String, String> ports) {
        public boolean valid() {
            return fallback != null || !ports.isEmpty();
        }

        public @Nullable String explicit(Port port) {
            return ports.getOrDefault(port.name(), ports.get(Integer.toString(port.number())));
        }

        public @Nullable String configFor(Port port) {
            String name = explicit(port);
            return name == null ? fallback : name.isEmpty() ? null : name;
        }

        public Stream<String> names() {
            return Stream.concat(Stream.ofNullable(fallback), ports.values().stream());
        }
    }

    public @Nullable Port port(PortRef ref) {
        for (Port port : ports) {
            if (ref.name() != null ? ref.name().equals(port.name()) : ref.number() == port.number()) {
                return port;
            }
        }
        return null;
    }

    /** The BackendConfig annotation that GKE reads. */
    public @Nullable BackendConfigAnnotation effectiveNaming() {
        return naming != null ? naming : betaNaming;
    }

    /** Every BackendConfig that either spelling names. */
    public Stream<String> configNames() {
        return Stream.concat(Stream.ofNullable(naming), Stream.ofNullable(betaNaming))
                .flatMap(BackendConfigAnnotation::names);
    }

    /** A Service without a selector selects no pod. */
    public boolean selects(Pod pod) {
        return !selector.isEmpty() && pod.labels().entrySet().containsAll(selector.entrySet());
    }

    public boolean hasNodePorts() {
        return type.equals("NodePort") || type.equals("LoadBalancer");
    }

    /** A {@code probesync.dev/} annotation; the one for this port wins over the one for all. */
    public @Nullable String setting(String name, Port port) {
        String key = Names.PREFIX + name;
        String forPort = annotations.getOrDefault(key + "." + port.name(), annotations.get(key + "." + port.number()));
        return forPort != null ? forPort : annotations.get(key);
    }

    /** The reasons that the user has accepted, for this port or, with null, for all. */
    public Set<String> accepted(@Nullable Port port) {
        String names = port == null ? annotations.get(Names.PREFIX + "accept") : setting("accept", port);
        return Stream.ofNullable(names)
                .flatMap(SEPARATORS::splitAsStream)
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toSet());
    }

    public boolean flag(String name, Port port) {
        return "true".equalsIgnoreCase(setting(name, port));
    }
}
