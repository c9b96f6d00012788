package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.Reason;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Reply;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When a write is safe: verified, reachable, confirmed, and within the brakes. */
class SafetyTest extends World {
    private static final App BOTH = App.of("8080/old 8080/new");
    /** It answers the agent on the new path, and not Google. */
    private static final App MISLEADING = BOTH.toGoogle(App.of("8080/old"));

    @Test
    void aBlindAgentSaysSoBeforeAnythingChanges() {
        Site site = web().probe("/ready", 8080)
                .answers(App.of("8080/ready").blind())
                .deploy();
        Finding finding = expect(site, "InSync Matches");
        assertThat(finding.facts().blind()).isTrue();
        assertThat(finding.diagnosis().message()).contains("cannot reach the pods", "namespaceSelector");
    }

    @Test
    void aBlindAgentLeavesAWorkingBackendUntilTheUserAllowsIt() {
        Site site = drifted(BOTH.blind());
        assertThat(expectNoWrite(site, "Blocked CannotVerify")).contains("NetworkPolicy", "port: 8080");

        annotate(site, "probesync.dev/allow-unverified", "true");
        minutes(1);

        assertThat(site.checkPath()).isEqualTo("/new");
    }

    @Test
    void aBlindAgentWritesToABackendThatIsDownOnlyAfterTwoMinutes() {
        Site site = web().podsLast()
                .probe("/ready", 8080)
                .answers(App.of("8080/ready").blind())
                .deploy();
        expect(site, "Pending Starting");
        agent.start();
        assertThat(site.awaitVisit(200)).isBetween(Duration.ofSeconds(80), Duration.ofSeconds(160));
    }

    @Test
    void aTunnelNeverAuthorisesAWriteToAWorkingBackend() {
        agent.probePath = Evidence.ProbePath.TUNNEL;
        assertThat(expectNoWrite(drifted(BOTH), "Blocked CannotVerify")).contains("port-forward");
    }

    @Test
    void aTunnelVetoesAWriteThatTheUserAllowed() {
        agent.probePath = Evidence.ProbePath.TUNNEL;
        agent.allowUnverified = true;
        expectNoWrite(drifted(App.of("8080/old 8080/new=>204")), "Skipped ProbeRejected");
    }

    @Test
    void forceNeverWritesACheckThatEveryPodFails() {
        agent.once(drifted(App.of("8080/old 8080/new=>204")), Settings.Task.SYNC, true);
        assertThat(writes).isEmpty();
    }

    @Test
    void aWorkingBackendDoesNotMoveToAPortThatANetworkPolicyKeepsFromGoogle() {
        networkPolicy("[{from: [{ipBlock: {cidr: 0.0.0.0/0}}], ports: [{port: 8080}]}]");
        assertThat(expectNoWrite(followingItsPort(), "Blocked NetworkPolicyBlocks"))
                .contains("port 9000");
    }

    @Test
    void onSharedVpcAWorkingBackendMovesOnlyOnceTheFirewallIsOpen() {
        gke.compute().useSharedVpc();
        gke.admitProbers("serving", "8080");
        Site site = followingItsPort();
        expectNoWrite(site, "Blocked FirewallClosed");
        site.takeFewestHealthy();

        gke.admitProbers("management", "9000-9010");
        minutes(5);

        assertThat(port(site.check())).isEqualTo(9000);
        assertThat(site.takeFewestHealthy()).isEqualTo(2);
    }

    @Test
    void aWriteThatTakesTheBackendDownIsRestoredAndRetriedOnlyByForce() {
        Site site = drifted(MISLEADING);
        agent.start();
        site.awaitVisit(502);

        assertThat(site.awaitVisit(200)).isLessThan(Duration.ofMinutes(2));
        minutes(30);

        assertThat(writes).containsExactly("patch", "patch");
        assertThat(site.checkPath()).isEqualTo("/old");
        expect(site, "Blocked Restored");

        site.answers(BOTH).rollOut().awaitRollout();
        minutes(5);
        assertThat(site.checkPath()).isEqualTo("/old");
        agent.once(site, Settings.Task.SYNC, true);
        minutes(5);
        assertThat(site.checkPath()).isEqualTo("/new");
    }

