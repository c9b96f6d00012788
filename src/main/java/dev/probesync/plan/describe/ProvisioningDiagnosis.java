package dev.probesync.plan.describe;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendService;
import dev.probesync.model.ComputeId;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Finding;
import dev.probesync.model.Reason;
import dev.probesync.model.Timings;
import dev.probesync.plan.deliver.Next;
import dev.probesync.plan.deliver.Provisioning;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.GkeDefaults;
import java.util.Optional;

/** Why a backend has no health check of its own yet. */
public final class ProvisioningDiagnosis {
    private ProvisioningDiagnosis() {}

    /** {@code contested}: something has removed the cure too often. */
    public static Description of(Snapshot snapshot, Backend backend, Next next, boolean contested) {
        return DeliveryDiagnosis.upkeep(snapshot, backend, next)
                .or(() -> Describer.leftOut(backend))
                .or(() -> Describer.lint(
                        snapshot,
                        backend,
                        fault -> fault.curable() && !next.writes().isEmpty()))
                .orElseGet(() -> next.action() == Next.Action.WAIT
                        ? waiting(snapshot, backend)
                        : contested
                                ? Description.blocked(DeliveryDiagnosis.reverted(backend))
                                : refusedTimings(snapshot, backend, next));
    }

    private static Description waiting(Snapshot snapshot, Backend backend) {
        BackendService service = backend.backendService();
        if (service != null) {
            return Description.pending(
                    new Diagnosis(
                            Reason.CHECK_REPLACED,
                            "The backend service uses %s instead of its own health check. GKE puts its own back at the next sync."
                                    .formatted(Optional.ofNullable(service.check())
                                            .map(ComputeId::name)
                                            .orElse("no check"))),
                    30);
        }
        Diagnosis waiting = new Diagnosis(
                Reason.NOT_PROVISIONED,
                "GKE has not created a backend service for this port yet.",
                "If this lasts, read the events of %s, and check that --project is the cluster's."
                        .formatted(Finding.label(backend.frontends().getFirst())));
        return DeliveryDiagnosis.awaitGke(snapshot, backend, waiting, 10);
    }

    private static Description refusedTimings(Snapshot snapshot, Backend backend, Next next) {
        Timings timings = GkeDefaults.declared(snapshot.cluster(), backend).timings();
        Diagnosis why = new Diagnosis(
                Reason.TIMEOUT_EXCEEDS_PERIOD,
                "GKE copies the probe's timeout (%d s) and period (%d s) into a new check. Compute refuses a timeout above the interval, and either above 300 s, so the Ingress never provisions."
                        .formatted(timings.timeout(), timings.interval()),
                "Lower the probe's timeoutSeconds, or let probesync "
                        + (snapshot.files() ? "emit print" : "repair write") + " a BackendConfig with both values.");
        return next.refused()
                ? Description.blocked(why.withFix(DeliveryDiagnosis.refused(
                                snapshot, backend, next.action(), Provisioning.block(snapshot.cluster(), backend))
                        .fix()))
                : Description.drifted(why);
    }
}
