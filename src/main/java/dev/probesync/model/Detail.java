package dev.probesync.model;

import java.util.List;

/**
 * What only {@code explain} finds out about a backend, in words.
 *
 * @param reach what the firewall and the NetworkPolicies do to the probers; empty if not looked at
 * @param changes what probesync has done to the check, and when
 * @param risks the known causes of 502 from healthy endpoints that the objects show
 * @param logQuery finds the backend service's failed requests in Cloud Logging; empty if there is no backend service
 */
public record Detail(String reach, List<String> changes, List<String> risks, String logQuery) {
    public static final Detail NONE = new Detail("", List.of(), List.of(), "");
}
