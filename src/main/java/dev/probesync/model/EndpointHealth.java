package dev.probesync.model;

import java.util.Set;

/** What the load balancer says of each endpoint, by address. Behind instance groups the endpoints are nodes. */
public record EndpointHealth(Set<String> healthy, Set<String> unhealthy) {
    public static final EndpointHealth NONE = new EndpointHealth(Set.of(), Set.of());

    public Health summary() {
        return !healthy.isEmpty() ? Health.HEALTHY : unhealthy.isEmpty() ? Health.UNKNOWN : Health.UNHEALTHY;
    }
}
