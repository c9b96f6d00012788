package dev.probesync.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.probesync.plan.observe.Settings;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplorerTest {
    @ParameterizedTest
    @CsvSource({"AUTO,.*,1", "BACKENDCONFIG,.*,1", "AUTO,no probe|only :9000/m|misleading on /b,2"})
    void noStateBreaksARule(Settings.Mode mode, String revisions, int disturbances) {
        Explorer explorer = new Explorer(mode, name -> name.matches(revisions), disturbances, UnaryOperator.identity());

        int states = explorer.explore();

        System.out.printf(
                "%s, %d disturbances: %,d states, %,d at rest%n", mode, disturbances, states, explorer.atRest);
        assertThat(explorer.atRest).isPositive();
    }

    @Test
    void withoutItsHistoryProbesyncBreaksOne() {
        Explorer explorer = new Explorer(Settings.Mode.AUTO, name -> true, 1, now -> now.recording(Optional.empty()));

        assertThatThrownBy(explorer::explore).hasMessageContaining("it can write for ever");
    }
}
