package dev.probesync.sim;

import static dev.probesync.sim.base.Json.nameOf;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.health.Target;
import dev.probesync.sim.ingress.Negs;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Performs the steps of a recorded run, which are written in prose, against the simulation. */
final class Replay {
    private static final String ANNOTATION = "cloud.google.com/backend-config";

    private final Gke gke;
    private final Recorded run;
    private final String namespace;
    private final Map<Pattern, Consumer<Matcher>> actions = new LinkedHashMap<>();
    private Ref check;

    Replay(Gke gke, Recorded run) {
        this.gke = gke;
        this.run = run;
        this.namespace = run.namespace();
        backendConfigSteps();
        computeSteps();
        on("Create pods with", step -> run.loadObjects(gke, objects(Kind.POD)));
        on("Create the Service and the Ingress with no pods", step -> create(false));
        on("Create(\\.| with)", step -> create(true));
        on("Change nothing", step -> {});
        on("Change the probe to", step -> rollPods());
    }

    void perform(String step) {
        for (Map.Entry<Pattern, Consumer<Matcher>> action : actions.entrySet()) {
            Matcher matcher = action.getKey().matcher(step);
            if (matcher.lookingAt()) {
                action.getValue().accept(matcher);
                return;
            }
        }
        throw new AssertionError("No action is known for: " + step);
    }

    private void backendConfigSteps() {
        on("(?:Attach a BackendConfig with (?:only )?|Add )healthCheck (\\{.*})", step -> attach("web", step.group(1)));
        on("Set the annotation on `web` to `(.*)`", step -> annotate("web", step.group(1)));
        on("Point the annotation on `(\\w+)` at `absent`", step -> annotate(step.group(1), "{\"default\":\"absent\"}"));
        on("Annotate `web` with a BackendConfig that does not", step -> annotate("web", "{\"default\":\"web\"}"));
        on("Create that BackendConfig", step -> putConfig("web", "{requestPath: /ready}"));
        on("Remove the Service annotation", step -> annotate("web", null));
        on("Delete the BackendConfig `web`", step -> gke.store().delete(config("web")));
        on("Set only healthCheck.checkIntervalSec 2", step -> putConfig("web", "{checkIntervalSec: 2}"));
        on("Set healthCheck.type TCP", step -> editConfig("web", obj("type", "TCP")));
        on(
                "Change to requestPath /two, port 9002",
                step -> editConfig("web", obj("requestPath", "/two", "port", 9002)));
        on("Change only the BackendConfig, to port 9002", step -> editConfig("web", obj("port", 9002)));
        on("Just after a periodic resync", step -> {
            gke.ingress().resyncEvery(Duration.ofSeconds(20));
            editConfig("web", obj("port", 9002));
        });
        on("Remove (only )?`port`", step -> editConfig("web", obj("port", null)));
        on("Set port 9001 again", step -> editConfig("web", obj("port", 9001)));
        on("Remove the healthCheck block", step -> editConfig("web", null));
        on("Replace requestPath in the BackendConfig", step -> putConfig("web", "{healthyThreshold: 1}"));
        on("Change the BackendConfig of `other`", step -> {
            editConfig("other", obj("requestPath", "/other-changed"));
            gke.store()
                    .patch(
                            new Key(Kind.INGRESS, namespace, "web"),
                            obj("spec", objects(Kind.INGRESS).get(0).get("spec")));
        });
    }

    private void computeSteps() {
        ObjectNode described = obj("description", "edited by hand");
        ObjectNode path = obj("requestPath", "/edited");
        ObjectNode host = obj("host", "edited.example.com");
        on(
                "Set requestPath, host, response",
                step -> editCheck(
                        Json.merged(
                                described,
                                obj(
                                        "checkIntervalSec",
                                        21,
                                        "timeoutSec",
                                        11,
                                        "healthyThreshold",
                                        3,
                                        "unhealthyThreshold",
                                        4,
                                        "logConfig",
                                        obj("enable", true))),
                        Json.merged(path, host).put("response", "ok")));
        on(
                "Set port 9001, USE_FIXED_PORT",
                step -> editCheck(described, obj("port", 9001, "portSpecification", "USE_FIXED_PORT")));
        on("Set port 9001 with no portSpecification", step -> editCheck(described, obj("port", 9001)));
        on("Set host, interval and", step -> editCheck(described.deepCopy().put("checkIntervalSec", 21), host));
        on("Set requestPath and description", step -> editCheck(described, path));
        on("Set requestPath(\\.| /edited)", step -> editCheck(obj(), path));
        on("Set type (\\w+)", step -> {
            ObjectNode block = Json.merged(null, Checks.block(gke.compute().get(check())));
            JsonNode moved = step.group(1).equals("TCP") ? block.retain("port", "portSpecification") : block;
            patch(
                    check(),
                    Json.merged(described, obj("type", step.group(1), Checks.blockName(step.group(1)), moved))
                            .putNull("httpHealthCheck"));
        });
        on("Set iap", step -> {
            ObjectNode features = (ObjectNode) Json.parse(run.read("compute-before.json"))
                    .get(Ref.BACKENDS)
                    .get(0);
            patch(check().sibling(Ref.BACKENDS), features.without(List.of("backends", "fingerprint")));
        });
        on("Point the backend service at", step -> useCustomCheck());
        on("Roll the pods to probe", step -> {
            rollPods();
            useCustomCheck();
            gke.compute().delete(Compute.Author.PERSON, check());
        });
    }

