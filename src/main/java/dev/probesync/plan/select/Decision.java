package dev.probesync.plan.select;

import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import java.util.Optional;

/**
 * The check that a backend should have.
 *
 * @param refusal why it is not the one that the probe, or the user's undo, calls for
 */
public record Decision(Check target, Basis basis, Optional<Gate.Refusal> refusal) {
    public enum Basis {
        /** Nothing is to change. */
        DECLARED,
        PROBE,
        /** It passes on both revisions of a rollout. */
        BRIDGE,
        /** An earlier check makes more endpoints serve, or fewer that cannot. */
        FALLBACK,
        /** The backend is down, and no check is known to work. */
        LAST_RESORT,
        /** This process is stopping, and cannot see its change confirmed. */
        ABANDONED,
        PIN,
        NOTHING_TO_UNDO
    }

    static Decision of(Check target, Basis basis) {
        return new Decision(target, basis, Optional.empty());
    }

    /** Whether the probe's check is held back for want of new pods, and no bridge carries the rollout meanwhile. */
    public boolean awaitsPods() {
        return basis != Basis.BRIDGE
                && refusal.filter(r -> r.rule() == Rule.DROPS_PODS
                                && !r.move().state().snapshot().files())
                        .map(r -> r.move().rolloutRule())
                        .filter(rule -> rule == RolloutRule.MORE_COMING || rule == RolloutRule.BELOW_HALF)
                        .isPresent();
    }

    public CheckHistory.Purpose purpose(boolean forced) {
        return switch (basis) {
            case PROBE -> forced ? CheckHistory.Purpose.FORCE : CheckHistory.Purpose.FOLLOW;
            case BRIDGE -> CheckHistory.Purpose.BRIDGE;
            case PIN -> CheckHistory.Purpose.UNDO;
            default -> CheckHistory.Purpose.RESTORE;
        };
    }
}
