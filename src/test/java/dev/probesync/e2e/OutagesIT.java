package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.NAMESPACE;
import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.grafana;
import static dev.probesync.e2e.Sites.installCrd;
import static dev.probesync.e2e.Sites.patches;
import static dev.probesync.e2e.Sites.status;
import static dev.probesync.e2e.Sites.working;
import static dev.probesync.sim.base.Json.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.apiserver.Crds;
import dev.probesync.sim.compute.Fault;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Ask;
import dev.probesync.sim.pod.Reply;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The daemon while what it depends on fails. */
class OutagesIT {
    @AutoClose
    private final LiveGke gke = cluster();

    @Test
    void ridesOutRestartsExpiredWatchesAndTokensAndLostRbac() {
        installCrd(gke);
        Account account = new Account(gke, Account.RULES);
        Site web = working(gke, "web").deploy();
        Jar jar = account.inCluster();
        Replica daemon = new Replica(jar, "--resync", "2s");
        daemon.awaitReady(gke, web, "True Matches");

        // Asleep, it misses the outage, and comes back with a token and versions that the new server rejects.
        daemon.process.signal("STOP");
        account.rotateToken(jar);
        web.probe("/v2", 8080).rollOut().awaitRollout();
        gke.apiServer().stop();
        gke.apiServer().start();
        web.probe("/v3", 8080).rollOut().awaitRollout();
        daemon.process.signal("CONT");
        daemon.awaitPath(web, "/v3");
        daemon.awaitReady(gke, web, "True Matches");

        // RBAC is checked only when a watch starts, so its loss takes a restart to show.
        account.grant(Account.RULES.replace("[pods], verbs: [get, list, watch]", "[pods], verbs: [get]"));
        gke.apiServer().stop();
        daemon.await("it to be unready", () -> daemon.status("/readyz") == 503);
        assertThat(daemon.status("/healthz")).isEqualTo(200);
        gke.apiServer().start();
        daemon.await(
                "the missing verb to be named",
                () -> daemon.log().matches("(?s).*RBAC verb \"(list|watch)\" on pods.*"));
        web.editCheck("httpHealthCheck: {requestPath: /v1}");
        web.probe("/v4", 8080).rollOut().awaitRollout();
        daemon.awaitPasses(gke, 2);
        assertThat(web.checkPath()).as("no write from a stale view").isEqualTo("/v1");

        account.grant(Account.RULES);
        daemon.awaitPath(web, "/v4");
        daemon.await("it to be ready", () -> daemon.status("/readyz") == 200);
        assertThat(daemon.log()).doesNotContain("ERROR");
    }

    @Test
    void takesUpCrdsThatAppearLate() {
        gke.apiServer().crds().remove(Crds.GATEWAY_KINDS);
        Site web = grafana(gke, "web").deploy();
        Jar jar = gke.jar();
        Replica daemon = new Replica(jar);
        daemon.await("the cure", () -> web.visit() == 200);

        installCrd(gke);
        gke.apiServer().crds().installStandard();
        Site routed = grafana(gke, "routed").gateway().deploy();

        daemon.awaitReady(gke, web, "True Matches");
        daemon.awaitReady(gke, routed, "True Matches");
        assertThat(routed.visit()).isEqualTo(200);
        assertThat(gke.store()
                        .get(status(web))
                        .at("/status/checks/0/write/from/path")
                        .asString())
                .as("the record moves from the journal to the resource")
                .isEqualTo("/");
    }

    @Test
    void staysAliveAndWritesNothingWhileComputeIsOut() {
        Site web = grafana(gke, "web").deploy();
        gke.computeApi().unreachable(Ref.GLOBAL);
        Replica daemon = new Replica(gke.jar(), "--resync", "1s");
        daemon.process.awaitOutput("list is partial");

        gke.computeApi().failNext(1000, "", Fault.UNAVAILABLE);
        daemon.process.awaitOutput("503");

        assertThat(daemon.status("/healthz")).isEqualTo(200);
        assertThat(patches(gke)).isEmpty();
        gke.computeApi().heal();
        daemon.awaitPath(web, "/login");
    }

    @Test
    void hostilePodsDelayNoOtherBackendAndSpoilNoLog() {
        installCrd(gke);
        App polite = App.of("3000/=>302");
        List<Site> hanging =
                IntStream.range(0, 5).mapToObj(i -> grafana(gke, "hang-" + i)).toList();
        Site leaky = grafana(gke, "leaky")
                .answers(polite.on(
                        3000, "/login", Reply.redirect(302, "/sso?token=secret").withBody("secret")));
        Site forger =
                grafana(gke, "forger").annotate("probesync.dev/path", "/a\n2027-01-01T00:00:00Z ERROR forged\u001b[2J");
        Site web = grafana(gke, "web");
        Site.deployAll(
                gke,
                Stream.concat(hanging.stream(), Stream.of(leaky, forger, web)).toList());
        for (Site site : hanging) {
            site.editCheck("{checkIntervalSec: 120, timeoutSec: 120}");
            site.workload()
                    .nowAnswers(
                            App.serving(3000, ask -> ask.caller() == Ask.Caller.AGENT ? Reply.HANG : Reply.NOT_FOUND));
        }

        Replica daemon = new Replica(gke.jar());

        daemon.awaitPath(web, "/login");
        daemon.awaitReady(gke, leaky, "False ProbeRejected");
        daemon.awaitReady(gke, forger, "False OverrideInvalid");
        daemon.process.awaitOutput("a redirect to /sso").awaitOutput("OverrideInvalid");
        Set<String> addresses = hanging.stream()
                .map(site -> text(site.workload().pods().get(0), "status", "podIP"))
                .collect(Collectors.toSet());
        assertThat(gke.network().hits(Ask.Caller.AGENT))
                .filteredOn(hit -> addresses.contains(hit.address()))
                .hasSize(5);
        assertThat(daemon.log().lines()).allMatch(line -> line.matches("\\S+Z (INFO|WARNING) \\P{Cc}*"));
        assertThat(daemon.log() + gke.store().get(status(leaky)) + gke.store().list(Kind.EVENT, NAMESPACE))
                .doesNotContain("secret");
    }
}
