package dev.probesync.ship;

import static dev.probesync.sim.base.Json.obj;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Gke;
import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.apiserver.ApiServer;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.ingress.Names;
import dev.probesync.sim.kube.Services;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Each use and mode runs with the chart's RBAC and the Terraform module's role. It must need no more, and use all. */
class PermissionsIT {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final LiveGke gke = Gke.live();

    enum Layout {
        /** The chart's defaults: the project and the cluster id are looked up. */
        DISCOVERED,
        CLUSTER,
        ROLES,
        SHARED_VPC
    }

    @AfterEach
    void close() {
        gke.close();
    }

    @ParameterizedTest(name = "{0}, dry run {1}, mode {2}, {3}")
    @CsvSource({
        "daemon, false, auto,          DISCOVERED",
        "daemon, false, backendconfig, ROLES",
        "daemon, false, compute,       SHARED_VPC",
        "daemon, true,  auto,          ROLES",
        "daemon, true,  backendconfig, CLUSTER",
        "daemon, true,  compute,       DISCOVERED",
        "repair, false, auto,          ROLES",
        "repair, false, backendconfig, SHARED_VPC",
        "repair, false, compute,       DISCOVERED",
        "report, false, auto,          DISCOVERED",
        "report, false, backendconfig, CLUSTER",
        "report, false, compute,       ROLES"
    })
    void grantsAreExactlyWhatIsUsed(String use, boolean dryRun, String mode, Layout layout) {
        gke.apiServer().assumeReal();
        Terraform.Setup setup = Terraform.evaluate(variables(use, dryRun, mode, layout));
        if (layout == Layout.SHARED_VPC) {
            gke.compute().useSharedVpc();
            gke.admitProbers("probers");
        }
        gke.computeApi().allowOnly(Ref.PROJECT, setup.project());
        gke.computeApi().allowOnly(Ref.HOST_PROJECT, setup.host());
        Shop shop = new Shop(gke);
        ObjectNode values = Json.merged(setup.values(), Release.emulated(gke));
        Release release =
                new Release(gke, (layout == Layout.DISCOVERED ? values.put("project", "") : values).toString());
        shop.staleStatus();
        List<Grant> grants = Grant.in(release.objects());
        boolean writes = !dryRun && !use.equals("report");

        Jar.Running run = release.start();
        Jar.Result result = use.equals("daemon") ? untilAllIsUsed(run, grants, setup) : run.await();

        String output = result.stdout() + result.stderr();
        assertThat(denied()).as("Missing. %s", output).isEmpty();
        // The commands end with 1 because one backend stays down whatever is written.
        assertThat(result.exitCode()).as(output).isEqualTo(use.equals("daemon") ? 0 : 1);
        assertThat(unused(grants, setup)).as("Never used. %s", output).isEmpty();
        assertThat(gke.audit()).allMatch(request -> request.user().equals("system:serviceaccount:probesync:probesync"));
        if (layout == Layout.ROLES) {
            assertThat(grants).noneMatch(grant -> grant.namespace().isEmpty());
        }
        assertThat(gke.compute().writes(Compute.Author.AGENT).isEmpty())
                .isEqualTo(!writes || mode.equals("backendconfig"));
        boolean objects = writes && !mode.equals("compute");
        awaitHealthyBackends(shop.web, objects ? 3 : writes ? 2 : 0);
        awaitHealthyBackends(shop.admin, objects ? 1 : 0);
    }

