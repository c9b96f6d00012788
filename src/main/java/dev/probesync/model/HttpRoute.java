package dev.probesync.model;

import java.util.List;
import java.util.Map;

/**
 * An HTTPRoute.
 *
 * @param backends the Services of all its rules, and those that it mirrors to
 */
public record HttpRoute(
        Meta meta, List<String> hostnames, List<Parent> parents, List<Rule> rules, List<PortOf> backends)
        implements Resource {
    /**
     * A Gateway that it asks for, and what its status says of that.
     *
     * @param section the listener's name, or empty for any
     * @param port the listener's, or 0 for any
     * @param controller the one that has reported on it, or empty
     * @param refusal why GKE has not accepted it, or empty
     * @param stall why it is not {@code Reconciled}, or empty
     */
    public record Parent(
            Ref gateway,
            String section,
            int port,
            String controller,
            boolean acceptedByGke,
            String refusal,
            String stall) {}

    /** {@code backends} are those with a weight. {@code others} are the backends that are no Service, such as {@code ServiceImport shop/web}. */
    public record Rule(List<Match> matches, List<PortOf> backends, List<String> others, boolean redirects) {}

    /**
     * What a request must be for a rule to take it.
     *
     * @param method empty for any
     * @param headers whether it asks for one, which a bare URL does not have
     */
    public record Match(String type, String path, String method, boolean headers, Map<String, String> query) {}
}
