package dev.probesync.model;

import java.util.List;

/**
 * A Service's HealthCheckSync resource.
 *
 * @param readable false if a record in it is damaged, or from a later version
 */
public record SyncRecord(Meta meta, List<CheckHistory> checks, boolean readable, Summary summary) implements Resource {}