    @Test
    void aWriteThatOnlyTheOutgoingPodsPassIsRestoredBeforeTheyAreGone() {
        Site site = aged(web().replicas(1).probe("/old", 8080).answers(BOTH).deploy());
        agent.start();
        site.takeFewestHealthy();

        assertThat(site.probe("/new", 8080).answers(MISLEADING).rollOut().awaitRollout())
                .isLessThan(Duration.ofMinutes(4));
        minutes(30);
        assertThat(site.takeFewestHealthy()).isPositive();
        assertThat(site.checkPath()).isEqualTo("/old");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKillBeforeAnyCallStillEndsInTheRestore(boolean throughBackendConfig) {
        int kills = 0;
        for (boolean killed = true; killed; kills++) {
            SafetyTest world = new SafetyTest();
            Site site = !throughBackendConfig
                    ? world.drifted(MISLEADING)
                    : world.aged(world.web()
                            .annotate("probesync.dev/follow-port", "true")
                            .probe("/ready", 9000)
                            .answers(App.of("8080/ 9000/ready").toGoogle(App.of("8080/")))
                            .deploy());
            String before = Checks.summary(site.check());
            world.agent.hooks.callsToLive = kills;
            world.agent.start();
            world.minutes(4);
            killed = world.agent.hooks.callsToLive == Integer.MAX_VALUE;
            world.agent.hooks.callsToLive = Integer.MAX_VALUE;
            world.minutes(4);

            assertThat(site.visit()).as("killed before call %d", kills).isEqualTo(200);
            assertThat(Checks.summary(site.check()))
                    .as("killed before call %d", kills)
                    .isEqualTo(before);

            world.expect(site, "Blocked Restored");
        }
        assertThat(kills).isGreaterThan(50);
    }

    @Test
    void newEndpointsThatTakeAMinuteToTurnHealthyAreNoReasonToRestore() {
        Site site = drifted(BOTH);
        heal(site);
        site.answers(BOTH.toGoogle(App.SILENT)).rollOut();
        minutes(1);
        site.workload().nowAnswers(BOTH);
        minutes(10);

        assertThat(writes).containsExactly("patch");
        assertThat(row(agent.last(site))).isEqualTo("InSync Matches");
    }

    @Test
    void aCheckThatIsSeenToFailIsNotRestored() {
        Site site = web().podsLast()
                .probe("/new", 8080)
                .answers(App.of("8080/new").toGoogle(App.SILENT))
                .deploy();
        agent.start();
        minutes(10);
        assertThat(writes).containsExactly("patch");
        expect(site, "Blocked CheckFailing");
    }

    @Test
    void behindInstanceGroupsSuccessTakesItsTenMinutesToShow() {
        Site site = web().nodePort()
                .probe("/new", 8080)
                .container(c -> c.declares())
                .answers("8080/ 8080/new")
                .deploy();
        agent.start();
        minutes(12);
        assertThat(row(agent.last(site))).isEqualTo("Pending Confirming");
        minutes(3);
        assertThat(row(agent.last(site))).isEqualTo("InSync Matches");
    }

    @Test
    void undoRestoresAndTheDaemonHoldsUntilTheProbeChanges() {
        Site site = drifted(App.of("8080/old 8080/new 8080/newer"));
        heal(site);

        assertThat(row(agent.once(site, Settings.Task.UNDO, false).findings().get(0)))
                .isEqualTo("Skipped Undone");
        site.answers(App.of("8080/old 8080/new 8080/newer")).rollOut().awaitRollout();
        minutes(20);
        assertThat(site.checkPath()).isEqualTo("/old");

        site.probe("/newer", 8080).rollOut().awaitRollout();
        assertThat(site.checkPath()).isEqualTo("/newer");
    }

    @Test
    void undoRefusesACheckThatIsSeenToFailUnlessForced() {
        Site site = web().podsLast().probe("/ready", 8080).answers("8080/ready").deploy();
        heal(site);

        assertThat(row(agent.once(site, Settings.Task.UNDO, false).findings().get(0)))
                .isEqualTo("Blocked UndoRefused");
        assertThat(site.checkPath()).isEqualTo("/ready");

        agent.once(site, Settings.Task.UNDO, true);
        minutes(20);
        assertThat(site.checkPath()).isEqualTo("/");
    }

    @Test
    void aFieldThatSomeoneRevertsThreeTimesIsLeftToThem() {
        Site site = drifted(BOTH);
        agent.start();
        for (int i = 0; i < 5; i++) {
            minutes(3);
            site.editCheck("httpHealthCheck: {requestPath: /old}");
        }
        assertThat(writes).hasSize(3);
        expect(site, "Blocked Reverted");

        agent.once(site, Settings.Task.SYNC, true);
        assertThat(site.checkPath()).isEqualTo("/new");
    }

    @Test
    void aRefusedWriteIsBlockedAndNotTriedAgain() {
        Site site = drifted(BOTH);
        AtomicInteger tries = new AtomicInteger();
        agent.hooks.fault = call -> call.endsWith(".patch") && tries.incrementAndGet() > 0
                ? new Failure(Failure.Kind.REFUSED, "no such path")
                : null;
        assertThat(expectNoWrite(site, "Blocked WriteRefused")).contains("no such path");
        assertThat(tries).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"healthChecks.list", "healthChecks.get", "get Service", "UPDATE_STATUS HealthCheckSync"})
    void aFailedReadOrRecordWritesNothing(String failing) {
        Site site = drifted(BOTH);
        agent.hooks.fault = call -> call.equals(failing) ? new Failure(Failure.Kind.TRANSIENT, "down") : null;
        agent.start();
        minutes(5);
        assertThat(writes).isEmpty();

        agent.hooks.fault = call -> null;
        minutes(2);
        assertThat(site.checkPath()).isEqualTo("/new");
    }

