package dev.probesync.sim;

import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A Deployment, StatefulSet or DaemonSet. Setters change a draft, which {@link #rollOut} writes. No method waits for
 * pods: the test lets time pass.
 */
public final class Workload {
    private final Gke gke;
    private final String namespace;
    private final String name;
    private final ObjectNode labels;
    private final List<Container> containers = new ArrayList<>();
    private Kind kind = Kind.DEPLOYMENT;
    private ObjectNode settings = obj("replicas", 2);

    Workload(Gke gke, String namespace, String name, String site) {
        this.gke = gke;
        this.namespace = namespace;
        this.name = name;
        this.labels = obj("app", site, "workload", name);
        containers.add(Container.named("app").declares(8080));
    }

    /** The first container, {@code app}, which declares 8080 and has no probe until told otherwise. */
    public Container container() {
        return containers.get(0);
    }

    public Workload sidecar(Container container) {
        containers.add(container);
        return this;
    }

    public Workload probe(String path, Object port) {
        container().probe(path, port);
        return this;
    }

    /** What the next revision's pods run, on behalf of all their containers. */
    public Workload answers(App app) {
        container().json().put("image", gke.image(app));
        return this;
    }

    public Workload answers(String answers) {
        return answers(App.of(answers));
    }

    /** Changes what the pods of the latest revision answer, at once and without a rollout. */
    public Workload nowAnswers(App app) {
        gke.kubelet().image(image(), app);
        gke.settle();
        return this;
    }

    public String image() {
        return text(container().json(), "image");
    }

    public Workload replicas(int count) {
        settings.put("replicas", count);
        return this;
    }

    /** Numbers, or percentages such as {@code "25%"}. */
    public Workload rolling(Object maxSurge, Object maxUnavailable) {
        settings.set(
                "strategy",
                obj(
                        "type",
                        "RollingUpdate",
                        "rollingUpdate",
                        obj("maxSurge", maxSurge, "maxUnavailable", maxUnavailable)));
        return this;
    }

    public Workload recreate() {
        settings.set("strategy", obj("type", "Recreate"));
        return this;
    }

    public Workload statefulSet() {
        kind = Kind.STATEFUL_SET;
        settings.put("serviceName", name);
        return this;
    }

    public Workload partition(int ordinal) {
        settings.set("updateStrategy", obj("type", "RollingUpdate", "rollingUpdate", obj("partition", ordinal)));
        return this;
    }

    public Workload daemonSet() {
        kind = Kind.DAEMON_SET;
        settings = obj();
        return this;
    }

    public Workload rollOut() {
        ObjectNode pod = obj();
        for (Container container : containers) {
            pod.withArrayProperty(container.json().has("restartPolicy") ? "initContainers" : "containers")
                    .add(container.json());
        }
        ObjectNode template = obj("metadata", obj("labels", labels), "spec", pod);
        ObjectNode spec = Json.merged(settings, obj("selector", obj("matchLabels", labels), "template", template));
        gke.put(namespace, kind.object(namespace, name).set("spec", spec));
        return this;
    }

    /** Goes back to the previous revision, and makes that the draft. */
    public Workload undo() {
        JsonNode pod = gke.workloads().previousTemplate(key()).get("spec");
        containers.clear();
        Stream.of("containers", "initContainers")
                .flatMap(list -> Json.items(pod, list).stream())
                .map(Container::of)
                .forEach(containers::add);
        return rollOut();
    }

    public Workload pause() {
        return set("paused", true);
    }

    public Workload resume() {
        return set("paused", false);
    }

    public Workload scale(int replicas) {
        return set("replicas", replicas);
    }

    public boolean rolledOut() {
        return gke.workloads().rolledOut(key());
    }

    /** Lets up to a day of simulated time pass, and returns how much the rollout took. */
    public Duration awaitRollout() {
        return gke.await("the rollout of " + key(), Duration.ofDays(1), this::rolledOut);
    }

    public List<ObjectNode> pods() {
        return gke.workloads().pods(key());
    }

    /** Makes the pods look as if they had been ready for this much longer. */
    public Workload backdate(Duration age) {
        pods().forEach(pod -> gke.kubelet().backdate(Key.of(pod), age));
        return this;
    }

    public void delete() {
        gke.store().delete(key());
    }

    public Key key() {
        return new Key(kind, namespace, name);
    }

    private Workload set(String field, Object value) {
        settings.set(field, Json.tree(value));
        gke.store().patch(key(), obj("spec", obj(field, value)));
        return this;
    }
}
