package dev.probesync.ship;

import static dev.probesync.sim.base.Json.obj;

import dev.probesync.sim.Gke;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.kube.Services;
import dev.probesync.sim.pod.App;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * One namespace with a reason for every request that probesync can make. Whatever needs a write is down, because a
 * change to a working backend is watched for half a minute.
 */
final class Shop {
    static final String NAMESPACE = "shop";

    /** GKE ignored its probe: behind a global and a regional Ingress, and a Gateway. */
    final Site web;
    /** Probed on a management port, which takes a BackendConfig and an annotation. */
    final Site admin;

    private final Gke gke;

    Shop(Gke gke) {
        this.gke = gke;
        web = ignoredProbe("web").ingress("gce").ingress("gce-internal").gateway();
        admin = site("admin").probe("/health", 9090).answers("8080/app 9090/health");
        Site configured = ignoredProbe("configured").backendConfig("own", "timeoutSec: 40");
        // Down although its check is right, which sends probesync to the firewall rules.
        Site unreachable = site("unreachable")
                .probe("/ready", 8080)
                .answers(App.of("8080/ready").toGoogle(App.SILENT))
                .ingress("gce")
                .ingress("gce-internal");
        Site rolling = site("rolling").probe("/", 8080).answers("8080/");
        Site handover = site("handover").probe("/", 8080).answers("8080/").gateway();
        // With no pods and no workload of its name, only a list of the workloads shows why.
        Site empty = site("empty").probe("/", 8080).answers("8080/");
        List<Site> sites = List.of(web, admin, configured, unreachable, rolling, handover, empty);
        Site.deployAll(gke, sites);
        sites.forEach(site -> site.workload().backdate(Duration.ofHours(1)));
        gke.store().patch(empty.key(), obj("spec", obj("selector", obj("app", "nothing"))));
        rollouts(rolling);
        leftovers();
    }

    private Site site(String name) {
        return gke.site(NAMESPACE, name).replicas(1);
    }

    private Site ignoredProbe(String name) {
        return site(name).probe("/ready", 8080).answers("8080/ready").container(container -> container.declares());
    }

    /** Two revisions of each kind of workload. The pods are placed one by one, as the sim would finish a rollout. */
    private void rollouts(Site site) {
        ObjectNode model = site.workload().pods().get(0);
        for (String revision : List.of("a", "b")) {
            pod(model, revision, "ReplicaSet", "deployment-" + revision, "pod-template-hash");
            pod(model, revision, "ReplicaSet", "argo-" + revision, "rollouts-pod-template-hash");
            pod(model, revision, "StatefulSet", "stateful", "controller-revision-hash");
            pod(model, revision, "DaemonSet", "daemons", "controller-revision-hash");
        }
        gke.await(
                "the pods of both revisions",
                Duration.ofHours(2),
                () -> gke.store().list(Kind.POD, NAMESPACE).stream()
                        .allMatch(pod -> Services.holds(pod, "ContainersReady")));
    }

    private void pod(ObjectNode model, String revision, String ownerKind, String owner, String revisionLabel) {
        ObjectNode spec = (ObjectNode) model.get("spec").deepCopy();
        if (revision.equals("a")) {
            ((ObjectNode) spec.at("/containers/0")).remove("readinessProbe");
        }
        ObjectNode reference =
                obj("apiVersion", "apps/v1", "kind", ownerKind, "name", owner, "uid", owner, "controller", true);
        ObjectNode metadata =
                obj("labels", obj("app", "rolling", revisionLabel, revision), "ownerReferences", List.of(reference));
        gke.put(
                NAMESPACE,
                Json.merged(
                        Kind.POD.object(NAMESPACE, owner + "-" + revision), obj("metadata", metadata, "spec", spec)));
    }

    /** What an earlier run generated and this one must withdraw: its Service is gone, or its user has taken over. */
    private void leftovers() {
        String policy = """
                apiVersion: networking.gke.io/v1
                kind: HealthCheckPolicy
                metadata: %s
                spec:
                  targetRef: {group: "", kind: Service, name: handover}
                  default: {config: {type: HTTP, httpHealthCheck: {portSpecification: USE_SERVING_PORT, requestPath: /}}}
                """;
        gke.apply(
                NAMESPACE,
                policy.formatted("{name: probesync-handover, labels: {app.kubernetes.io/managed-by: probesync}}"));
        gke.apply(NAMESPACE, policy.formatted("{name: mine}"));
        gke.apply(NAMESPACE, """
                apiVersion: cloud.google.com/v1
                kind: BackendConfig
                metadata:
                  name: probesync-gone-80
                  labels: {app.kubernetes.io/managed-by: probesync}
                  annotations: {probesync.dev/stamp: "2020-01-01T00:00:00Z"}
                spec: {healthCheck: {port: 9090, requestPath: /health}}
                """);
    }

    /** The status of a Service that is no backend any more. Needs the chart's CRD. */
    void staleStatus() {
        gke.put(NAMESPACE, status("retired").kind().object(NAMESPACE, "retired"));
    }

    static Key status(String service) {
        return new Key(Kind.of("probesync.dev/v1alpha1", "HealthCheckSync"), NAMESPACE, service);
    }
}
