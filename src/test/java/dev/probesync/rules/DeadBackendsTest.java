package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.Condition;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Finding;
import dev.probesync.model.Reason;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.pod.App;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Backends that no check could make serve, beside the ones that only look so. */
class DeadBackendsTest extends World {
    private Site serving(int replicas) {
        return aged(web().replicas(replicas)
                .probe("/ready", 8080)
                .answers("8080/ready")
                .deploy());
    }

    private void run(Site site, int pods, App app) {
        site.workload().pods().stream().limit(pods).forEach(pod -> gke.kubelet().run(Key.of(pod), app));
        minutes(6);
    }

    private Finding down(Site site, String row) {
        assertThat(site.visit()).isNotEqualTo(200);
        expectNoWrite(site, row);
        Finding finding = expect(site, row);
        assertThat(finding.down()).isTrue();
        assertThat(finding.healthy().status()).isEqualTo(Condition.Status.FALSE);
        return finding;
    }

    @Test
    void crashingPodsAreNamedWithTheirContainerAndReason() {
        Site site = serving(2);
        run(site, 2, App.CRASHING);

        Finding finding = down(site, "Blocked PodsNotReady");

        assertThat(finding.diagnosis().message()).contains("CrashLoopBackOff", "--previous");
        assertThat(finding.count()).contains(new Finding.Count(0, 2));
    }

    @Test
    void podsThatAreStartingAreWaitedFor() {
        Site site = serving(2);
        site.workload().scale(0);
        minutes(1);
        site.workload().scale(2);
        gke.advance(Duration.ofSeconds(1));

        expect(site, "Pending PodsNotReady");
    }

    @Test
    void aWorkloadThatIsScaledToZeroIsNotDown() {
        Site site = serving(2);
        site.workload().scale(0);
        minutes(1);

        assertThat(expect(site, "Skipped NoPods").down()).isFalse();
    }

    @Test
    void aSelectorWithATypoIsShownBesideTheLabels() {
        Site site = serving(2);
        gke.store().patch(site.key(), Json.yaml("spec: {selector: {app: wbe}}").getFirst());
        minutes(1);

        assertThat(down(site, "Blocked SelectorMismatch").diagnosis().cause())
                .contains("app=wbe", "Deployment/web", "app=web");
    }

    @ParameterizedTest
    @CsvSource({
        "4,true,Blocked PodsNotReady,0",
        "4,false,Blocked CheckFailing,0",
        "1,true,InSync Matches,1",
        "1,false,InSync Matches,1"
    })
    void podsThatAnswer503AreCounted(int failing, boolean unready, String row, int cautions) {
        Site site = serving(5);
        App app = App.of("8080/ready=>503");
        run(site, failing, unready ? app.unready() : app);

        Finding finding = expect(site, row);

        assertThat(finding.count()).contains(new Finding.Count(site.healthy(), 5));
        assertThat(finding.cautions()).hasSize(cautions);
        assertThat(finding.down()).isFalse();
    }

    @Test
    void aServerOnLocalhostIsToldToBindToEveryAddress() {
        Site site = aged(web().container(c -> c.execProbe("curl", "http://localhost:8080/healthz"))
                .answers(App.SILENT)
                .deploy());

        assertThat(down(site, "Blocked TargetPortClosed").diagnosis().message()).contains("localhost only", "0.0.0.0");
    }

    @Test
    void aPinOfAnotherPathIsACaution() {
        Site site = aged(web().probe("/ready", 8080)
                .answers("8080/ready 8080/live")
                .backendConfig("own", "healthCheck: {requestPath: /live}")
                .deploy());

        assertThat(expect(site, "Skipped PinnedByUser").cautions())
                .extracting(Diagnosis::reason)
                .containsExactly(Reason.PINNED_BY_USER);
    }

    @Test
    void acceptingAReasonChangesNoWrite() {
        Site site = drifted(App.of("8080/old 8080/new"));
        annotate(site, "probesync.dev/accept", "ProbeChanged");

        agent.repair(site);

        assertThat(site.checkPath()).isEqualTo("/new");
    }
}
