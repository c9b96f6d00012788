package dev.probesync.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Meta;
import dev.probesync.model.Protocol;
import dev.probesync.model.Ref;
import dev.probesync.model.Summary;
import dev.probesync.model.SyncRecord;
import dev.probesync.model.Timings;
import dev.probesync.sim.base.Machine;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Records outlive the version that wrote them. Never edit these fixtures: add one when the form changes. */
class StoredFormTest {
    private static final Path FIXTURES = Path.of("src/test/resources/stored");
    private static final Ref WEB = new Ref("shop", "web");
    private static final Instant AT = Instant.parse("2027-01-02T10:00:00Z");

    @TempDir
    Path folder;

    private static String fixture(String name) {
        return Machine.read(FIXTURES.resolve(name));
    }

    private static SyncRecord syncRecord(String status) {
        return SyncStatus.syncRecord(new Meta(WEB, "", "", AT, null), Json.parse(status));
    }

    private static List<CheckHistory> stored() {
        return syncRecord(fixture("status-v1alpha1.json")).checks();
    }

    private Journal journal() {
        return new Journal(folder, "cluster");
    }

    @Test
    void aStoredStatusIsReadWholeAndSurvivesBeingSavedAgain() {
        SyncRecord syncRecord = syncRecord(fixture("status-v1alpha1.json"));
        Check after = new Check(Protocol.HTTPS, 8443, "/v2", "example.com", new Timings(10, 5, 1, 3));

        assertThat(syncRecord.checks()).singleElement().satisfies(history -> {
            assertThat(history.id()).isEqualTo("global/k8s1-web");
            assertThat(history.incarnation()).isEqualTo("42");
            assertThat(history.entries())
                    .extracting(entry -> entry.check().path())
                    .containsExactlyInAnyOrder("/v1", "/v2");
            assertThat(history.pin()).contains(new CheckHistory.Pin(after, "/v2", CheckHistory.Pin.By.UNDO));
            assertThat(history.write().orElseThrow().writer()).isEqualTo("probesync_1f");
            assertThat(history.revertedAt()).containsExactly(AT);
        });
        assertThat(syncRecord.summary().revision()).isEqualTo("7c9f8d");
        assertThat(syncRecord.summary().ports()).singleElement().returns(true, Summary.Port::verified);
        assertThat(syncRecord.summary().conditions()).singleElement().returns(AT, condition -> condition.since());
        assertThat(syncRecord(SyncStatus.json(syncRecord.checks(), syncRecord.summary(), false)
                        .toString()))
                .isEqualTo(syncRecord);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            done       | shadow /v1, live /v2, FOLLOW /v1 to /v2 CONFIRMED
            confirming | shadow /v1, live /v2, FOLLOW /v1 to /v2 WRITTEN, at risk
            restored   | shadow /v1, live /v1, RESTORE /v2 to /v1 CONFIRMED, /v2 UNHEALTHY
            undone     | shadow /v1, live /v1, UNDO /v2 to /v1 CONFIRMED, pin /v1 UNDO
            refused    | shadow /v1, live /v1, FOLLOW /v1 to /v2 REVERTED, /v2 REFUSED
            reverted   | shadow /v1, live /v1, FOLLOW /v1 to /v2 REVERTED, pin /v1 CONTESTED
            generated  | shadow /, live :8081/actuator/health, FOLLOW / to :8081/actuator/health CONFIRMED
            upkeep     | shadow /ready, live /ready, reverts 1
            """)
    void whatCommit6b43393WroteIsReadWhole(String service, String expected) {
        SyncRecord syncRecord = syncRecord(fixture("6b43393/status/" + service + ".json"));
        List<CheckHistory> journal = new Journal(FIXTURES.resolve("6b43393"), "journal").get(new Ref("shop", service));

        assertThat(syncRecord.checks()).map(StoredFormTest::gist).containsExactly(expected);
        assertThat(journal).map(StoredFormTest::gist).containsExactly(expected);
        assertThat(syncRecord.summary().conditions()).hasSize(3);
        assertThat(syncRecord.summary().ports()).hasSize(1);
        assertThat(List.of(true, false))
                .map(oldCrd -> syncRecord(SyncStatus.json(syncRecord.checks(), syncRecord.summary(), oldCrd)
                        .toString()))
                .containsOnly(syncRecord);
    }

    private static String gist(CheckHistory history) {
        List<String> parts = new ArrayList<>(
                List.of("shadow " + history.shadow(), "live " + history.seen().live()));
        history.write().ifPresent(w -> parts.add("%s %s to %s %s".formatted(w.purpose(), w.from(), w.to(), w.phase())));
        history.entries().forEach(e -> e.setback().ifPresent(s -> parts.add(e.check() + " " + s.cause())));
        history.pin().ifPresent(pin -> parts.add("pin " + pin.check() + " " + pin.cause()));
        if (history.atRisk()) {
            parts.add("at risk");
        }
        if (!history.revertedAt().isEmpty()) {
            parts.add("reverts " + history.revertedAt().size());
        }
        return String.join(", ", parts);
    }

    @ParameterizedTest
    @ValueSource(strings = {"done", "confirming", "restored", "undone", "refused", "reverted", "generated"})
    void format2LosesNothingInBeingReadAndSavedAgain(String service) {
        String status = fixture("format-2/status/" + service + ".json");
        SyncRecord syncRecord = syncRecord(status);
        List<CheckHistory> journal = new Journal(FIXTURES.resolve("format-2"), "journal").get(new Ref("shop", service));

        assertThat(syncRecord.checks()).hasSize(1);
        assertThat(Json.parse(SyncStatus.json(syncRecord.checks(), syncRecord.summary(), false)
                        .toString()))
                .isEqualTo(Json.parse(status));
        assertThat(Json.parse(SyncStatus.json(journal, Summary.NONE, false).toString())
                        .get("checks"))
                .isEqualTo(Json.parse(fixture("format-2/journal/shop_" + service + ".json"))
                        .get("checks"));
    }

    @Test
    void aFieldFromALaterVersionIsPassedOver() {
        String later = fixture("status-v1alpha1.json").replace("\"reverts\"", "\"later\": {}, \"reverts\"");
        assertThat(syncRecord(later).checks()).isEqualTo(stored());
    }

    @ParameterizedTest
    @CsvSource({
        "before, absent",
        "CONFIRMING, DREAMING",
        "8443, eighty",
        "2027-01-02T10:00:03Z, +999999999-01-01T00:00:00Z"
    })
    void aRecordThatIsNotWholeIsNotTakenForNone(String good, String bad) {
        String damaged =
                fixture("status-v1alpha1.json").replace("8443", "\"8443\"").replace(good, bad);
        assertThat(syncRecord(damaged).readable()).isFalse();
    }

    @Test
    void aStoredJournalIsRead() {
        Machine.write(folder.resolve("shop_web.json"), fixture("journal-1.json"));
        assertThat(journal().get(WEB)).isEqualTo(stored());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"format\": 1, \"chan", "{\"format\": 3}", "{\"format\": 2, \"checks\": [{}]}"})
    void aDamagedOrLaterJournalIsNotTakenForAnEmptyOne(String content) {
        Machine.write(folder.resolve("shop_web.json"), content);
        assertThatThrownBy(() -> journal().get(WEB)).hasMessageContaining("shop_web.json is damaged");
    }

    @Test
    void aJournalRefusesASaveThatRestsOnAnOldRead() {
        Journal late = journal();
        List<CheckHistory> seen = late.get(WEB);
        journal().put(WEB, List.of(), stored());

        assertThatThrownBy(() -> late.put(WEB, seen, List.of())).hasMessageContaining("Another probesync process");
        assertThat(late.get(WEB)).isEqualTo(stored());
    }

    @Test
    void twoClustersThatShareAJournalFolderKeepTheirOwnRecords() {
        journal().put(WEB, List.of(), stored());
        Journal other = new Journal(folder, "other");
        other.put(WEB, other.get(WEB), List.of());

        assertThat(journal().get(WEB)).isEqualTo(stored());
        assertThat(other.get(WEB)).isEmpty();
    }
}
