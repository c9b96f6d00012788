package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.compute.Firewalls;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Reply;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** Which firewall rules and NetworkPolicies stand between Google's probers and a backend. */
class FirewallsTest extends World {
    private static final String DENY = "allowed: null, denied: [{IPProtocol: all}], sourceRanges: [0.0.0.0/0]";

    /** A rule that admits the probers to the nodes, but for these fields. */
    private void rule(String name, String fields) {
        String project = gke.compute().networkProject();
        ObjectNode base = Firewalls.rule(project, "", Firewalls.PROBER_RANGES, List.of());
        gke.compute()
                .put(
                        Compute.Author.PERSON,
                        new Ref(project, Ref.GLOBAL, Ref.FIREWALLS, name),
                        Json.merged(base, Json.yaml("{" + fields + "}").get(0)));
    }

    private Site sound() {
        return web().probe("/ready", 8080).answers("8080/ready 8080/");
    }

    @Test
    void theDenyRuleOfALoadBalancerServiceKeepsNoCheckFromMoving() {
        rule("k8s2-lb-deny", DENY + ", destinationRanges: [203.0.113.7]");
        Site site = aged(followingItsPort());

        heal(site);

        assertThat(port(site.check())).isEqualTo(9000);
        assertThat(site.healthy()).isEqualTo(2);
    }

    @Test
    void theAllowRuleOfALoadBalancerServiceOpensNoPortOfAPod() {
        gke.compute().useSharedVpc();
        gke.admitProbers("serving", "8080");
        rule("k8s2-lb", "sourceRanges: [0.0.0.0/0], destinationRanges: [203.0.113.7]");
        Site site = aged(followingItsPort());

        assertThat(expectNoWrite(site, "Blocked FirewallClosed")).contains("port 9000", "Firewall policies");
        assertThat(site.healthy()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDenyRuleCountsWhereItsDestinationIsTheEndpoint(boolean neg) {
        rule("nodes", DENY + ", destinationRanges: [127.128.0.0/24]");
        Site site = (neg ? sound() : sound().nodePort()).deploy();
        minutes(15);

        assertThat(site.visit()).isEqualTo(neg ? 200 : 502);
        expect(aged(site), neg ? "InSync Matches" : "Blocked FirewallClosed");
    }

    @Test
    void behindAGatewayADenyOnTheNodeTagIsNamed() {
        rule("gkegw1-0000-l7-other-global", "network: global/networks/other, targetTags: null, priority: 1");
        rule("lockdown", DENY + ", priority: 900");
        Site site = web().gateway().probe("/", 8080).answers("8080/").deploy();

        assertThat(expectNoWrite(site, "Blocked FirewallClosed")).contains("rule lockdown denies");
        assertThat(site.visit()).isEqualTo(503);
    }

    @Test
    void behindAGatewayTheDenyRulesOfOtherNetworksAndClustersDoNotCount() {
        rule("gkegw1-0000-l7-other-global", "network: global/networks/other, targetTags: null");
        rule("gke-demo-1a2b3c4d-all", "sourceRanges: [127.0.0.0/8]");
        rule("other-network", DENY + ", network: global/networks/other, targetTags: null, priority: 1");
        rule("other-cluster", DENY + ", targetTags: [gke-other-node], priority: 1");
        Site site = aged(web().gateway()
                .annotate("probesync.dev/follow-port", "true")
                .probe("/ready", 9000)
                .answers("8080/ 9000/ready")
                .deploy());

        heal(site);

        assertThat(port(site.check())).isEqualTo(9000);
        assertThat(site.healthy()).isEqualTo(2);
    }

    @Test
    void onASharedVpcTheRuleOfAnotherNetworksGatewayOpensNothing() {
        gke.compute().useSharedVpc();
        rule("gkegw1-0000-l7-other-global", "network: global/networks/other, targetTags: null");
        Site site = web().gateway().probe("/", 8080).answers("8080/").deploy();

        assertThat(expectNoWrite(site, "Blocked FirewallClosed")).contains("host project");
        assertThat(site.visit()).isEqualTo(503);
    }

    @ParameterizedTest
    @CsvSource({"Cluster, Blocked CheckFailing", "Local, Blocked NetworkPolicyBlocks"})
    void behindInstanceGroupsANetworkPolicyIsBlamedOnlyIfThePodSeesTheProbers(String trafficPolicy, String row) {
        networkPolicy("[{from: [{ipBlock: {cidr: 127.0.0.0/8}}]}]");
        Site site = sound().nodePort()
                .service("spec: {externalTrafficPolicy: " + trafficPolicy + "}")
                .answers(App.of("8080/ready").toGoogle(App.of("8080/ready=>403")))
                .deploy();
        minutes(15);

        expect(aged(site), row);
    }

    @Test
    void behindInstanceGroupsAPathThatRefusesANodeAsHostIsNotWritten() {
        App app = App.serving(
                8080,
                ask -> ask.path().equals("/new") && ask.host().startsWith("127.128.0.") ? Reply.status(400) : Reply.OK);
        Site site = web().nodePort().probe("/old", 8080).answers(app).deploy();
        site.probe("/new", 8080).rollOut().awaitRollout();
        minutes(15);

        assertThat(expectNoWrite(aged(site), "Skipped ProbeRejected")).contains("answer 400");
        assertThat(site.visit()).isEqualTo(200);

        site.editCheck("httpHealthCheck: {requestPath: /new}");
        agent.stop();
        minutes(15);
        assertThat(site.visit()).isEqualTo(502);
    }
}
