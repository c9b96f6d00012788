package dev.probesync.plan.describe;

import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Pod;
import dev.probesync.model.Reason;
import dev.probesync.model.State;
import dev.probesync.model.Text;
import dev.probesync.model.Write;
import dev.probesync.plan.select.BackendState;
import dev.probesync.plan.select.Move;
import dev.probesync.plan.select.RolloutRule;
import dev.probesync.plan.select.Surging;
import java.util.Optional;

/** What is being done, or could be, for a rollout that renames the probe's path. */
public final class RolloutDiagnosis {
    private RolloutDiagnosis() {}

    static Description waiting(Move move, String quickWays) {
        BackendState s = move.state();
        String counts = "The newest revision calls for %s, which passes on %s; the current check passes on %d."
                .formatted(
                        move.to(),
                        Text.count(move.after().passing().size(), "pod"),
                        move.before().passing().size());
        boolean coming = move.rolloutRule() == RolloutRule.MORE_COMING;
        boolean surging = s.history().surge().filter(CheckHistory.Surge::active).isPresent();
        Optional<Pod> stalled = surging ? Optional.empty() : Surging.stalled(s);
        if (coming && stalled.isEmpty()) {
            return Description.pending(
                    new Diagnosis(
                            surging ? Reason.SURGING : Reason.ROLLOUT_IN_PROGRESS,
                            counts + " It switches when the new pods that are starting are ready."),
                    3);
        }
        Diagnosis why = new Diagnosis(
                Reason.ROLLOUT_STALLED,
                counts
                        + " No check is known to pass on both and to fail while a pod is not ready. The check switches at half as many, and until then each new pod waits up to 20 minutes for its readiness gate.",
                stalled.map(pod ->
                                "To finish without losing an endpoint, run this, and set maxSurge back afterwards: kubectl -n %s patch deployment %s -p '{\"spec\":{\"strategy\":{\"rollingUpdate\":{\"maxSurge\":\"%s\"}}}}'"
                                        .formatted(
                                                pod.ref().namespace(),
                                                pod.owner().name(),
                                                Surging.WHOLE_SET))
                        .orElse(quickWays));
        return coming ? Description.pending(why, 3) : Description.of(State.PENDING, why);
    }

    static Diagnosis bridging(BackendState s, Check bridge) {
        return new Diagnosis(
                Reason.BRIDGING,
                "The newest revision calls for %s, which older pods fail. %s passes on both, and is the check until they are gone."
                        .formatted(s.wanted().map(Check::toString).orElse("no check"), bridge));
    }

    public static Description surge(Write.PatchDeployment patch) {
        return Description.drifted(new Diagnosis(
                Reason.SURGING,
                patch.maxSurge().equals(Surging.WHOLE_SET)
                        ? "No check passes on both revisions of Deployment %s, so its maxSurge goes to %s until a whole new set of pods is ready."
                                .formatted(patch.target(), patch.maxSurge())
                        : "The maxSurge of Deployment %s goes back to %s."
                                .formatted(patch.target(), patch.maxSurge())));
    }
}
