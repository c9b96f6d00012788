package dev.probesync.model;

import java.time.Instant;

/** An event in which GKE says that it cannot sync an Ingress, or cannot write its firewall rule. */
public record IngressEvent(Meta meta, Ref ingress, String reason, String message, Instant last) implements Resource {}
