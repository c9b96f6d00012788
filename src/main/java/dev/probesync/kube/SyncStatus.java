package dev.probesync.kube;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Condition;
import dev.probesync.model.Meta;
import dev.probesync.model.Summary;
import dev.probesync.model.SyncRecord;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The stored form of a {@link SyncRecord}, in the resource and in the journal. Later versions must go on reading it. */
public record SyncStatus(
        @JsonPropertyDescription("Synced and Healthy, which roll up into Ready.")
        List<Stored> conditions,

        @JsonPropertyDescription("The revisions of the pods that this status is about.")
        String observedRevision,

        @JsonPropertyDescription("One entry for each Service port and health check.")
        List<Summary.Port> ports,

        @JsonPropertyDescription(
                "The history of each check that probesync has changed, from which the check is chosen.")
        List<StoredCheck> checks,

        // The API server prunes what the schema lacks even on a read, so the field must stay to be migrated.
        @JsonPropertyDescription("The records of earlier versions. They are read, and replaced by checks.") @Nullable
        List<StoredChange> changes) {
    /** Helm never upgrades a CRD, and one without {@code checks} prunes them. Then they travel in this entry of {@code changes}. */
    private static final String CARRIER = "checks";

    public record Stored(String type, String status, String reason, String message, Instant lastTransitionTime) {}

    private static final JsonMapper MAPPER = JsonMapper.builder()
            .changeDefaultPropertyInclusion(inclusion -> inclusion.withValueInclusion(JsonInclude.Include.NON_NULL))
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    static ObjectNode json(List<CheckHistory> checks, Summary summary, boolean oldCrd) {
        List<Stored> conditions = summary.conditions().stream()
                .map(c ->
                        new Stored(c.type(), c.status().toString(), c.reason(), c.message(), requireNonNull(c.since())))
                .toList();
        ObjectNode status = MAPPER.valueToTree(new SyncStatus(
                conditions,
                summary.revision(),
                summary.ports(),
                checks.stream().map(StoredCheck::of).toList(),
                null));
        if (oldCrd && !checks.isEmpty()) {
            status.putArray("changes")
                    .addObject()
                    .put("key", CARRIER)
                    .put("detail", status.get("checks").toString());
        }
        return status;
    }

    static SyncRecord syncRecord(Meta meta, JsonNode status) {
        List<Condition> conditions = Json.each(status, "conditions")
                .map(c -> new Condition(
                        Json.text(c, "type"),
                        Arrays.stream(Condition.Status.values())
                                .filter(s -> s.toString().equals(Json.text(c, "status")))
                                .findFirst()
                                .orElse(Condition.Status.UNKNOWN),
                        Json.text(c, "reason").intern(),
                        Json.text(c, "message").intern(),
                        Json.time(c, "lastTransitionTime")))
                .toList();
        Optional<List<CheckHistory>> checks = checks(status);
        List<Summary.Port> ports =
                entries(status.path("ports"), Summary.Port.class, port -> port).orElse(List.of());
        return new SyncRecord(
                meta,
                checks.orElse(List.of()),
                checks.isPresent(),
                new Summary(conditions, Json.text(status, "observedRevision"), ports));
    }

    /** Of any format. Empty if a record is damaged: anyone in the namespace can edit the resource. */
    static Optional<List<CheckHistory>> checks(JsonNode status) {
        JsonNode changes = status.path("changes");
        boolean carried = Json.text(changes.path(0), "key").equals(CARRIER);
        // An earlier version that ran since has replaced the whole status, so changes without a carrier are the newer.
        if (!carried && !changes.isEmpty()) {
            return entries(changes, StoredChange.class, StoredChange::migrated);
        }
        JsonNode checks = carried ? Json.parse(Json.text(changes.path(0), "detail")) : status.path("checks");
        return entries(checks, StoredCheck.class, StoredCheck::model).filter(found -> !carried || !found.isEmpty());
    }

    private static <S, T> Optional<List<T>> entries(JsonNode array, Class<S> type, Function<S, T> model) {
        List<T> entries = new ArrayList<>();
        try {
            for (JsonNode json : array) {
                S stored = MAPPER.treeToValue(json, type);
                if (!whole(stored)) {
                    return Optional.empty();
                }
                entries.add(model.apply(stored));
            }
        } catch (JacksonException | ReflectiveOperationException | IllegalArgumentException e) {
            return Optional.empty();
        }
        return Optional.of(List.copyOf(entries));
    }

    private static boolean whole(@Nullable Object value) throws ReflectiveOperationException {
        if (value instanceof Record) {
            for (RecordComponent component : value.getClass().getRecordComponents()) {
                Object field = component.getAccessor().invoke(value);
                if (!whole(field)
                        && !(field == null && component.getAnnotatedType().isAnnotationPresent(Nullable.class))) {
                    return false;
                }
            }
        }
        if (value instanceof Collection<?> items) {
            for (Object item : items) {
                if (!whole(item)) {
                    return false;
                }
            }
        }
        if (value instanceof Map<?, ?> map) {
            return whole(map.values());
        }
        return value instanceof Instant time
                ? time.getEpochSecond() >= 0 && time.getEpochSecond() < 1L << 36
                : value != null;
    }
}
