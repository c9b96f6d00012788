package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.Finding;
import dev.probesync.model.Write;
import dev.probesync.sim.Gke;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A simulated cluster and an agent for each test, and the cases that many tests start from. */
abstract class World {
    static final String NAMING = "cloud.google.com/backend-config";
    static final String BETA_NAMING = "beta.cloud.google.com/backend-config";
    static final String GENERATED = "probesync-web-80";

    final Gke gke = Gke.inMemory();
    final Agent agent = new Agent(gke);
    final List<String> writes = agent.hooks.writes;

    Site web() {
        return gke.site("shop", "web");
    }

    /** Down: it serves 8080, where nothing answers 200, and is probed on 9000. */
    Site managementPort() {
        return web().probe("/health/ready", 9000).answers("8080/=>404 9000/health/ready");
    }

    /** Working on the serving port, and asked to follow its probe to 9000. */
    Site followingItsPort() {
        return web().annotate("probesync.dev/follow-port", "true")
                .probe("/ready", 9000)
                .answers("8080/ 9000/ready")
                .deploy();
    }

    /** Working, on a check that its probe has moved on from. */
    Site drifted(App app) {
        Site site = web().probe("/old", 8080).answers("8080/old").deploy();
        site.probe("/new", 8080).answers(app).rollOut().awaitRollout();
        return aged(site);
    }

    /** Deployed, with pods that have been ready for long enough to judge health by. */
    Site aged(Site site) {
        minutes(3);
        gke.resync();
        return site;
    }

    void minutes(long minutes) {
        gke.advance(Duration.ofMinutes(minutes));
    }

    /** Runs the daemon until the site answers 200 and every confirmation is over. */
    void heal(Site site) {
        agent.start();
        site.awaitVisit(200);
        minutes(3);
    }

    Finding expect(Site site, String row) {
        Finding finding = agent.report(site);
        assertThat(row(finding)).as(finding.diagnosis().message()).isEqualTo(row);
        return finding;
    }

    /** Also shows that the daemon writes nothing. */
    String expectNoWrite(Site site, String row) {
        agent.start();
        minutes(12);
        assertThat(writes).isEmpty();
        return expect(site, row).diagnosis().message();
    }

    static String row(Finding finding) {
        return Stream.concat(
                        Stream.of(finding.state().toString(), finding.reason().toString()),
                        finding.writes().stream().map(Write::kind))
                .collect(Collectors.joining(" "));
    }

    JsonNode config(String name) {
        return gke.store().get(Kind.BACKEND_CONFIG, "shop", name);
    }

    String annotation(Site site, String key) {
        return Json.text(gke.store().get(site.key()), "metadata", "annotations", key);
    }

    void annotate(Site site, String key, String value) {
        gke.store().annotate(site.key(), key, value);
    }

    void userConfig(String name, String spec) {
        gke.apply(
                "shop",
                "{apiVersion: cloud.google.com/v1, kind: BackendConfig, metadata: {name: %s}, spec: %s}"
                        .formatted(name, spec));
    }

    void networkPolicy(String ingress) {
        gke.apply(
                "shop",
                "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: strict}, spec: {podSelector: {}, ingress: %s}}"
                        .formatted(ingress));
    }

    static int port(JsonNode check) {
        return Json.num(Checks.block(check), "port");
    }
}
