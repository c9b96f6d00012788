package dev.probesync.model;

import java.util.Set;

/**
 * A Gateway.
 *
 * @param shared whether a listener admits routes from other namespaces
 * @param prefixes how the names of its backend services start, which tells this cluster's from others'
 * @param firewalls the names of the firewall rules that GKE has written for it
 * @param stall why it is not {@code Programmed}, or empty
 */
public record Gateway(
        Meta meta, String className, boolean shared, Set<String> prefixes, Set<String> firewalls, String stall)
        implements Resource {
    public boolean singleClusterGke() {
        return className.startsWith("gke-l7-") && !className.endsWith("-mc");
    }
}
