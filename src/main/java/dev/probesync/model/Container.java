package dev.probesync.model;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A container.
 *
 * @param others its liveness and startup probes, which only ever serve as hints
 * @param sidecar whether it is an init container that keeps running
 */
public record Container(
        String name,
        List<PortRef> ports,
        @Nullable Probe readiness,
        List<Probe> others,
        boolean sidecar,
        boolean preStop,
        @Nullable Source source) {

    public boolean declares(int port) {
        return ports.stream().anyMatch(p -> p.number() == port);
    }

    public @Nullable Integer resolve(PortRef port) {
        if (port.name() == null) {
            return port.number();
        }
        return ports.stream()
                .filter(p -> port.name().equals(p.name()))
                .map(PortRef::number)
                .findFirst()
                .orElse(null);
    }

    /** Its readiness, liveness and startup probes. */
    public Stream<Probe> probes() {
        return Stream.concat(Stream.ofNullable(readiness), others.stream());
    }

    public boolean meshProxy() {
        return name.equals("istio-proxy") || name.equals("linkerd-proxy");
    }
}