    @Test
    void whileComputeCannotBeReadTheStatusSaysUnknown() {
        Site site = web().probe("/ready", 8080).answers("8080/ready").deploy();
        Supplier<String> ready = () -> gke.store()
                .get(Kind.of("probesync.dev/v1alpha1", "HealthCheckSync"), "shop", "web")
                .at("/status/conditions/0/status")
                .asString();
        heal(site);
        assertThat(ready.get()).isEqualTo("True");

        agent.hooks.fault =
                call -> call.equals("healthChecks.list") ? new Failure(Failure.Kind.TRANSIENT, "down") : null;
        minutes(2);
        assertThat(ready.get()).isEqualTo("Unknown");

        agent.hooks.fault = call -> null;
        minutes(2);
        assertThat(ready.get()).isEqualTo("True");
    }

    @Test
    void workingBackendsChangeAFewAtATimeAndFailingOnesDoNotWait() {
        List<Site> sites = IntStream.range(0, 8)
                .mapToObj(i -> gke.site("shop", "web" + i)
                        .probe("/new", 8080)
                        .container(c -> c.declares())
                        .answers(i < 6 ? "8080/ 8080/new" : "8080/new"))
                .toList();
        Site.deployAll(gke, sites);
        agent.mostChanges = 2;
        agent.start();

        gke.advance(Duration.ofSeconds(10));
        assertThat(sites.subList(6, 8)).allMatch(site -> site.checkPath().equals("/new"));
        assertThat(writes).hasSize(4);

        agent.stop();
        agent.start();
        gke.advance(Duration.ofSeconds(10));
        assertThat(writes).as("a restart does not forget the changes under way").hasSize(4);

        minutes(7);
        assertThat(writes).hasSize(8);
    }

    @Test
    void aSecondProcessLeavesAChangeThatTheFirstHasClaimed() {
        Site site = drifted(BOTH);
        Agent second = new Agent(gke, new Hooks(), "second");
        agent.hooks.fault = call -> {
            if (call.endsWith(".patch")) {
                assertThat(row(second.repair(site).findings().get(0))).isEqualTo("Pending OtherWriter");
            }
            return null;
        };
        agent.repair(site);
        assertThat(writes).containsExactly("patch");
        assertThat(second.hooks.writes).isEmpty();
    }

