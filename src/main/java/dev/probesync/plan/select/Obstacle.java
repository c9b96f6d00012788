package dev.probesync.plan.select;

/**
 * What keeps Google's probers from a port.
 *
 * @param name of the NetworkPolicy or firewall rule, if there is one
 */
public record Obstacle(Kind kind, int port, String name) {
    public enum Kind {
        NETWORK_POLICY,
        DENIED,
        /** GKE's own rule lacks the port, and GKE rewrites it at a sync. */
        NOT_YET_OPEN,
        /** No rule admits them, and on a Shared VPC GKE may be unable to write one. */
        NO_RULE,
        /** The rules that count may be in a host project that was not named, so finding none proves nothing. */
        NO_RULE_IN_VIEW
    }

    boolean gkeWillOpen() {
        return kind == Kind.NOT_YET_OPEN;
    }

    public boolean certain() {
        return kind != Kind.NO_RULE_IN_VIEW;
    }
}
