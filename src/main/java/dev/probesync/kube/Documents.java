package dev.probesync.kube;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.BackendConfig;
import dev.probesync.model.Edit;
import dev.probesync.model.Failure;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.Names;
import dev.probesync.model.Ref;
import dev.probesync.model.Service;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns edits into Kubernetes objects that are the user's own: other names than ours, and no label of ours. */
public final class Documents {
    private static final Set<String> SERVER_ANNOTATIONS =
            Set.of("kubectl.kubernetes.io/last-applied-configuration", "cloud.google.com/neg-status", Names.TOUCHED);

    /**
     * One object.
     *
     * @param name fit for a file
     * @param whole all of it, since applying a part would delete the rest
     * @param patch the change alone, for kustomize; null for a new object
     */
    public record Document(
            String name, JsonNode whole, @Nullable JsonNode patch) {}

    private final ObjectSource origin;

    public Documents(ObjectSource origin) {
        this.origin = origin;
    }

    /** Null for a note. */
    public @Nullable Document of(Ref service, Edit edit) {
        if (edit instanceof Edit.Config config) {
            return config(service, config);
        }
        if (edit instanceof Edit.Naming naming) {
            return naming(naming);
        }
        return edit instanceof Edit.Policy policy ? policy(policy) : null;
    }

    private Document config(Ref service, Edit.Config edit) {
        Ref base = edit.base();
        boolean inPlace = edit.ref().equals(base);
        ObjectNode object =
                inPlace ? existing(Kind.BACKEND_CONFIG, edit.ref()) : fresh(Kind.BACKEND_CONFIG, edit.ref(), service);
        if (base != null && !inPlace) {
            object.set("spec", existing(Kind.BACKEND_CONFIG, base).withObjectProperty("spec"));
        }
        ObjectNode spec = object.withObjectProperty("spec")
                .set("healthCheck", Json.tree(edit.check().configFields()));
        if (!edit.responseHeaders().isEmpty()) {
            spec.putObject("customResponseHeaders").set("headers", Json.tree(edit.responseHeaders()));
        }
        BackendConfig old = inPlace ? origin.store().get(BackendConfig.class, edit.ref()) : null;
        return document(
                object,
                old == null
                        ? null
                        : patch -> patch.putObject("spec")
                                .set(
                                        "healthCheck",
                                        KubeWriter.replacing(
                                                old.check().configFields(),
                                                edit.check().configFields())));
    }

    private Document naming(Edit.Naming edit) {
        Service.BackendConfigAnnotation naming = edit.naming();
        ObjectNode value = Json.object();
        if (naming.fallback() != null) {
            value.put("default", naming.fallback());
        }
        String json = value.set("ports", Json.tree(naming.ports())).toString();
        ObjectNode object = existing(Kind.SERVICE, edit.service());
        Consumer<ObjectNode> annotate = o -> o.withObjectProperty("metadata")
                .withObjectProperty("annotations")
                .put(naming.key(), json);
        annotate.accept(object);
        return document(object, annotate);
    }

    private Document policy(Edit.Policy edit) {
        HealthCheckPolicy old = edit.exists() ? origin.store().get(HealthCheckPolicy.class, edit.ref()) : null;
        if (old == null) {
            return document(
                    fresh(Kind.HEALTH_CHECK_POLICY, edit.ref(), edit.service())
                            .set("spec", KubeWriter.policySpec(edit.service(), edit.check())),
                    null);
        }
        ObjectNode change =
                KubeWriter.replacing(old.check().policyFields(), edit.check().policyFields());
        ObjectNode object = existing(Kind.HEALTH_CHECK_POLICY, edit.ref());
        ObjectNode defaults = object.withObjectProperty("spec").withObjectProperty("default");
        defaults.setAll(Json.tree(edit.check().policyFields()).asObject());
        return document(object, patch -> patch.putObject("spec").set("default", change));
    }

    /** It has a namespace if its Service was given one. */
    private ObjectNode fresh(Kind kind, Ref ref, Ref service) {
        ObjectNode object = kind.object(ref);
        if (origin instanceof Manifests
                && !existing(Kind.SERVICE, service).path("metadata").has("namespace")) {
            object.withObjectProperty("metadata").remove("namespace");
        }
        return object;
    }

    /** Without what the API server and GKE have added. */
    private ObjectNode existing(Kind kind, Ref ref) {
        JsonNode json = origin.whole(kind, ref);
        if (json == null) {
            throw new Failure(
                    Failure.Kind.CONFLICT, kind.kind() + " " + ref + " has just been deleted. Run emit again.");
        }
        ObjectNode object = Json.object()
                .put("apiVersion", requireNonNullElse(Json.optional(json, "apiVersion"), kind.apiVersion()))
                .put("kind", kind.kind());
        ObjectNode metadata = object.putObject("metadata");
        Stream.of("name", "namespace", "labels", "annotations")
                .filter(json.path("metadata")::hasNonNull)
                .forEach(field ->
                        metadata.set(field, json.get("metadata").get(field).deepCopy()));
        if (metadata.get("annotations") instanceof ObjectNode annotations
                && annotations.remove(SERVER_ANNOTATIONS).isEmpty()) {
            metadata.remove("annotations");
        }
        ObjectNode spec = json.get("spec") instanceof ObjectNode written ? written.deepCopy() : Json.object();
        if (kind == Kind.SERVICE && json.path("metadata").has("uid")) {
            spec.remove(
                    Json.text(spec, "clusterIP").equals("None")
                            ? List.of("clusterIPs")
                            : List.of("clusterIP", "clusterIPs"));
            Map.of(
                            "internalTrafficPolicy",
                            "Cluster",
                            "externalTrafficPolicy",
                            "Cluster",
                            "sessionAffinity",
                            "None",
                            "ipFamilyPolicy",
                            "SingleStack")
                    .forEach((field, usual) ->
                            spec.remove(Json.text(spec, field).equals(usual) ? List.of(field) : List.of()));
            spec.remove(spec.path("ipFamilies").equals(Json.tree(List.of("IPv4"))) ? List.of("ipFamilies") : List.of());
        }
        return object.set("spec", spec);
    }

    private static Document document(ObjectNode whole, @Nullable Consumer<ObjectNode> change) {
        Ref ref = Mapping.ref(whole);
        ObjectNode patch = null;
        if (change != null) {
            patch = whole.deepCopy().retain("apiVersion", "kind", "metadata");
            patch.withObjectProperty("metadata").retain("name", "namespace");
            change.accept(patch);
        }
        String file = Stream.of(ref.namespace(), ref.name(), Json.text(whole, "kind"))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("_"));
        return new Document(file.toLowerCase(Locale.ROOT).replaceAll("[^-\\w.]", "_"), whole, patch);
    }
}
