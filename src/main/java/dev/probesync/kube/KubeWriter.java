package dev.probesync.kube;

import dev.probesync.model.BackendConfig;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Failure;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.Meta;
import dev.probesync.model.Names;
import dev.probesync.model.Ownership;
import dev.probesync.model.Ref;
import dev.probesync.model.Service;
import dev.probesync.model.Text;
import dev.probesync.model.Write;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Makes the Kubernetes writes of a plan. Each is refused if its object has changed since the plan saw it. */
public final class KubeWriter {
    private final ClusterCache mirror;
    private final Api api;

    public KubeWriter(ClusterCache mirror) {
        this.mirror = mirror;
        this.api = mirror.api();
    }

    public void write(Write write, boolean dryRun) {
        switch (write) {
            case Write.AnnotateService annotate -> {
                ObjectNode service = guarded(Kind.SERVICE, annotate.service().ref(), annotate.service());
                if (!annotate.annotations().isEmpty()) {
                    service.withObjectProperty("metadata").set("annotations", Json.tree(annotate.annotations()));
                }
                send(Api.Verb.APPLY, Kind.SERVICE, service, dryRun);
            }
            case Write.ApplyBackendConfig apply -> config(apply, dryRun);
            case Write.ApplyHealthCheckPolicy apply -> policy(apply, dryRun);
            case Write.PatchDeployment patch -> {
                ObjectNode body = Json.object();
                body.putObject("spec")
                        .putObject("strategy")
                        .putObject("rollingUpdate")
                        .set(
                                "maxSurge",
                                Json.tree(
                                        patch.maxSurge().endsWith("%")
                                                ? patch.maxSurge()
                                                : Integer.valueOf(patch.maxSurge())));
                api.write(Api.Verb.MERGE, Kind.DEPLOYMENT, patch.ref(), body, dryRun);
            }
            case Write.DeleteBackendConfig delete -> {
                requireUnnamed(delete.config().ref());
                delete(Kind.BACKEND_CONFIG, delete.config(), dryRun);
            }
            case Write.DeleteHealthCheckPolicy delete -> delete(Kind.HEALTH_CHECK_POLICY, delete.policy(), dryRun);
            default -> throw new IllegalArgumentException(write.kind() + " is not a Kubernetes write");
        }
    }

    private void config(Write.ApplyBackendConfig write, boolean dryRun) {
        BackendConfig existing = write.existing();
        ObjectNode config = guarded(Kind.BACKEND_CONFIG, write.ref(), existing == null ? null : existing.meta());
        ObjectNode spec = config.putObject("spec");
        if (existing != null && existing.ownership() == Ownership.ADOPTED) {
            spec.set(
                    "healthCheck",
                    replacing(existing.check().configFields(), write.check().configFields()));
            send(Api.Verb.MERGE, Kind.BACKEND_CONFIG, config, dryRun);
            return;
        }
        spec.set("healthCheck", Json.tree(write.check().configFields()));
        if (!write.responseHeaders().isEmpty()) {
            spec.putObject("customResponseHeaders").set("headers", Json.tree(write.responseHeaders()));
        }
        generated(config)
                .putObject("annotations")
                .put(Names.STAMP, write.marks().stamp().toString())
                .put(Names.SERVING_PATH, write.marks().servingPath());

        send(Api.Verb.APPLY, Kind.BACKEND_CONFIG, config, dryRun);
    }

    private void policy(Write.ApplyHealthCheckPolicy write, boolean dryRun) {
        HealthCheckPolicy existing = write.existing();
        ObjectNode policy = guarded(Kind.HEALTH_CHECK_POLICY, write.ref(), existing == null ? null : existing.meta());
        if (existing != null && existing.ownership() == Ownership.ADOPTED) {
            policy.putObject("spec")
                    .set(
                            "default",
                            replacing(
                                    existing.check().policyFields(),
                                    write.check().policyFields()));
            send(Api.Verb.MERGE, Kind.HEALTH_CHECK_POLICY, policy, dryRun);
            return;
        }
        generated(policy);
        policy.set("spec", policySpec(write.service(), write.check()));
        send(Api.Verb.APPLY, Kind.HEALTH_CHECK_POLICY, policy, dryRun);
    }