    /** The recording holds the last state, which this winds back to the first. */
    private void create(boolean withPods) {
        List<ObjectNode> objects = new ArrayList<>(withPods ? objects(Kind.POD) : List.of());
        if (Set.of("probe-changed-after-creation", "health-check-replaced-or-deleted")
                .contains(run.name())) {
            for (ObjectNode pod : objects) {
                ObjectNode probe = (ObjectNode) pod.at("/spec/containers/0/readinessProbe");
                probe.put("periodSeconds", 7)
                        .put("timeoutSeconds", 3)
                        .withObjectProperty("httpGet")
                        .put("path", "/login");
            }
        }
        Map<String, String> configs = firstConfigs();
        configs.forEach(this::putConfig);
        for (ObjectNode service : objects(Kind.SERVICE)) {
            String value = configs.containsKey(nameOf(service))
                    ? obj("default", nameOf(service)).toString()
                    : null;
            objects.add(Json.merged(
                    service, obj("metadata", obj("annotations", obj(ANNOTATION, value, Negs.STATUS, null)))));
        }
        for (ObjectNode ingress : objects(Kind.INGRESS)) {
            if (ingress.at("/spec/rules/0/http/paths") instanceof ArrayNode paths) {
                paths.removeIf(path -> text(path, "path").equals("/new"));
            }
            objects.add(ingress);
        }
        run.loadObjects(gke, objects);
    }

    private Map<String, String> firstConfigs() {
        if (run.read("steps.md").contains("each with its own BackendConfig")) {
            return Collections.unmodifiableMap(
                    new TreeMap<>(Map.of("web", "{requestPath: /web}", "other", "{requestPath: /other}")));
        }
        if (run.name().startsWith("direct-edit-with-backend-config")) {
            return Map.of("web", "{requestPath: /config}");
        }
        return switch (run.name()) {
            case "backend-config-missing-on-path-backend" -> Map.of("other", "{requestPath: /other, port: 9001}");
            case "backend-config-path-without-leading-slash" -> Map.of("web", "{requestPath: ready}");
            case "periodic-resync" -> Map.of("web", "{requestPath: /one, port: 9001}");
            default -> Map.of();
        };
    }

    private void rollPods() {
        gke.store().list(Kind.POD, namespace).forEach(pod -> gke.store().delete(Key.of(pod)));
        gke.settle();
        run.loadObjects(gke, objects(Kind.POD));
    }

    private void useCustomCheck() {
        Ref custom = Ref.check(Ref.GLOBAL, "custom");
        ObjectNode block = obj("requestPath", "/custom", "portSpecification", "USE_SERVING_PORT");
        gke.compute().put(Compute.Author.PERSON, custom, obj("type", "HTTP", "httpHealthCheck", block));
        patch(check().sibling(Ref.BACKENDS), obj("healthChecks", List.of(custom.link())));
    }

    private Ref check() {
        if (check == null) {
            check = gke.health()
                    .backends(new Target(namespace, "web", 80))
                    .get(0)
                    .sibling(Ref.CHECKS);
        }
        return check;
    }

    private void editCheck(ObjectNode fields, ObjectNode block) {
        patch(check(), fields.deepCopy().set("httpHealthCheck", block));
    }

    private void patch(Ref ref, JsonNode patch) {
        gke.compute().patch(Compute.Author.PERSON, ref, patch);
    }

    private void attach(String service, String healthCheck) {
        putConfig(service, healthCheck);
        annotate(service, obj("default", service).toString());
    }

    private void putConfig(String name, String healthCheck) {
        gke.put(
                namespace,
                Kind.BACKEND_CONFIG
                        .object(namespace, name)
                        .set("spec", obj("healthCheck", Json.yaml(healthCheck).get(0))));
    }

    private void editConfig(String name, ObjectNode healthCheck) {
        gke.store().patch(config(name), obj("spec", obj("healthCheck", healthCheck)));
    }

    private void annotate(String service, String value) {
        gke.store().annotate(new Key(Kind.SERVICE, namespace, service), ANNOTATION, value);
    }

    private Key config(String name) {
        return new Key(Kind.BACKEND_CONFIG, namespace, name);
    }

    private List<ObjectNode> objects(Kind kind) {
        return run.objects().stream()
                .filter(object -> Kind.of(object).equals(kind))
                .toList();
    }

    private void on(String regex, Consumer<Matcher> action) {
        actions.put(Pattern.compile(regex), action);
    }
}
