package dev.probesync.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.probesync.sim.Gke;
import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.apiserver.ApiServer;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.compute.Compute;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Breaks applications in a simulated GKE and lets the packaged product mend them. Throws if it does not. */
public final class Demo {
    private static final int REPLICAS = 8;

    /** The product's clock is real, so its reactions count this many times over in the last act. */
    private static final int TIME_SCALE = 5;

    private final LiveGke gke;
    private final Jar jar;
    private final PrintStream out;
    private final Site grafana;
    private final List<Site> sites;

    private Demo(LiveGke gke, PrintStream out) {
        this.gke = gke;
        this.out = out;
        jar = gke.jar();
        grafana = gke.site("monitoring", "grafana")
                .port(80, 3000)
                .container(container -> container.declares())
                .probe("/login", 3000)
                .answers("3000/=>302 3000/login");
        sites = List.of(
                grafana,
                gke.site("shop", "orders").probe("/actuator/health", 9001).answers("8080/=>404 9001/actuator/health"),
                gke.site("shop", "cart").podsLast().probe("/ready", 8080).answers("8080/ready"),
                gke.site("shop", "web").probe("/healthz", 8080).answers("8080/healthz"));
    }

    public static void main(String[] args) {
        try {
            play(new PrintStream(System.out, true, UTF_8));
        } catch (AssertionError | RuntimeException e) {
            e.printStackTrace();
            System.exit(1);
        }
        // The mock server's threads would keep the JVM alive.
        System.exit(0);
    }

    static void play(PrintStream out) {
        out.println("probesync, the real jar, against a simulated GKE on this machine. No cloud account is used.");
        try (LiveGke gke = Gke.live(ApiServer.startMock())) {
            gke.apiServer().crds().install(Path.of("deploy/helm/probesync/crds/healthchecksyncs.yaml"));
            Demo demo = new Demo(gke, out);
            demo.outage();
            demo.repair();
            demo.daemon();
            demo.renamedProbe();
        }
    }

    private void outage() {
        step("1. Four applications are deployed. Every readiness probe passes, yet three are down.");
        Site.deployAll(gke, sites);
        // By default a change takes 30 s to confirm, and the product's clock, unlike the simulation's, is real.
        sites.forEach(site -> site.editCheck("{checkIntervalSec: 2, timeoutSec: 2}"));
        visits(502, 502, 502, 200);

        step("2. Why?");
        run(1, "report");
        run(1, "explain", "monitoring/grafana");
        expect(gke.compute().writes(Compute.Author.AGENT).isEmpty(), "report and explain write nothing");
    }

    private void repair() {
        step("3. Repair them.");
        run(0, "repair", "--timeout", "90s");
        visits(200, 200, 200, 200);
    }

    private void daemon() {
        step("4. Start the daemon, and release a Grafana whose probe has moved to /api/health.");
        out.println("$ probesync run");
        Jar.Running daemon = jar.start("run", "--http-port", "0").awaitOutput("is running");
        grafana.takeFewestHealthy();
        grafana.answers("3000/=>302 3000/login 3000/api/health")
                .probe("/api/health", 3000)
                .rollOut();
        Machine.await(
                "the daemon to follow the probe",
                Duration.ofSeconds(60),
                () -> grafana.checkPath().equals("/api/health"));
        grafana.workload().awaitRollout();
        Jar.Result stopped = daemon.terminate();
        out.println(stopped.stderr());
        expect(stopped.exitCode() == 0, "the daemon stops cleanly");
        expect(grafana.takeFewestHealthy() > 0, "Grafana stays up through the release");
        visits(200, 200, 200, 200);
        out.println("The health check followed the probe, and Grafana never went down.");
    }

    private void renamedProbe() {
        step("5. Rename the probe of shop/checkout from /healthz to /ready. No path passes on both revisions.");
        out.println("Serving endpoints until the rollout ends; a dot is none. Each line has its own simulated time.\n");
        try (Gke alone = Gke.inMemory()) {
            Site site = checkout(alone);
            Capacity without = Capacity.during(() -> rename(site), alone, site, 1, Duration.ofHours(3));
            show("Without probesync:", without, site);
            expect(site.visit() == 502, "without probesync, the release ends in an outage");
        }

        Site site = checkout(gke);
        gke.timeScale(TIME_SCALE);
        Jar.Running daemon = jar.start("run", "--surge", "--http-port", "0").awaitOutput("is running");
        Capacity with = Capacity.during(() -> rename(site), gke, site, TIME_SCALE, Duration.ofMinutes(9));
        Machine.await(
                "maxSurge to go back",
                Duration.ofSeconds(60),
                () -> maxSurge(site).equals("25%"));
        Jar.Result stopped = daemon.terminate();
        show("With probesync run --surge:", with, site);
        out.println("$ probesync run --surge");
        out.println(stopped.stderr());
        expect(stopped.exitCode() == 0, "the daemon stops cleanly");
        expect(with.fewest() == REPLICAS && site.visit() == 200, "with probesync, the release loses no endpoint");
        out.println("The check moved to a whole new set of pods, and maxSurge is " + maxSurge(site) + " again.");
    }

    private static Site checkout(Gke cluster) {
        return cluster.site("shop", "checkout")
                .replicas(REPLICAS)
                .workload(workload -> workload.rolling("25%", 0))
                .probe("/healthz", 8080)
                .answers("8080/healthz")
                .deploy();
    }

    private static void rename(Site site) {
        site.probe("/ready", 8080).answers("8080/ready").rollOut();
    }

    private String maxSurge(Site site) {
        return Json.text(gke.store().get(site.workload().key()), "spec", "strategy", "rollingUpdate", "maxSurge");
    }

    private void show(String title, Capacity capacity, Site site) {
        out.println(title + "\n" + capacity.chart());
        out.printf("  It then answers %d   health check: %s%n%n", site.visit(), site.checkPath());
    }

    private void step(String title) {
        out.println("\n== " + title + "\n");
    }

    private void run(int exitCode, String... arguments) {
        out.println("$ probesync " + String.join(" ", arguments));
        Jar.Result result = jar.run(arguments);
        out.println(result.stderr() + result.stdout());
        expect(result.exitCode() == exitCode, arguments[0] + " exits with " + exitCode + ", not " + result.exitCode());
    }

    private void visits(int... expected) {
        for (int i = 0; i < expected.length; i++) {
            Site site = sites.get(i);
            String name = site.key().namespace() + "/" + site.key().name();
            int status = site.visit();
            out.printf("  %-20s answers %d   health check: %s%n", name, status, site.checkPath());
            expect(status == expected[i], name + " answers " + expected[i]);
        }
    }

    private static void expect(boolean happened, String story) {
        if (!happened) {
            throw new AssertionError("THE DEMO FAILED. Expected: " + story);
        }
    }
}
