package dev.probesync.model;

import java.util.List;

/**
 * An enabled VPC firewall rule for incoming traffic, with its TCP ports as "80" or "80-90".
 *
 * @param destinations the only addresses that it applies to; empty for all of its targets'
 */
public record Firewall(
        String name,
        String network,
        int priority,
        boolean allow,
        List<String> sources,
        List<String> destinations,
        List<String> targets,
        List<String> ports) {}