    @Test
    void onlyFailingLeavesAWorkingBackend() {
        agent.onlyFailing = true;
        Site site = drifted(BOTH);
        expectNoWrite(site, "Skipped NotFailing");
        site.workload().nowAnswers(App.of("8080/new"));
        minutes(12);
        assertThat(site.checkPath()).isEqualTo("/new");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"{response: ok}", "{proxyHeader: PROXY_V1}"})
    void aTunedCheckIsLeft(String tuning) {
        Site site = drifted(BOTH.on(8080, "/old", Reply.OK.withBody("ok"))).editCheck("httpHealthCheck: " + tuning);
        agent.start();
        minutes(12);
        assertThat(writes).isEmpty();
        assertThat(agent.last(site).reason()).isEqualTo(Reason.CHECK_TUNED);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "path|@evil.example/x",
                "path|//evil.example/x",
                "path|http://evil.example/",
                "path|'/a\r\nX: y'",
                "path|/a b",
                "host|'a\r\nX: y'",
                "host|evil.example/x",
                "port|70000",
                "port|nowhere"
            })
    void anOverrideThatCouldNameAnotherAddressOrEndALineIsRefused(String name, String value) {
        Site site = web().annotate("probesync.dev/" + name, value)
                .probe("/ready", 8080)
                .answers(App.serving(8080, ask -> Reply.OK))
                .deploy();
        assertThat(expectNoWrite(site, "Blocked OverrideInvalid")).doesNotContain("\r", "\n");
    }

    @Test
    void anOverrideForOnePortBeatsTheOneForAll() {
        Site site = web().port(80, 8080)
                .port(81, 8081)
                .annotate("probesync.dev/path", "all")
                .annotate("probesync.dev/path.http", "/own")
                .answers("8080/own 8081/all")
                .deploy();
        heal(site);
        assertThat(agent.report().stream()
                        .map(f -> f.port() + " " + row(f) + " " + f.facts().current()))
                .containsExactly("80 InSync Matches /own", "81 InSync Matches /all");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "port=8080 path=/ping | /ping",
                "path=/ping | HTTPS :9000/ping",
                "port=9001 | :9001/ready",
                "host=a.example.com | HTTPS :9000/ready (Host a.example.com)"
            })
    void eachOverrideReplacesOneFieldOfTheProbe(String overrides, String desired) {
        Site site = web().probe("/ready", 9000).container(c -> c.https()).answers("8080/");
        Arrays.stream(overrides.split(" ", -1))
                .map(pair -> pair.split("=", 2))
                .forEach(pair -> site.annotate("probesync.dev/" + pair[0], pair[1]));
        assertThat(agent.report(site.deploy()).facts().desired()).hasToString(desired);
    }

    @Test
    void anIgnoredServiceIsNotEvenAsked() {
        expectNoWrite(
                web().annotate("probesync.dev/ignore", "true")
                        .podsLast()
                        .probe("/ready", 8080)
                        .answers("8080/ready")
                        .deploy(),
                "Skipped Ignored");
        assertThat(agent.hooks.asked).isZero();
    }

    @Test
    void timingsAreSyncedOnRequestAndTheIntervalGivesWay() {
        Site site = web().podsLast()
                .probe("/", 8080)
                .container(c -> c.timings(5, 8))
                .answers("8080/")
                .deploy();
        expectNoWrite(site, "InSync Matches");
        annotate(site, "probesync.dev/sync-timings", "true");
        minutes(3);
        assertThat(Checks.summary(site.check())).contains("interval=8 timeout=8 healthy=1 unhealthy=3");
    }

    @Test
    void anExistingHostStaysWhenTheProbeNamesNone() {
        Site site = drifted(BOTH).editCheck("httpHealthCheck: {host: shop.example.com}");
        heal(site);
        assertThat(Checks.summary(site.check())).contains("path=/new host=shop.example.com");
    }

    @Test
    void aBarePortSetByHandBehindInstanceGroupsIsTakenBack() {
        Site site = web().nodePort().probe("/ready", 8080).answers("8080/ready").deploy();
        int nodePort = port(site.check());
        site.editCheck("httpHealthCheck: {port: 9001}").awaitVisit(502);
        heal(site);
        assertThat(Json.num(Checks.block(site.check()), "port")).isEqualTo(nodePort);
    }
}
