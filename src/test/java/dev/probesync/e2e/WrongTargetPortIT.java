package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.exits;
import static dev.probesync.e2e.Sites.managed;
import static dev.probesync.e2e.Sites.patches;
import static dev.probesync.e2e.Sites.writes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.apiserver.PortForwarding;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A check on the probe's port would turn green, and send the traffic to a port where nothing listens. */
class WrongTargetPortIT {
    @AutoClose
    private final LiveGke gke = cluster();

    @ParameterizedTest(name = "--verify {0}")
    @ValueSource(strings = {"direct", "auto"})
    void isNeitherRepairedNorEmitted(String verify) {
        gke.apiServer().assumeReal();
        Site spring = managed(gke, "spring").port(80, 8000).deploy();
        spring.workload().backdate(Duration.ofMinutes(10));
        Jar jar = gke.jar().env("PROBESYNC_VERIFY", verify);

        try (PortForwarding kubelets = new PortForwarding(gke.store(), Duration.ZERO)) {
            Jar.Result repair = jar.run("repair");
            Jar.Result emit = jar.run("emit");

            assertThat(writes(gke)).as(repair.stdout()).allMatch(write -> write.contains("pods/portforward"));
            assertThat(patches(gke)).isEmpty();
            assertThat(spring.healthy()).isZero();
            assertThat(exits(1, repair).stdout()).contains("targetPort", "8000");
            assertThat(emit.stdout()).isEmpty();
            assertThat(emit.stderr()).contains("8000");
            assertThat(kubelets.tunnels() > 0).isEqualTo(verify.equals("auto"));
        }
    }
}