    @ParameterizedTest(name = "{0}, {1}")
    @CsvSource({"daemon, ROLES", "repair, CLUSTER"})
    void aSurgeNeedsNoMoreThanTheChartGrants(String use, Layout layout) {
        gke.apiServer().assumeReal();
        gke.network().probeDirectly();
        Terraform.Setup setup = Terraform.evaluate(variables(use, false, "auto", layout));
        gke.computeApi().allowOnly(Ref.PROJECT, setup.project());
        Site web = gke.site(Shop.NAMESPACE, "web")
                .replicas(3)
                .workload(workload -> workload.rolling(1, 0))
                .container(container -> container.probe("/old", 8080).timings(1, 1))
                .answers("8080/old")
                .deploy();
        Release release = new Release(
                gke,
                Json.merged(setup.values(), Release.emulated(gke))
                        .put("surge", true)
                        .set("extraArgs", Json.tree(List.of("--prober-delay=3s")))
                        .toString());
        // Slow enough that no readiness gate gives up, which would end the rollout without a surge.
        gke.timeScale(2).kubelet().startupTakes(Duration.ofSeconds(1));
        web.takeFewestHealthy();
        web.probe("/new", 8080).answers("8080/new").rollOut();
        gke.await(
                "the rollout to stall",
                Duration.ofMinutes(1),
                () -> web.workload().pods().stream()
                                .filter(pod -> Services.holds(pod, "ContainersReady"))
                                .count()
                        == 4);

        Jar.Running run = release.start();
        Machine.await(
                "the rollout to end and maxSurge to go back",
                PATIENCE,
                () -> !run.alive()
                        || !denied().isEmpty()
                        || (web.workload().rolledOut() && maxSurge(web).equals("1")));
        Jar.Result result = use.equals("daemon") ? run.terminate() : run.await();

        String output = result.stdout() + result.stderr();
        assertThat(denied()).as("Missing. %s", output).isEmpty();
        assertThat(result.exitCode()).as(output).isZero();
        assertThat(gke.audit())
                .as(output)
                .filteredOn(request -> request.writes() && request.resource().equals("deployments"))
                .hasSize(2)
                .allMatch(request -> request.user().equals("system:serviceaccount:probesync:probesync"));
        assertThat(web.checkPath()).as(output).isEqualTo("/new");
        web.workload().awaitRollout();
        assertThat(maxSurge(web)).as(output).isEqualTo("1");
        assertThat(web.takeFewestHealthy()).as(output).isEqualTo(3);
    }

    private String maxSurge(Site site) {
        return Json.text(gke.store().get(site.workload().key()), "spec", "strategy", "rollingUpdate", "maxSurge");
    }

    private void awaitHealthyBackends(Site site, int count) {
        gke.await(
                count + " healthy backends of " + site.key(),
                Duration.ofHours(1),
                () -> site.backends(80).stream()
                                .filter(backend -> gke.health().healthy(backend) > 0)
                                .count()
                        == count);
    }

    private static ObjectNode variables(String use, boolean dryRun, String mode, Layout layout) {
        ObjectNode variables = obj("project", Ref.PROJECT, "image_repository", "example.com/probesync")
                .put("use", use)
                .put("dry_run", dryRun)
                .put("mode", mode);
        return switch (layout) {
            case DISCOVERED -> variables;
            case CLUSTER -> variables.put("cluster_id", Names.CLUSTER_UID);
            case ROLES ->
                variables.put("cluster_id", Names.CLUSTER_UID).set("namespaces", Json.tree(List.of(Shop.NAMESPACE)));
            case SHARED_VPC -> variables.put("network_project", Ref.HOST_PROJECT);
        };
    }

    private Jar.Result untilAllIsUsed(Jar.Running daemon, List<Grant> grants, Terraform.Setup setup) {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (daemon.alive()
                && Instant.now().isBefore(deadline)
                && denied().isEmpty()
                && !(unused(grants, setup).isEmpty() && everyServiceIsSettled())) {
            Machine.sleep(Duration.ofSeconds(1));
        }
        return daemon.terminate();
    }

    /** A daemon that is stopped early might not have reached the request that it would be denied. */
    private boolean everyServiceIsSettled() {
        return Stream.of("web", "admin", "configured", "unreachable", "rolling", "handover")
                .map(service -> Json.items(gke.store().get(Shop.status(service)), "status", "ports"))
                .allMatch(ports -> !ports.isEmpty()
                        && ports.stream()
                                .noneMatch(port -> Json.text(port, "state").equals("Pending")));
    }

    private List<Object> denied() {
        return Stream.<Object>concat(
                        gke.audit().stream().filter(request -> request.code() == 403),
                        gke.computeApi().calls().stream().filter(call -> call.status() == 403))
                .toList();
    }

    private List<Object> unused(List<Grant> grants, Terraform.Setup setup) {
        List<ApiServer.Request> requests = gke.audit();
        return Stream.<Object>concat(
                        grants.stream().filter(grant -> requests.stream().noneMatch(grant::usedBy)),
                        Stream.concat(unused(Ref.PROJECT, setup.project()), unused(Ref.HOST_PROJECT, setup.host())))
                .toList();
    }

    private Stream<String> unused(String project, Set<String> granted) {
        Set<String> used = gke.computeApi().calls().stream()
                .filter(call -> (call.resource() + "/").startsWith("projects/" + project + "/"))
                .map(call -> call.permission())
                .collect(toSet());
        return granted.stream().filter(permission -> !used.contains(permission)).map(p -> p + " in " + project);
    }
}
