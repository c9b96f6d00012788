package dev.probesync.kube;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.probesync.model.Container;
import dev.probesync.model.Meta;
import dev.probesync.model.Pod;
import dev.probesync.model.PortRef;
import dev.probesync.model.Probe;
import dev.probesync.model.Text;
import dev.probesync.model.Timings;
import dev.probesync.model.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads pods and workload templates. */
final class Pods {
    static final List<String> CONTAINER_FIELDS = List.of(
            "name", "ports", "readinessProbe", "livenessProbe", "startupProbe", "restartPolicy", "lifecycle", "env");

    /** The pods of one revision share their labels and containers, so ten thousand pods cost little more than their names. */
    private static final Interner<Object> SHARED = Interners.newWeakInterner();

    private static final Pattern LOCAL_URL = Pattern.compile(
            "\\b(?:curl|wget)\\b.*?[\\s'\"](?:(https?)://)?(?:[^\\s/@'\"]+@)?(?:localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1])(?::([0-9]{1,5}))?(/[-\\w./~%]*)?(?=[\\s'\"?;|&)]|$)",
            Pattern.DOTALL);
    private static final Pattern VARIABLE = Pattern.compile("\\$[({]?[A-Z_]");

    private Pods() {}

    static Pod pod(Meta meta, JsonNode json) {
        JsonNode metadata = json.path("metadata");
        JsonNode status = json.path("status");
        Map<String, String> labels = shared(Json.strings(metadata.path("labels")));
        List<Container> containers = containers(json.path("spec"));
        boolean running = !metadata.hasNonNull("deletionTimestamp")
                && !Set.of("Succeeded", "Failed").contains(Json.text(status, "phase"));
        String ip = running ? Json.text(status, "podIP") : "";
        JsonNode containersReady = PodStatus.condition(status, "ContainersReady");
        Instant readySince = running && meta.source() != null && !status.has("conditions")
                ? Instant.EPOCH
                : !ip.isEmpty() && PodStatus.holds(containersReady)
                        ? Json.time(containersReady, "lastTransitionTime")
                        : null;
        Pod.Owner owner = owner(meta, metadata, labels);
        String hash = Stream.of("pod-template-hash", "rollouts-pod-template-hash", "controller-revision-hash")
                .map(labels::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("");
        // A webhook can give the pods of one template different probes, so the revision also tells those apart.
        String probes = containers.stream()
                .map(c -> c.name()
                        + c.ports()
                        + c.readiness()
                        + (c.readiness() == null
                                ? ""
                                : c.readiness().host() + c.readiness().timings()))
                .collect(Collectors.joining());
        String revision = (owner.kind().equals("Pod")
                        ? "pod"
                        : hash.startsWith(owner.name()) ? hash : owner.name() + (hash.isEmpty() ? "" : "-" + hash))
                + "@" + HexFormat.of().toHexDigits(probes.hashCode());
        return new Pod(
                meta,
                labels,
                ip,
                shared(Json.text(status, "hostIP")),
                ip,
                !running,
                readySince,
                readySince != null && !PodStatus.holds(PodStatus.condition(status, "Ready")),
                running && readySince == null ? PodStatus.waiting(status) : null,
                shared(owner),
                shared(revision),
                containers);
    }

    /** A workload's template, standing in for its pods. */
    static Pod template(Kind kind, Meta meta, JsonNode template) {
        Pod.Owner owner = new Pod.Owner(kind.kind(), meta.ref().name());
        Meta own = new Meta(meta.ref().sibling(owner.toString()), "", "", meta.created(), meta.source());
        return new Pod(
                own,
                Json.strings(template.path("metadata").path("labels")),
                "",
                Instant.EPOCH,
                owner,
                owner.toString(),
                containers(template.path("spec")));
    }

    /** Drops from a pod's spec what nothing reads, which is most of a large input. */
    static void trim(JsonNode spec) {
        if (spec instanceof ObjectNode object) {
            object.retain("containers", "initContainers")
                    .valueStream()
                    .flatMap(JsonNode::valueStream)
                    .filter(JsonNode::isObject)
                    .forEach(container -> {
                        container.asObject().retain(CONTAINER_FIELDS);
                        if (container.path("env").valueStream().noneMatch(Pods::holdsOriginals)) {
                            container.asObject().remove("env");
                        }
                    });
        }
    }

    private static boolean holdsOriginals(JsonNode variable) {
        return Json.text(variable, "name").equals("ISTIO_KUBE_APP_PROBERS");
    }

    static Workload workload(Kind kind, JsonNode json) {
        JsonNode spec = json.path("spec");
        JsonNode status = json.path("status");
        boolean held = Json.text(spec, "paused").equals("true")
                || Json.integer(spec.path("updateStrategy").path("rollingUpdate"), "partition", 0) > 0
                || Json.text(spec.path("updateStrategy"), "type").equals("OnDelete")
                || onTrial(spec.path("strategy"), status)
                || !status.path("pauseConditions").isEmpty()
                || Json.text(status, "abort").equals("true");
        return new Workload(
                template(kind, Mapping.meta(json, false), spec.path("template")),
                held,
                requireNonNullElse(Json.integer(spec, "replicas"), 1),
                Json.text(spec.path("strategy").path("rollingUpdate"), "maxSurge"),
                Text.shorten(Json.text(PodStatus.condition(status, "ReplicaFailure"), "message"), 300));
    }

    /** Whether an Argo Rollout's newest revision is a canary or a preview that has yet to be promoted. */
    private static boolean onTrial(JsonNode strategy, JsonNode status) {
        boolean promoted =
                Json.text(status, "stableRS").equals(Json.text(status, "currentPodHash")) && status.has("stableRS");
        JsonNode steps = strategy.path("canary").path("steps");
        boolean stepsLeft = Json.integer(status, "currentStepIndex", 0) < steps.size()
                && !Json.text(status, "promoteFull").equals("true");
        return !promoted && (stepsLeft || strategy.has("blueGreen"));
    }

    private static Pod.Owner owner(Meta meta, JsonNode metadata, Map<String, String> labels) {
        for (JsonNode reference : metadata.path("ownerReferences")) {
            if (Json.text(reference, "controller").equals("true")) {
                String name = Json.text(reference, "name");
                String argo = labels.get("rollouts-pod-template-hash");
                String hash = argo != null ? argo : labels.get("pod-template-hash");
                // A ReplicaSet is named after its owner and its hash, which saves reading it.
                return Json.text(reference, "kind").equals("ReplicaSet") && hash != null && name.endsWith("-" + hash)
                        ? new Pod.Owner(
                                argo != null ? "Rollout" : "Deployment",
                                name.substring(0, name.length() - hash.length() - 1))
                        : new Pod.Owner(Json.text(reference, "kind"), name);
            }
        }
        return new Pod.Owner("Pod", meta.ref().name());
    }

    private static List<Container> containers(JsonNode spec) {
        List<JsonNode> main = Json.each(spec, "containers").toList();
        List<JsonNode> all = Stream.concat(
                        main.stream(),
                        Json.each(spec, "initContainers")
                                .filter(c -> Json.text(c, "restartPolicy").equals("Always")))
                .toList();
        JsonNode originals = Json.object();
        for (JsonNode container : all) {
            for (JsonNode variable : container.path("env")) {
                if (holdsOriginals(variable)) {
                    originals = Json.parse(Json.text(variable, "value"));
                }
            }
        }
        List<Container> containers = new ArrayList<>();
        for (JsonNode c : all) {
            List<PortRef> ports = Json.each(c, "ports")
                    .map(p -> new PortRef(Json.optional(p, "name"), Json.integer(p, "containerPort", 0)))
                    .toList();
            List<Probe> others = Stream.of(
                            probe(c.path("livenessProbe"), originals), probe(c.path("startupProbe"), originals))
                    .filter(Objects::nonNull)
                    .toList();
            containers.add(new Container(
                    Json.text(c, "name"),
                    ports,
                    probe(c.path("readinessProbe"), originals),
                    others,
                    containers.size() >= main.size(),
                    c.path("lifecycle").hasNonNull("preStop"),
                    Json.source(c.hasNonNull("readinessProbe") ? c.get("readinessProbe") : c)));
        }
        return shared(List.copyOf(containers));
    }

    private static @Nullable Probe probe(JsonNode json, JsonNode originals) {
        Timings timings = new Timings(
                Json.integer(json, "periodSeconds", 10),
                Json.integer(json, "timeoutSeconds", 1),
                Json.integer(json, "successThreshold", 1),
                Json.integer(json, "failureThreshold", 3));
        JsonNode original = originals.path(Json.text(json.path("httpGet"), "path"));
        boolean rewritten = original.isObject();
        JsonNode handler = rewritten ? original : json;
        if (handler.hasNonNull("httpGet")) {
            JsonNode get = handler.get("httpGet");
            List<JsonNode> headers = Json.each(get, "httpHeaders").toList();
            String host = headers.stream()
                    .filter(h -> Json.text(h, "name").equalsIgnoreCase("Host"))
                    .map(h -> Json.text(h, "value"))
                    .filter(value -> !value.isEmpty())
                    .findFirst()
                    .orElse(null);
            return new Probe(
                    Json.text(get, "scheme").equalsIgnoreCase("HTTPS") ? Probe.Kind.HTTPS : Probe.Kind.HTTP,
                    Json.port(get, "port", 0),
                    Json.text(get, "path"),
                    host,
                    headers.stream().map(h -> Json.text(h, "name")).toList(),
                    Json.text(get, "host"),
                    timings,
                    rewritten,
                    headers.stream()
                            .anyMatch(
                                    h -> VARIABLE.matcher(Json.text(h, "value")).find()));
        }
        if (handler.hasNonNull("tcpSocket") || handler.hasNonNull("grpc")) {
            boolean tcp = handler.hasNonNull("tcpSocket");
            JsonNode target = handler.get(tcp ? "tcpSocket" : "grpc");
            return new Probe(
                    tcp ? Probe.Kind.TCP : Probe.Kind.GRPC,
                    Json.port(target, "port", 0),
                    Json.text(target, "service"),
                    null,
                    List.of(),
                    Json.text(target, "host"),
                    timings,
                    rewritten,
                    false);
        }
        if (handler.hasNonNull("exec")) {
            // Only the port and the path are kept: the rest of the command, the query included, may hold credentials.
            Matcher url =
                    LOCAL_URL.matcher(Text.shorten(String.join(" ", Json.texts(handler.get("exec"), "command")), 1000));
            boolean found = url.find();
            int port = !found
                    ? 0
                    : url.group(2) != null ? Integer.parseInt(url.group(2)) : "https".equals(url.group(1)) ? 443 : 80;
            return new Probe(
                    Probe.Kind.EXEC,
                    PortRef.of(port),
                    found ? requireNonNullElse(url.group(3), "/") : "",
                    null,
                    List.of(),
                    "",
                    timings,
                    false,
                    false);
        }
        return null;
    }

    @SuppressWarnings("unchecked") // An interner returns an object equal to its argument.
    private static <T> T shared(T value) {
        return (T) SHARED.intern(value);
    }
}