    static ObjectNode policySpec(Ref service, CheckSpec check) {
        ObjectNode spec = Json.object();
        spec.putObject("targetRef").put("group", "").put("kind", "Service").put("name", service.name());
        return spec.set("default", Json.tree(check.policyFields()));
    }

    /**
     * A merge patch from one block to another. An adopted block takes this and not an apply: its fields belong to the
     * user's field manager, so an unforced apply would conflict, and no apply could remove one.
     */
    static ObjectNode replacing(Map<?, ?> old, Map<?, ?> next) {
        ObjectNode patch = Json.object();
        old.keySet().stream().filter(name -> !next.containsKey(name)).forEach(name -> patch.putNull(name.toString()));
        next.forEach((name, value) -> patch.set(
                name.toString(),
                value instanceof Map<?, ?> inner && old.get(name) instanceof Map<?, ?> was
                        ? replacing(was, inner)
                        : Json.tree(value)));
        return patch;
    }

    private void requireUnnamed(Ref config) {
        api.list(Kind.SERVICE, config.namespace(), Map.of(), json -> {
            if (Mapping.read(Kind.SERVICE, json) instanceof Service service
                    && service.configNames().anyMatch(config.name()::equals)) {
                throw new Failure(
                        Failure.Kind.CONFLICT,
                        "Service " + service.ref() + " has just named BackendConfig " + config.name()
                                + ", so it stays.");
            }
        });
    }

    void delete(Kind kind, Meta meta, boolean dryRun) {
        ObjectNode options = Json.object().put("apiVersion", "v1").put("kind", "DeleteOptions");
        options.putObject("preconditions").put("uid", meta.uid()).put("resourceVersion", meta.version());
        if (dryRun) {
            api.write(Api.Verb.DELETE, kind, meta.ref(), options.set("dryRun", Json.tree(List.of("All"))), true);
            return;
        }
        mirror.keep(kind, meta.ref(), () -> {
            api.write(Api.Verb.DELETE, kind, meta.ref(), options, false);
            return null;
        });
    }

    /** Tells the Service's owner what happened, where {@code kubectl describe} shows it. */
    public void event(Service service, boolean warning, String reason, String message, Instant now) {
        Ref ref = service.ref()
                .sibling(service.name() + "." + UUID.randomUUID().toString().substring(24));
        String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
        ObjectNode event = Kind.EVENT
                .object(ref)
                .put("type", warning ? "Warning" : "Normal")
                .put("reason", reason)
                .put("message", Text.shorten(Text.plain(message), 1000))
                .put("count", 1)
                .put("firstTimestamp", time)
                .put("lastTimestamp", time);
        event.putObject("source").put("component", Names.MANAGER);
        event.putObject("involvedObject")
                .put("apiVersion", "v1")
                .put("kind", "Service")
                .put("namespace", ref.namespace())
                .put("name", service.name())
                .put("uid", service.meta().uid());
        api.write(Api.Verb.CREATE, Kind.EVENT, ref, event, false);
    }

    private void send(Api.Verb verb, Kind kind, ObjectNode body, boolean dryRun) {
        Ref ref = Mapping.ref(body);
        if (dryRun) {
            api.write(verb, kind, ref, body, true);
        } else {
            mirror.keep(kind, ref, () -> api.write(verb, kind, ref, body, false));
        }
    }

    static ObjectNode guarded(Kind kind, Ref ref, @Nullable Meta seen) {
        ObjectNode object = kind.object(ref);
        if (seen != null) {
            // The uid keeps an apply from bringing a deleted object back.
            object.withObjectProperty("metadata").put("uid", seen.uid()).put("resourceVersion", seen.version());
        }
        return object;
    }

    private static ObjectNode generated(ObjectNode object) {
        ObjectNode metadata = object.withObjectProperty("metadata");
        metadata.putObject("labels").put(Names.MANAGED_BY, Names.MANAGER);
        return metadata;
    }
}
