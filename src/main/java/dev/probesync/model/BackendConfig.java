package dev.probesync.model;

import java.time.Instant;
import java.util.List;

/**
 * A BackendConfig.
 *
 * @param timeoutSec the backend service's, not the check's
 */
public record BackendConfig(
        Meta meta, Ownership ownership, CheckSpec check, List<String> responseHeaders, int timeoutSec, Marks marks)
        implements Resource {

    /**
     * What a generated one remembers, so that its handling survives the loss of every other record.
     *
     * @param stamp changes whenever GKE must look at the firewall again; the Service is touched until it shows it
     * @param servingPath the path that the check had on the serving port before there was this object
     */
    public record Marks(Instant stamp, String servingPath) {}
}
