package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.NAMESPACE;
import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.exits;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Container;
import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.pod.App;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** From a URL to the cause, through the jar and real sockets. */
class ExplainIT {
    @AutoClose
    private final LiveGke gke = cluster();

    private Site site(String name) {
        return gke.site(NAMESPACE, name).probe("/ready", 8080).answers("8080/ready");
    }

    private String explain(int code, String what) {
        return exits(code, gke.jar().run("explain", what)).stdout().replaceAll("\\s+", " ");
    }

    @Test
    void eachDeadBackendComesFirstWithItsCause() {
        Site fine = site("fine");
        Site crashing = site("crashing");
        Site typo = site("typo");
        Site zero = site("zero");
        Site local = site("local")
                .container(c -> c.execProbe("curl", "http://localhost:8080/ready"))
                .answers(App.SILENT);
        Site http1 = site("http1")
                .annotate("cloud.google.com/app-protocols", "{\"http\":\"HTTP2\"}")
                .container(Container::https)
                .answers(App.of("8080/ready").speaking(8080, App.Wire.TLS));
        Sites.deploy(gke, fine, crashing, typo, zero, local, http1);
        crashing.workload().nowAnswers(App.CRASHING);
        gke.store().patch(typo.key(), Json.yaml("spec: {selector: {app: tpyo}}").getFirst());
        zero.workload().scale(0);
        gke.await(
                "the pods to go",
                Duration.ofMinutes(30),
                () -> zero.workload().pods().isEmpty() && crashing.healthy() == 0);

        Jar.Result report = exits(1, gke.jar().run("report", "-o", "json"));

        assertThat(Reports.rows(report))
                .as(report.stdout())
                .containsExactly(
                        "crashing:80 Blocked PodsNotReady",
                        "http1:80 Blocked ProtocolMismatch",
                        "local:80 Blocked TargetPortClosed",
                        "typo:80 Blocked SelectorMismatch",
                        "zero:80 Skipped NoPods",
                        "fine:80 InSync Matches");
        assertThat(report.json().at("/backends/5/endpoints/healthy").asInt()).isEqualTo(fine.healthy());
        assertThat(explain(1, "ingress/crashing"))
                .contains("0/2", "CrashLoopBackOff")
                .doesNotContain("None is needed");
    }

    @Test
    void aUrlLeadsToEachPodAndToWhatWasChanged() {
        Site web = Sites.grafana(gke, "web");
        Sites.deploy(gke, web);
        gke.apply(
                NAMESPACE,
                "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: shop}, spec: {rules: [{host: shop.example, http: {paths: [{path: /cart, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}");
        gke.settle();
        Sites.installCrd(gke);
        assertThat(explain(1, "https://shop.example/cart/7"))
                .contains("Ingress shop/shop takes it", "unhealthy 302", "probesync repair");

        exits(0, gke.jar().run("repair"));

        assertThat(explain(0, "https://shop.example/cart/7"))
                .contains(
                        "healthy 200",
                        "probesync changed / → /login",
                        "no preStop hook",
                        "backend_service_name=\"" + web.backend().name())
                .contains(web.workload().pods().stream()
                        .map(pod -> Json.text(pod, "metadata", "name"))
                        .toList());
    }
}
