package dev.probesync.kube;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Failure;
import dev.probesync.model.Meta;
import dev.probesync.model.NotExamined;
import dev.probesync.model.Pod;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.model.Text;
import dev.probesync.model.Workload;
import java.io.InputStream;
import java.text.Normalizer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads manifests into a store, as if they had been applied in order. Workload templates stand in for pods. */
public final class Manifests implements ObjectSource {
    private record Document(@Nullable Kind kind, ObjectNode json) {}

    /** Kinds that put a load balancer before pods, or that stand for manifests which are not in the input. */
    private static final Set<String> NOT_JUDGED = Set.of(
            "GRPCRoute",
            "TCPRoute",
            "TLSRoute",
            "MultiClusterIngress",
            "MultiClusterService",
            "InferencePool",
            "HelmRelease");

    private record Id(Kind kind, Ref ref) {}

    private final Store store = new Store();
    private final Scope scope;
    private final Map<Id, ObjectNode> documents = new LinkedHashMap<>();
    private final Set<Id> withoutNamespace = new HashSet<>();
    private final List<NotExamined> notExamined = new ArrayList<>();

    public Manifests(List<String> inputs, InputStream stdin, Scope scope, Consumer<String> warnings) {
        this.scope = scope;
        ManifestFiles.Read<Document> read = ManifestFiles.read(inputs, stdin, Manifests::checked);
        if (read.documents().isEmpty()) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    "No Kubernetes objects in " + String.join(", ", inputs).replaceAll("^-$", "standard input") + ". "
                            + read.passedOver().stream()
                                    .map(file -> file.name() + ": " + file.why())
                                    .min(Comparator.comparing(why -> !why.contains("template")))
                                    .orElse("If a command was to print them, check that it succeeded."));
        }
        notExamined.addAll(read.passedOver());
        List<Document> known = known(read.documents());
        String namespace = defaultNamespace(known, warnings);
        for (Document document : known) {
            ObjectNode json = document.json();
            boolean unnamed = Mapping.ref(json).namespace().isEmpty();
            if (unnamed) {
                json.set("metadata", json.get("metadata").deepCopy().asObject().put("namespace", namespace));
            }
            Id id = new Id(requireNonNull(document.kind()), Mapping.ref(json));
            if (unnamed) {
                withoutNamespace.add(id);
            }
            ObjectNode earlier = documents.put(id, json);
            if (earlier != null && !earlier.equals(json)) {
                notExamined.add(new NotExamined(
                        "%s %s at %s".formatted(id.kind().kind(), id.ref(), Json.source(earlier)),
                        "A later object of that name replaces it. Check each environment by itself."));
                warnings.accept(Text.plain(
                        "%s: %s %s replaces the one at %s. If it is a kustomize patch, read the output of kustomize build instead."
                                .formatted(Json.source(json), id.kind().kind(), id.ref(), Json.source(earlier))));
            }
        }
        requireSomeInScope();
        int order = 0;
        Set<Pod> idle = new HashSet<>();
        for (Map.Entry<Id, ObjectNode> entry : documents.entrySet()) {
            Resource object = read(entry.getKey(), entry.getValue(), order++);
            if (object != null) {
                store.put(object.getClass(), object.ref(), object);
            }
            if (object instanceof Pod template
                    && Json.text(entry.getValue().path("spec"), "replicas").equals("0")) {
                idle.add(template);
            }
        }
        // With no replicas a workload is judged all the same, for an autoscaler may start it, unless another one
        // serves.
        for (Pod template : idle) {
            List<Service> services = store.servicesOf(template);
            if (!services.isEmpty()
                    && services.stream().noneMatch(service -> idle.containsAll(store.podsOf(service)))) {
                store.put(Pod.class, template.ref(), null);
            }
        }
    }

    private List<Document> known(List<Document> all) {
        Set<String> patches = new HashSet<>();
        for (Document document : all) {
            JsonNode json = document.json();
            if (document.kind() == null && Kustomizations.is(json)) {
                Kustomizations.unapplied(json).forEach(notExamined::add);
                Kustomizations.patchFiles(json).forEach(patches::add);
            } else if (document.kind() == null && !json.isEmpty()) {
                Ref ref = Mapping.ref(json);
                if (ref.namespace().isEmpty() || scope.reads(ref.namespace())) {
                    notExamined.add(new NotExamined(
                            Json.text(json, "kind") + " " + (ref.namespace().isEmpty() ? ref.name() : ref),
                            "That kind is not supported."));
                }
            }
        }
        return all.stream()
                .filter(document -> document.kind() != null && !patches.contains(Kustomizations.file(document.json())))
                .toList();
    }

    private static Stream<Document> checked(JsonNode json, boolean suspect) {
        List<Document> found = objects(json).toList();
        for (Document document : suspect ? found : List.<Document>of()) {
            Kind kind = document.kind();
            if (kind != null) {
                var _ = kind.workload() ? Pods.workload(kind, document.json()) : Mapping.read(kind, document.json());
            }
        }
        return found.stream();
    }

    /** A mistyped namespace would leave a report with nothing wrong in it. */
    private void requireSomeInScope() {
        Set<String> found = documents.keySet().stream()
                .map(id -> id.ref().namespace())
                .collect(Collectors.toCollection(TreeSet::new));
        if (!found.isEmpty() && found.stream().noneMatch(scope::reads)) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    "The input has nothing in namespace %s. Its objects are in %s."
                            .formatted(
                                    String.join(" or ", new TreeSet<>(scope.namespaces())),
                                    Text.shorten(String.join(", ", found), 200)));
        }
    }

    private static Stream<Document> objects(JsonNode json) {
        String name = Json.text(json, "kind");
        if (json.isArray() || (name.endsWith("List") && json.has("items"))) {
            // The items of a typed list, as the API server sends it, do not repeat their kind.
            return (json.isArray() ? json.valueStream() : Json.each(json, "items"))
                    .filter(JsonNode::isObject)
                    .map(item -> item.has("kind") || json.isArray()
                            ? item
                            : item.asObject()
                                    .put("kind", name.replaceFirst("List$", ""))
                                    .put("apiVersion", Json.text(json, "apiVersion")))
                    .flatMap(Manifests::objects);
        }
        if (Kustomizations.is(json) || NOT_JUDGED.contains(name)) {
            return Stream.of(new Document(null, json.asObject()));
        }
        if (name.isEmpty()) {
            if (json.has("apiVersion") && json.has("metadata")) {
                throw Json.invalid(json, "this object has no kind");
            }
            return Stream.empty();
        }
        if (!json.hasNonNull("apiVersion")
                && Arrays.stream(Kind.values()).anyMatch(kind -> kind.kind().equals(name))) {
            throw Json.invalid(json, "this " + name + " has no apiVersion");
        }
        Kind kind = Kind.of(Json.text(json, "apiVersion"), name);
        if (kind == null) {
            refuseNearMiss(json, name);
        }
        if (kind == null
                || Set.of(Kind.CONFIG_MAP, Kind.LEASE, Kind.NODE, Kind.NAMESPACE, Kind.EVENT, Kind.HEALTH_CHECK_SYNC)
                        .contains(kind)
                || (Mapping.ref(json).name().isEmpty() && json.path("metadata").has("generateName"))) {
            return Stream.of(new Document(null, Json.object()));
        }
        Ref ref = Mapping.ref(json);
        if (ref.name().isEmpty() || ref.toString().contains("{{")) {
            throw Json.invalid(
                    json,
                    ref.name().isEmpty() ? "this " + name + " has no metadata.name" : "\"" + ref + "\" is not a name");
        }
        if (kind.workload() || kind == Kind.POD) {
            Pods.trim(kind == Kind.POD ? json.path("spec") : json.at("/spec/template/spec"));
        }
        return Stream.of(new Document(kind, json.asObject()));
    }

    /** Passed over as an unknown kind, a mistyped Ingress would leave a report with nothing wrong in it. */
    private static void refuseNearMiss(JsonNode json, String name) {
        String apiVersion = Json.text(json, "apiVersion");
        String letters = Normalizer.normalize(name, Normalizer.Form.NFKC).replaceAll("\\W", "");
        for (Kind kind : Kind.values()) {
            if (kind.kind().equalsIgnoreCase(letters)
                    && json.has("metadata")
                    && (!apiVersion.contains("/") || Kind.of(apiVersion, kind.kind()) == kind)) {
                throw Json.invalid(
                        json,
                        "Kubernetes has no kind \"%s\" in \"%s\"; write kind: %s and apiVersion: %s"
                                .formatted(name, apiVersion, kind.kind(), kind.apiVersion()));
            }
        }
    }

    /** Charts often set the namespace on only some objects, and are installed into that same one. An application that is whole without it is no such chart. */
    private String defaultNamespace(List<Document> known, Consumer<String> warnings) {
        if (scope.namespaces().size() == 1) {
            return scope.namespaces().iterator().next();
        }
        Map<String, Set<Kind>> kinds = known.stream()
                .collect(Collectors.groupingBy(
                        document -> Mapping.ref(document.json()).namespace(),
                        Collectors.mapping(document -> requireNonNull(document.kind()), Collectors.toSet())));
        Set<Kind> unnamed = requireNonNullElse(kinds.remove(""), Set.of());
        boolean whole = unnamed.contains(Kind.SERVICE)
                && unnamed.stream().anyMatch(Kind::workload)
                && (unnamed.contains(Kind.INGRESS) || unnamed.contains(Kind.HTTP_ROUTE))
                && kinds.values().stream()
                        .noneMatch(named ->
                                named.contains(Kind.BACKEND_CONFIG) || named.contains(Kind.HEALTH_CHECK_POLICY));
        if (unnamed.isEmpty() || kinds.size() != 1 || whole || kinds.containsKey("default")) {
            return "default";
        }
        String namespace = kinds.keySet().iterator().next();
        warnings.accept("Objects without a namespace are taken to be in " + namespace
                + ", as the others are. Give -n if they are not.");
        return namespace;
    }

    private @Nullable Resource read(Id id, ObjectNode json, int order) {
        if (!id.kind().workload()) {
            return Mapping.read(id.kind(), json);
        }
        // In a dump of a cluster, a Deployment's old ReplicaSets are not what it runs.
        if (json.path("metadata").hasNonNull("ownerReferences") && id.kind() == Kind.REPLICA_SET) {
            return null;
        }
        JsonNode spec = json.path("spec");
        JsonNode referred =
                documents.get(new Id(Kind.DEPLOYMENT, id.ref().sibling(Json.text(spec.path("workloadRef"), "name"))));
        Meta meta = Mapping.meta(json, false);
        // Objects without a time are created in the order of the input, which decides whose probe GKE takes.
        Instant created = meta.created().equals(Instant.EPOCH)
                ? Instant.ofEpochSecond(1L << 35).plusSeconds(order)
                : meta.created();
        return Pods.template(
                id.kind(),
                new Meta(meta.ref(), "", "", created, meta.source()),
                (referred != null ? referred.path("spec") : spec).path("template"));
    }

    @Override
    public Store store() {
        return store;
    }

    @Override
    public Optional<List<Workload>> workloads(String namespace) {
        return Optional.empty();
    }

    @Override
    public List<NotExamined> notExamined() {
        return notExamined;
    }

    @Override
    public Scope scope() {
        return scope;
    }

    @Override
    public @Nullable JsonNode whole(Kind kind, Ref ref) {
        Id id = new Id(kind, ref);
        ObjectNode json = documents.get(id);
        if (json == null || !withoutNamespace.contains(id)) {
            return json;
        }
        ObjectNode asWritten = json.deepCopy();
        asWritten.withObjectProperty("metadata").remove("namespace");
        return asWritten;
    }
}
