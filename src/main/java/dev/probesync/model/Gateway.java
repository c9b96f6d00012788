package dev.probesync.model;

import java.util.List;
import java.util.Set;

/**
 * A Gateway.
 *
 * @param prefixes how the names of its backend services start, which tells this cluster's from others'
 * @param firewalls the names of the firewall rules that GKE has written for it
 * @param stall why it is not {@code Programmed}, or empty
 */
public record Gateway(
        Meta meta,
        String className,
        List<Listener> listeners,
        Set<String> addresses,
        Set<String> prefixes,
        Set<String> firewalls,
        String stall)
        implements Resource {
    /**
     * One listener.
     *
     * @param shared whether it admits routes from other namespaces
     */
    public record Listener(String name, String protocol, int port, String hostname, boolean shared) {}

    public boolean gke() {
        return className.startsWith("gke-l7-");
    }

    public boolean singleClusterGke() {
        return gke() && !className.endsWith("-mc");
    }
}
