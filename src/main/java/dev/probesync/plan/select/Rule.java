package dev.probesync.plan.select;

import dev.probesync.model.CheckHistory;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.plan.lint.IngressSyncErrors;
import dev.probesync.plan.lint.ServiceLints;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** The rules of the gate, in the order in which they are asked. Each says when it refuses a move. */
public enum Rule {
    UNWRITABLE(Scope.ALWAYS, m -> m.state().delivery().toward(m.to()).refused()),
    REFUSED_BY_API(
            Scope.ALWAYS,
            m -> !m.to().equals(m.state().declared()) && m.entry().failed(CheckHistory.Setback.Cause.REFUSED)),
    SERVING_PORT_CLOSED(Scope.STANDING, Rule::hidesClosedPort),
    PASSES_UNREADY_PODS(Scope.STANDING, m -> m.lenient(m.to())),
    FAILED_BEFORE(
            Scope.UNDECLARED,
            m -> m.entry().failed(CheckHistory.Setback.Cause.UNHEALTHY)
                    && (m.risky() || m.after().passing().isEmpty())),
    NOT_HTTP(
            Scope.NEW,
            m -> m.working()
                    && !m.to().type().http()
                    && m.state().declared().type().http()),
    PODS_FAIL(Scope.NEW, m -> m.after().passing().isEmpty()),
    CHECK_SHARED(Scope.NEW, m -> !m.otherUsers().isEmpty()),
    ONLY_FAILING(
            Scope.NEW,
            m -> m.state().settings().onlyFailing()
                    && m.working()
                    && !m.leavesBridge()
                    && m.before().passing().containsAll(m.after().passing())),
    PORT_NOT_FOLLOWED(Scope.NEW, m -> m.optional() && leavesServingPortUnasked(m)),
    LINT(
            Scope.NEW,
            m -> m.optional()
                    && ServiceLints.of(m.state().snapshot(), m.state().backend())
                            .filter(fault -> !fault.curable())
                            .isPresent()),
    UNFAITHFUL_BRIDGE(
            Scope.NEW, m -> m.working() && Bridges.isBridge(m.state(), m.to()) && !Bridges.faithful(m.state(), m.to())),
    DROPS_PODS(Scope.UNDECLARED, m -> !m.state().settings().force() && dropsPods(m)),
    UNVERIFIED(Scope.RISKY, Rule::unverified),
    UNSTEADY(Scope.RISKY, Rule::unsteady),
    UNREACHABLE(
            Scope.RISKY,
            m -> m.changesPort()
                    && Reachability.obstacle(m.state(), m.to())
                            .filter(o -> !o.gkeWillOpen())
                            .isPresent()),
    CLOSES_OLD_PORT(Scope.RISKY, Rule::closesOldPort),
    INGRESS_STALLED(
            Scope.RISKY,
            m -> m.optional()
                    && m.writesObject()
                    && IngressSyncErrors.stalled(m.state().snapshot(), m.state().backend())),
    UNWATCHED(Scope.RISKY, Rule::unwatched),

    /** Asked by the gate itself, of the other checks that one object governs. */
    OTHER_CHECK_DISAGREES(Scope.NEVER, m -> false);

    /** Which moves a rule is asked about. */
    private enum Scope {
        ALWAYS,
        /** Any check, even the one in force. Here and below, a return to the shadow check for cause is always right. */
        STANDING,
        /** Any check that takes a write, even one that only calls another off. */
        UNDECLARED,
        /** A check that is neither live nor declared. */
        NEW,
        /** Such a check for a backend with something to lose, unless the user forces it. */
        RISKY,
        NEVER
    }

    /** After a failure, a check must be clean for this long before a working backend moves to it. */
    static final Duration CLEAN = Duration.ofMinutes(10);

    private final Scope scope;

    @SuppressWarnings("ImmutableEnumChecker") // Each is a pure function.
    private final Predicate<Move> refuses;

    Rule(Scope scope, Predicate<Move> refuses) {
        this.scope = scope;
        this.refuses = refuses;
    }

    boolean refuses(Move move) {
        BackendState state = move.state();

        boolean asked = switch (scope) {
            case ALWAYS, STANDING -> true;
            case UNDECLARED -> !move.to().equals(state.declared());
            case NEW -> !move.standing();
            case RISKY ->
                !move.standing()
                        && !state.settings().force()
                        && !state.snapshot().files()
                        && move.risky();
            case NEVER -> false;
        };
        return asked && !waivedForShadow(move) && refuses.test(move);
    }

    /** A rollback leads to the shadow check too, and must no more lose pods on the way than any other rollout. */
    private boolean waivedForShadow(Move move) {
        return scope != Scope.ALWAYS
                && move.to().equals(move.state().shadow())
                && (move.standing() || (!move.optional() && !(this == DROPS_PODS && move.losesPods())));
    }

    private static boolean hidesClosedPort(Move move) {
        return move.state().ask(move.to(), move.survey().refusing()).anyPassed()
                && move.after().passing().isEmpty();
    }

    /** On another port the backend depends on a generated object, which is not worth it while the check works. */
    private static boolean leavesServingPortUnasked(Move move) {
        BackendState state = move.state();
        boolean asked = state.backend().flag("follow-port")
                || state.backend().setting("port") != null
                || !state.snapshot().mayPatch();
        return !asked
                && !state.snapshot().files()
                && move.to().port() != null
                && state.declared().port() == null
                && move.changesPort();
    }

    private static boolean dropsPods(Move move) {
        BackendState state = move.state();
        if (state.snapshot().files()) {
            return !move.standing() && state.rollout().usable().size() > 1;
        }
        return !move.rolloutRule().allows();
    }

    /** Port-forward passes by NetworkPolicies and meshes, so its 200 does not show that Google gets one. */
    private static boolean unverified(Move move) {
        boolean direct = move.state().evidence().probePath() == Evidence.ProbePath.DIRECT;
        return !move.state().allowsUnverified() && !move.proven() && !(direct && move.answered());
    }

    private static boolean unsteady(Move move) {
        BackendState state = move.state();
        List<Pod> pods = state.ask(move.to(), move.passing()).all().stream()
                .filter(ProbeResult::passed)
                .map(ProbeResult::pod)
                .toList();
        return !move.proven()
                && state.evidence().probePath() == Evidence.ProbePath.DIRECT
                && (!state.keepsPassing(move.to(), pods)
                        || pods.stream().anyMatch(pod -> state.failedLately(move.to(), pod)));
    }

    /** GKE closes one port in the firewall as it opens the other, whether or not it has moved the check yet. */
    private static boolean closesOldPort(Move move) {
        BackendState state = move.state();
        boolean between =
                move.changesPort() && move.to().port() != null && state.live().port() != null;
        return between
                && state.backend().neg()
                && !state.backend().gateway()
                && (move.optional() || move.inShadow().anyKnown());
    }

    private static boolean unwatched(Move move) {
        Snapshot snapshot = move.state().snapshot();
        boolean inTime = snapshot.now()
                .plus(snapshot.settings().timeToConfirm(move.to().timings()))
                .isBefore(snapshot.deadline());
        return !(inTime && snapshot.durable()) && (move.optional() || !move.proven());
    }
}
