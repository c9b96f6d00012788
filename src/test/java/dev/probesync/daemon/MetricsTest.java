package dev.probesync.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.Reason;
import dev.probesync.model.State;
import java.util.List;
import org.junit.jupiter.api.Test;

class MetricsTest {
    private final Metrics metrics = new Metrics();

    @Test
    void aSyncThatEndsAfterTheLeaseIsLostCountsNoBackend() {
        metrics.leading(true);
        metrics.backends(new Metrics.Counted(State.IN_SYNC, Reason.MATCHES, true, true, false), 1);
        assertThat(backendGauges())
                .filteredOn(line -> !line.contains("accepted"))
                .hasSize(3)
                .allMatch(line -> line.endsWith(" 1.0"));

        metrics.leading(false);
        metrics.backends(new Metrics.Counted(State.UNKNOWN, Reason.READ_FAILED, true, true, false), 1);

        assertThat(backendGauges()).hasSize(6).allMatch(line -> line.endsWith(" 0.0"));
    }

    private List<String> backendGauges() {
        return metrics.scrape()
                .lines()
                .filter(line -> line.startsWith("probesync_backends"))
                .toList();
    }
}
