package dev.probesync.kube;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.CheckHistory;
import dev.probesync.model.Condition;
import dev.probesync.model.Failure;
import dev.probesync.model.Meta;
import dev.probesync.model.Ref;
import dev.probesync.model.Service;
import dev.probesync.model.Summary;
import dev.probesync.model.SyncRecord;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the records of earlier writes: from the HealthCheckSync resource, else from the journal. */
public final class RecordStore {
    private final ClusterCache mirror;
    private final Journal journal;

    /** Until a saved record has shown otherwise, the CRD may be one that prunes {@code checks}. */
    private volatile boolean oldCrd = true;

    public RecordStore(ClusterCache mirror, Journal journal) {
        this.mirror = mirror;
        this.journal = journal;
    }

    /** What a later save must find unchanged. */
    public record Entry(Ref service, @Nullable SyncRecord resource, List<CheckHistory> checks) {
        public Summary summary() {
            return resource == null ? Summary.NONE : resource.summary();
        }
    }

    public Entry get(Ref service) {
        SyncRecord resource = mirror.store().get(SyncRecord.class, service);
        if (resource != null && !resource.readable()) {
            throw new Failure(
                    Failure.Kind.REFUSED,
                    "A record in HealthCheckSync %s is damaged, or from a later version, so its checks are left alone. To go on without it: kubectl -n %s delete healthchecksync %s"
                            .formatted(service, service.namespace(), service.name()));
        }
        return new Entry(
                service,
                resource,
                resource != null && !resource.checks().isEmpty() ? resource.checks() : journal.get(service));
    }

    /** Makes the next {@link #get} read the journal again. The mirror refreshes the resource. */
    public void refresh(Ref service) {
        journal.forget(service);
    }

    /** Whether the records go into the cluster, and not into the journal. */
    public boolean inCluster() {
        return mirror.has(Kind.HEALTH_CHECK_SYNC);
    }

    public RecordWriter recordWriter() {
        return new RecordWriter();
    }

    /** Saves records and status. A save fails if anyone else has saved since, which makes it a lock as well. */
    public final class RecordWriter {
        private RecordWriter() {}

        public Entry save(Entry seen, List<CheckHistory> checks, Summary summary, Instant now) {
            Ref ref = seen.service();
            Service service = mirror.store().get(Service.class, ref);
            SyncRecord resource = seen.resource();
            if (!mirror.has(Kind.HEALTH_CHECK_SYNC) || service == null) {
                if (!checks.equals(seen.checks())) {
                    journal.put(ref, resource == null ? seen.checks() : journal.get(ref), checks);
                }
                return new Entry(ref, resource, checks);
            }
            Summary dated = dated(summary, seen.summary(), now);
            if (resource != null
                    && resource.checks().equals(checks)
                    && resource.summary().equals(dated)) {
                return seen;
            }
            Meta meta = resource != null
                    ? resource.meta()
                    : syncRecord(send(Api.Verb.CREATE, ref, owned(service))).meta();
            SyncRecord saved = saveStatus(meta, checks, dated);
            if (!journal.get(ref).isEmpty()) {
                journal.put(ref, journal.get(ref), List.of());
            }
            return new Entry(ref, saved, checks);
        }

        /** For a Service that is no longer a backend. */
        public void remove(Entry seen) {
            if (seen.resource() != null) {
                new KubeWriter(mirror)
                        .delete(Kind.HEALTH_CHECK_SYNC, seen.resource().meta(), false);
            }
        }

        private SyncRecord saveStatus(Meta meta, List<CheckHistory> checks, Summary summary) {
            boolean carried = oldCrd && !checks.isEmpty();
            JsonNode stored = send(
                    Api.Verb.UPDATE_STATUS,
                    meta.ref(),
                    KubeWriter.guarded(Kind.HEALTH_CHECK_SYNC, meta.ref(), meta)
                            .set("status", SyncStatus.json(checks, summary, carried)));
            boolean pruned = !stored.path("status").has("checks");
            oldCrd = pruned;
            return pruned == carried || checks.isEmpty()
                    ? syncRecord(stored)
                    : saveStatus(syncRecord(stored).meta(), checks, summary);
        }

        private JsonNode send(Api.Verb verb, Ref ref, ObjectNode body) {
            return requireNonNull(mirror.keep(
                    Kind.HEALTH_CHECK_SYNC,
                    ref,
                    () -> mirror.api().write(verb, Kind.HEALTH_CHECK_SYNC, ref, body, false)));
        }
    }

    private static SyncRecord syncRecord(JsonNode stored) {
        return (SyncRecord) requireNonNull(Mapping.read(Kind.HEALTH_CHECK_SYNC, stored));
    }

    private static ObjectNode owned(Service service) {
        ObjectNode object = Kind.HEALTH_CHECK_SYNC.object(service.ref());
        object.withObjectProperty("metadata")
                .putArray("ownerReferences")
                .addObject()
                .put("apiVersion", "v1")
                .put("kind", "Service")
                .put("name", service.name())
                .put("uid", service.meta().uid());
        return object;
    }

    /** A condition keeps its time for as long as its status stays. */
    private static Summary dated(Summary summary, Summary old, Instant now) {
        return new Summary(
                summary.conditions().stream()
                        .map(c -> new Condition(
                                c.type(),
                                c.status(),
                                c.reason(),
                                c.message(),
                                old.conditions().stream()
                                        .filter(o -> o.type().equals(c.type()) && o.status() == c.status())
                                        .map(Condition::since)
                                        .filter(Objects::nonNull)
                                        .findFirst()
                                        .orElse(now.truncatedTo(ChronoUnit.SECONDS))))
                        .toList(),
                summary.revision(),
                summary.ports());
    }
}
