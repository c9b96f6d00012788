package dev.probesync.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Gke;
import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Recorded;
import dev.probesync.sim.compute.Compute;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged jar on a few runs of the real controller. {@code RecordedTest} judges all of them in memory. */
class RecordedIT {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "backend-config-annotation-empty",
                "direct-edit-instance-group",
                "https-probe-with-http2-backend",
                "probe-authorization-header",
                "probe-on-management-port",
                "service-shared-by-internal-and-external",
                "system-default-backend"
            })
    void reportGivesTheExpectedStatesAndChangesNothing(String name) {
        Recorded run = Recorded.named(name);
        try (LiveGke gke = Gke.live()) {
            gke.load(run.name());
            gke.ingress().stop();

            Jar.Result result = gke.jar().run("report", "-o", "json");

            assertThat(result.stderr()).isEmpty();
            assertThat(Reports.rows(result))
                    .as(result.stdout())
                    .containsExactlyInAnyOrder(run.expected().split("; ", -1));
            assertThat(result.exitCode()).isEqualTo(run.expected().matches(".*(Drifted|Blocked).*") ? 1 : 0);
            assertThat(gke.compute().writes(Compute.Author.AGENT)).isEmpty();
            assertThat(gke.audit())
                    .isNotEmpty()
                    .allMatch(request -> Set.of("get", "list").contains(request.verb()));
            assertThat(result.stdout()).doesNotContain("Bearer example");
        }
    }
}
