package dev.probesync.plan.describe;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Names;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.plan.deliver.Next;
import dev.probesync.plan.lint.Fixes;
import dev.probesync.plan.lint.IngressSyncErrors;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.ConfigObjects;
import java.time.Duration;
import java.util.Optional;

/** Why no write would stick, and what the upkeep of a generated object is for. */
public final class DeliveryDiagnosis {
    private DeliveryDiagnosis() {}

    /** {@code block} is what the object would have to say. */
    static Diagnosis refused(Snapshot snapshot, Backend backend, Next.Action action, CheckSpec block) {
        String kind = backend.gateway() ? "HealthCheckPolicy" : "BackendConfig";
        String field = backend.gateway() ? "spec.default" : "spec.healthCheck";
        String fields = Fixes.flow(backend.gateway() ? block.policyFields() : block.configFields());
        Ref object =
                ConfigObjects.of(snapshot.cluster(), backend).map(Resource::ref).orElse(backend.ref());
        String edit = "Set %s of %s %s to %s, or hand that block over with the annotation %s: \"true\"."
                .formatted(field, kind, object, fields, Names.ADOPT);
        String create = backend.gateway()
                ? "Create a HealthCheckPolicy for the Service with spec.default " + fields
                        + "; probesync emit prints it."
                : "Create a BackendConfig with spec.healthCheck %s and name it for port %d in the Service's BackendConfig annotation; probesync emit prints both."
                        .formatted(fields, backend.port().number());
        String needs = "The change needs a " + kind + ", ";
        return switch (action) {
            case PINNED_BY_USER ->
                new Diagnosis(
                        Reason.PINNED_BY_USER,
                        "%s %s pins the check to something other than the probe.".formatted(kind, object.name()),
                        edit);
            case CONFIG_IS_USERS ->
                new Diagnosis(Reason.NEEDS_USER_EDIT, needs + "and this port has yours, " + object.name() + ".", edit);
            case ANNOTATION_IS_USERS ->
                new Diagnosis(
                        Reason.NEEDS_USER_EDIT, needs + "and the Service's BackendConfig annotation is yours.", create);
            case NAME_TAKEN ->
                new Diagnosis(
                        Reason.NEEDS_USER_EDIT,
                        needs + "and one of yours has the name that probesync would use.",
                        create);
            case MODE_FORBIDS ->
                new Diagnosis(
                        Reason.MODE_FORBIDS,
                        needs + "which --mode compute never writes.",
                        "Use --mode auto. Or: " + create);
            case CONFIG_SHARED ->
                new Diagnosis(
                        Reason.SHARED_CONFIG,
                        "BackendConfig %s also governs other backends, which the change could break."
                                .formatted(object.name()),
                        create);
            case HEADERS_DIFFER ->
                new Diagnosis(
                        Reason.HEADERS_DIFFER,
                        "The backend services of this port have different custom response headers, and one BackendConfig would overwrite them.",
                        "Make them the same, or give each Ingress a Service of its own.");
            case PATH_UNFIT ->
                new Diagnosis(
                        Reason.PROBE_INVALID,
                        "A HealthCheckPolicy cannot carry the path " + block.path() + ".",
                        "Percent-encode its unusual characters in the probe.");
            default -> new Diagnosis(Reason.UNDO_REFUSED, "The recorded check is not one that Compute would take.");
        };
    }

    /** Empty unless the action is upkeep. */
    static Optional<Description> upkeep(Snapshot snapshot, Backend backend, Next next) {
        String repair = "Run probesync repair " + backend.ref();
        String name = ConfigObjects.name(backend.service(), backend.port())
                .orElse(ConfigObjects.generatedName(backend))
                .name();
        Diagnosis hidden = new Diagnosis(
                Reason.ANNOTATION_HIDDEN,
                "The annotation that probesync wrote hides your " + Names.BETA_BACKEND_CONFIG
                        + ", and any IAP or Cloud Armor that it brings, so probesync withdraws its own.");
        return Optional.ofNullable(
                switch (next.action()) {
                    case RECREATE ->
                        Description.drifted(new Diagnosis(
                                Reason.GENERATED_CONFIG_MISSING,
                                "The Service names the generated BackendConfig " + name
                                        + ", which is gone. That stops the whole Ingress from syncing.",
                                repair + "."));
                    case TOUCH ->
                        Description.drifted(new Diagnosis(
                                Reason.FIREWALL_STALE,
                                "The Service has not been touched since BackendConfig " + name
                                        + " changed, so GKE's firewall rule may lag."));
                    case MAKE_WAY -> Description.drifted(hidden);
                    case AWAIT_WAY -> awaitGke(snapshot, backend, hidden, 2);
                    case WAY_BLOCKED ->
                        Description.blocked(hidden.withFix(
                                snapshot.mayWriteObjects()
                                        ? "Yours is malformed or names a BackendConfig that does not exist, and would stop the Ingress. Correct that first."
                                        : repair + " with --mode auto: --mode compute writes no Kubernetes objects."));
                    case DELETE ->
                        Description.drifted(orphaned(
                                "BackendConfig",
                                ConfigObjects.generatedName(backend).name()));
                    case WITHDRAW_POLICY ->
                        Description.drifted(
                                new Diagnosis(
                                        Reason.WITHDRAWING,
                                        "You have a HealthCheckPolicy for this Service, and the older generated one would win, so probesync withdraws its own."));
                    default -> null;
                });
    }

    public static Diagnosis orphaned(String kind, String name) {
        return new Diagnosis(
                Reason.ORPHANED,
                "Nothing uses the generated %s %s any more.".formatted(kind, name),
                "probesync repair deletes it.");
    }

    static Description awaitGke(Snapshot snapshot, Backend backend, Diagnosis waiting, int seconds) {
        return IngressSyncErrors.of(snapshot, backend)
                .map(stall -> Description.blocked(stall).again(Duration.ofSeconds(10)))
                .orElse(Description.pending(waiting, seconds));
    }

    static Diagnosis disagreement(Backend backend) {
        return backend.gateway()
                ? new Diagnosis(
                        Reason.CHECKS_DISAGREE,
                        "A HealthCheckPolicy covers every port of its Service, and the routed ports do not call for one check.",
                        "Split the Service, one for each routed port.")
                : new Diagnosis(
                        Reason.CHECKS_DISAGREE,
                        "One BackendConfig governs all the checks of this Service port, and no one setting suits them all.",
                        "Put all its Ingresses on NEGs and lift any hold on the other check, or give each Ingress a Service of its own.");
    }

    public static Diagnosis hostNotSettable(Backend backend, Check wanted) {
        String sends = "The probe sends Host " + wanted.host();
        return backend.gateway()
                ? new Diagnosis(
                        Reason.HOST_NOT_SETTABLE,
                        sends + ", but a HealthCheckPolicy takes only a lower-case name without a port.",
                        "Send such a name in the probe, or give one in the Service annotation " + Names.PREFIX
                                + "host.")
                : new Diagnosis(
                        Reason.HOST_NOT_SETTABLE,
                        sends + ", which a BackendConfig cannot set.",
                        "Use --mode auto, or let the application answer that path for any Host.");
    }

    static Diagnosis reverted(Backend backend) {
        return new Diagnosis(
                Reason.REVERTED,
                "Something has taken back probesync's change three times within a day, so probesync leaves the check to them.",
                "Put the check where that tool keeps it: probesync emit %s prints what to commit. To try again, run probesync repair --force %s."
                        .formatted(backend.ref(), backend.ref()));
    }
}
