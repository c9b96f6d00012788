package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.Finding;
import dev.probesync.sim.Recorded;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rules on each run of the real controller, judged by the table that was written before the code. */
class RecordedTest extends World {
    static List<Recorded> runs() {
        return Recorded.all();
    }

    @ParameterizedTest
    @MethodSource("runs")
    void theReportGivesTheExpectedStates(Recorded run) {
        gke.load(run.name());
        gke.ingress().stop();

        List<Finding> findings = agent.report();

        assertThat(findings.stream().map(f -> f.service().name() + ":" + f.port() + " " + row(f)))
                .as(findings.stream().map(f -> f.diagnosis().message()).toList().toString())
                .containsExactlyInAnyOrder(run.expected().split("; ", -1));
    }
}
