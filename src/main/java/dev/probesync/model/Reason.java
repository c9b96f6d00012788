package dev.probesync.model;

import static dev.probesync.model.Link.BACKEND_SERVICE;
import static dev.probesync.model.Link.CHECK;
import static dev.probesync.model.Link.CONFIG;
import static dev.probesync.model.Link.FIREWALL;
import static dev.probesync.model.Link.FRONTEND;
import static dev.probesync.model.Link.PODS;
import static dev.probesync.model.Link.PROBE;
import static dev.probesync.model.Link.SERVICE;

import java.util.Locale;

/** Why a backend is in its state, and the link that this is about. The names are stable; each is in the manual. */
public enum Reason {
    MATCHES(CHECK),

    // Why the check differs from the probe.
    PROBE_CHANGED(CHECK),
    PORT_NOT_DECLARED(CHECK),
    PROBE_HAS_HEADERS(CHECK),
    PROBE_SETS_HOST(CHECK),
    NATIVE_SIDECAR(CHECK),
    PROBE_REWRITTEN(CHECK),
    MANAGEMENT_PORT(CHECK),
    GATEWAY_DEFAULT(CHECK),
    OVERRIDDEN(CHECK),
    TIMINGS_DIFFER(CHECK),
    TIMEOUT_EXCEEDS_PERIOD(PROBE),

    // Upkeep of generated objects.
    GENERATED_CONFIG_MISSING(CONFIG),
    ANNOTATION_HIDDEN(CONFIG),
    WITHDRAWING(CONFIG),
    FIREWALL_STALE(FIREWALL),
    PATH_STRANDED(CHECK),
    ORPHANED(CONFIG),

    // Waiting.
    NOT_PROVISIONED(BACKEND_SERVICE),
    CHECK_REPLACED(BACKEND_SERVICE),
    WAITING_FOR_GKE(CHECK),
    ROLLOUT_IN_PROGRESS(PODS),
    ROLLOUT_PAUSED(PODS),
    ROLLOUT_STALLED(PODS),
    BRIDGING(PODS),
    SURGING(PODS),
    STARTING(PODS),
    CONFIRMING(CHECK),
    THROTTLED(CHECK),
    OTHER_WRITER(CHECK),

    // Nothing to sync from, or not ours to sync.
    IGNORED(SERVICE),
    MANAGED_BY_GKE(CHECK),
    NOT_FAILING(CHECK),
    NOT_IN_INPUT(SERVICE),
    NO_PODS(PODS),
    NO_PROBE(PROBE),
    PROBE_NOT_HTTP(PROBE),
    PROBE_ELSEWHERE(PROBE),
    PROBE_INVALID(PROBE),
    OVERRIDE_INVALID(SERVICE),
    TARGET_PORT_UNKNOWN(SERVICE),
    TARGET_PORT_CLOSED(SERVICE),
    PROTOCOL_MISMATCH(SERVICE),
    NO_NODE_PORT(SERVICE),
    CHECK_TUNED(CHECK),
    CHECK_SHARED(CHECK),

    // No write would stick.
    PINNED_BY_USER(CONFIG),
    NEEDS_USER_EDIT(CONFIG),
    PORT_NOT_FOLLOWED(CHECK),
    HOST_NOT_SETTABLE(CHECK),
    MODE_FORBIDS(CHECK),
    SHARED_CONFIG(CONFIG),
    HEADERS_DIFFER(BACKEND_SERVICE),
    CHECKS_DISAGREE(CONFIG),
    INGRESS_STALLED(FRONTEND),

    // No write would be safe.
    PROBE_REJECTED(PROBE),
    MESH_REFUSES(PODS),
    CANNOT_VERIFY(CHECK),
    CANNOT_WATCH(CHECK),
    PROBE_UNSTEADY(PROBE),
    PASSES_UNREADY_PODS(PROBE),
    PORT_IN_USE(FIREWALL),
    PODS_DISAGREE(PODS),
    NETWORK_POLICY_BLOCKS(FIREWALL),
    FIREWALL_CLOSED(FIREWALL),
    CHECK_FAILING(PODS),

    // No check could make it serve.
    PODS_NOT_READY(PODS),
    SELECTOR_MISMATCH(SERVICE),
    NO_ENDPOINTS(BACKEND_SERVICE),

    // Held after an earlier write.
    RESTORED(CHECK),
    FALLBACK(CHECK),
    UNDONE(CHECK),
    NOTHING_TO_UNDO(CHECK),
    UNDO_REFUSED(CHECK),
    REVERTED(CHECK),
    WRITE_REFUSED(CHECK),

    // Mistakes in the user's objects.
    INGRESS_CLASS_IGNORED(FRONTEND),
    ROUTE_NOT_ACCEPTED(FRONTEND),
    REFERENCE_GRANT_MISSING(FRONTEND),
    SERVICE_MISSING(SERVICE),
    SERVICE_PORT_MISSING(SERVICE),
    NEG_REQUIRED(SERVICE),
    APP_PROTOCOLS_INVALID(SERVICE),
    ANNOTATION_ON_INGRESS(FRONTEND),
    BACKEND_CONFIG_ANNOTATION_INVALID(SERVICE),
    BACKEND_CONFIG_PORT_UNMATCHED(SERVICE),
    BACKEND_CONFIG_MISSING(CONFIG),
    BACKEND_CONFIG_INVALID(CONFIG),
    BACKEND_CONFIG_WRONG_PORT(CONFIG),
    POLICY_CONFLICTED(CONFIG),
    POLICY_INVALID(CONFIG),
    RULE_WITHOUT_HTTP(FRONTEND),
    HOST_REPEATED(FRONTEND),
    FRONTEND_CONFIG_MISSING(FRONTEND),
    FRONTEND_CONFIG_ON_INTERNAL(FRONTEND),

    READ_FAILED(CHECK),
    WRITE_FAILED(CHECK);

    private final Link link;
    private final String label;

    Reason(Link link) {
        this.link = link;
        StringBuilder words = new StringBuilder();
        for (String word : name().split("_", -1)) {
            words.append(word.charAt(0)).append(word.substring(1).toLowerCase(Locale.ROOT));
        }
        this.label = words.toString();
    }

    public Link link() {
        return link;
    }

    @Override
    public String toString() {
        return label;
    }
}
