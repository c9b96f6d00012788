package dev.probesync.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.probesync.plan.observe.Settings;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code -Ddisturbances=3} goes deeper. */
class ExplorerTest {
    @ParameterizedTest
    @EnumSource(names = {"AUTO", "BACKENDCONFIG"})
    void noStateBreaksARule(Settings.Mode mode) {
        Explorer explorer = new Explorer(mode, Integer.getInteger("disturbances", 2), UnaryOperator.identity());

        int states = explorer.explore();

        System.out.printf("%s: %,d states, %,d at rest%n", mode, states, explorer.atRest);
        assertThat(explorer.atRest).isPositive();
    }

    @Test
    void withoutItsHistoryProbesyncBreaksOne() {
        Explorer explorer = new Explorer(Settings.Mode.AUTO, 1, now -> now.recording(Optional.empty()));

        assertThatThrownBy(explorer::explore).isInstanceOf(AssertionError.class);
    }
}
