package dev.probesync.plan.select;

import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckHistory.Entry;
import dev.probesync.model.CheckHistory.LastWrite;
import dev.probesync.model.Pod;
import dev.probesync.plan.observe.Settings;
import dev.probesync.plan.select.Decision.Basis;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses a backend's check, anew on every pass. It follows no state of a write, so a wrong one costs no recovery. */
public final class Selection {
    private static final Duration FIRST_RETRY = Duration.ofMinutes(10);

    /** A backend that is down has nothing to lose by a check that seems to fail. */
    private static final Set<Rule> HOPELESS = EnumSet.of(Rule.PODS_FAIL, Rule.FAILED_BEFORE);

    /** Going back to a check that was live needs only that the pods pass it. */
    private static final Set<Rule> WAIVED_TO_GO_BACK = EnumSet.complementOf(
            EnumSet.of(Rule.UNWRITABLE, Rule.SERVING_PORT_CLOSED, Rule.PODS_FAIL, Rule.DROPS_PODS, Rule.UNREACHABLE));

    private final Gate gate;
    private final Survey survey;
    private final BackendState state;

    private Selection(Gate gate) {
        this.gate = gate;
        survey = gate.survey();
        state = survey.state();
    }

    public static Decision choose(Gate gate) {
        return new Selection(gate).choose();
    }

    /** A contested check is left as others would have it. */
    static Optional<Check> pinned(BackendState state) {
        return state.history()
                .pin()
                .map(pin -> pin.cause() == CheckHistory.Pin.By.CONTESTED
                        ? state.shadow()
                        : state.delivery().writable(pin.check()));
    }

    private Decision choose() {
        if (!state.managed()) {
            return Decision.of(state.declared(), Basis.DECLARED);
        }
        boolean undone = state.history()
                .pin()
                .filter(pin -> pin.cause() == CheckHistory.Pin.By.UNDO)
                .isPresent();
        if (state.settings().task() == Settings.Task.UNDO && !undone) {
            return undo();
        }
        return pinned(state).map(this::held).or(this::abandoned).orElseGet(() -> {
            if (survey.uneventful()) {
                return Decision.of(state.declared(), Basis.DECLARED);
            }
            Optional<Gate.Refusal> refusal = state.wanted().flatMap(gate::refusal);
            Optional<Check> best = best(refusal);
            Check target = best.orElseGet(this::lastResort);
            boolean probed = state.wanted().equals(Optional.of(target));
            return probed
                    ? Decision.of(target, Basis.PROBE)
                    : new Decision(target, basis(target, best.isPresent()), refusal);
        });
    }

    private Basis basis(Check target, boolean works) {
        if (!works) {
            return survey.canServe().isEmpty() ? Basis.FALLBACK : Basis.LAST_RESORT;
        }
        return Bridges.isBridge(state, target)
                        && gate.move(target).after().passing().size()
                                == survey.canServe().size()
                ? Basis.BRIDGE
                : Basis.FALLBACK;
    }

    /** The first pinned check of a group speaks for the object. */
    private Decision held(Check pin) {
        boolean outranked = gate.move(pin).writesObject()
                && gate.alongWith(pin).stream()
                        .map(Move::state)
                        .anyMatch(other -> pinned(other).isPresent()
                                && other.history()
                                                .id()
                                                .compareTo(state.history().id())
                                        < 0
                                && !pinned(other).get().sameTarget(pin));
        return Decision.of(
                outranked ? state.declared() : Rule.UNWRITABLE.refuses(gate.move(pin)) ? resting() : pin, Basis.PIN);
    }

    private Decision undo() {
        Optional<LastWrite> write = state.history()
                .write()
                .filter(w -> !w.from().equals(w.to()) && w.purpose() != CheckHistory.Purpose.UNDO)
                .filter(w -> !state.history().entry(w.to()).failed(CheckHistory.Setback.Cause.REFUSED));
        if (write.isEmpty()) {
            return Decision.of(state.declared(), Basis.NOTHING_TO_UNDO);
        }
        // After a restore the earlier check is back already.
        Check earlier = write.get().purpose() == CheckHistory.Purpose.RESTORE
                ? state.declared()
                : state.delivery().writable(write.get().from());
        Move move = gate.move(earlier);
        Optional<Gate.Refusal> refusal = gate.refusal(earlier, EnumSet.complementOf(EnumSet.of(Rule.UNWRITABLE)))
                .or(() -> Optional.of(new Gate.Refusal(Rule.ONLY_FAILING, move))
                        .filter(r -> state.settings().onlyFailing() && move.working()))
                .or(() -> state.settings().force()
                                || move.standing()
                                || (state.pods().isEmpty()
                                        && (earlier.equals(state.shadow())
                                                || move.entry().healthyAt().isPresent()))
                        ? Optional.empty()
                        : harm(move));
        return new Decision(
                refusal.isEmpty() ? earlier : state.declared(),
                refusal.isEmpty() ? Basis.PIN : Basis.DECLARED,
                refusal);
    }

    /** The shadow check has no privilege here: the user has a working backend, and has not asked for an outage. */
    private Optional<Gate.Refusal> harm(Move move) {
        Forecast after = move.after();
        boolean evidence = after.hoped().isEmpty() && (move.proven() || move.answered());
        if (after.passing().isEmpty()
                || !after.passing().containsAll(move.before().passing())
                || (move.working() && !evidence)) {
            return Optional.of(
                    new Gate.Refusal(state.ask(move.to()).anyFailed() ? Rule.PODS_FAIL : Rule.UNVERIFIED, move));
        }
        return gate.refusal(move.to(), WAIVED_TO_GO_BACK);
    }

    private Optional<Decision> abandoned() {
        return state.history()
                .write()
                .filter(w -> w.atRisk()
                        && w.writer().equals(state.settings().writer())
                        && !state.snapshot().now().isBefore(state.snapshot().deadline()))
                .filter(w -> w.purpose() != CheckHistory.Purpose.FORCE
                        && harm(gate.move(w.from())).isEmpty())
                .map(w -> Decision.of(w.from(), Basis.ABANDONED));
    }

    /** Of the admitted checks, the one under which the most pods serve; among equals, the first in order of preference. */
    private Optional<Check> best(Optional<Gate.Refusal> refusal) {
        Optional<Forecast> wanted = state.wanted()
                .filter(check -> refusal.isEmpty())
                .map(check -> gate.move(check).after())
                .filter(f -> !f.passing().isEmpty());
        if (wanted.filter(f -> f.certain() == survey.canServe().size() || forced(f.check()))
                .isPresent()) {
            return wanted.map(Forecast::check);
        }
        // The way to another management port leads over the serving port.
        boolean stepAside =
                refusal.filter(r -> r.rule() == Rule.CLOSES_OLD_PORT).isPresent();
        List<Forecast> admitted = new ArrayList<>();
        for (Check check : candidates(stepAside)) {
            Forecast forecast = gate.move(check).after();
            if (!forecast.passing().isEmpty() && gate.refusal(check).isEmpty()) {
                admitted.add(forecast);
                if (forecast.certain() == survey.canServe().size()) {
                    break;
                }
            }
        }
        return admitted.stream()
                .filter(one -> admitted.stream()
                        .allMatch(
                                other -> one.passing().size() >= other.passing().size()
                                        || RolloutRule.of(survey, other, one).allows()))
                .max(Comparator.comparingLong((Forecast f) -> RolloutRule.staying(survey, f))
                        .thenComparingInt(f -> f.passing().size())
                        .thenComparingInt(Forecast::certain))
                .map(Forecast::check);
    }

    /** What the user forced stands against better counts, until it fails or another revision comes. */
    private boolean forced(Check check) {
        boolean byUser = state.settings().force()
                || state.history()
                        .write()
                        .filter(w -> w.purpose() == CheckHistory.Purpose.FORCE
                                && w.to().equals(check)
                                && noNewRevisionSince(w.at()))
                        .isPresent();
        return byUser && state.history().entry(check).setback().isEmpty();
    }

    private boolean noNewRevisionSince(Instant then) {
        Set<String> known = state.backend().pods().stream()
                .filter(pod -> !pod.meta().created().isAfter(then))
                .map(Pod::revision)
                .collect(Collectors.toSet());
        return survey.canServe().stream().allMatch(pod -> known.contains(pod.revision()));
    }

    /** In order of preference. A pending write comes before the live check, so that GKE is let finish. */
    private List<Check> candidates(boolean servingPortFirst) {

        Stream<Check> bridges = state.pods().stream().anyMatch(state.rollout()::outdated)
                ? Bridges.candidates(state).stream()
                        .filter(check -> gate.move(check).after().passing().size()
                                == survey.canServe().size())
                : Stream.empty();
        Stream<Check> others = Stream.of(
                        Stream.of(state.shadow()),
                        state.probed(),
                        bridges,
                        remembered().map(Entry::check))
                .flatMap(checks -> checks)
                .map(state.delivery()::writable);
        Stream<Check> all = Stream.of(state.wanted().stream(), Stream.of(state.declared(), state.live()), others)
                .flatMap(checks -> checks)
                .distinct();
        return (servingPortFirst ? all.sorted(Comparator.comparing(check -> check.port() != null)) : all).toList();
    }

    /** Those that were healthy last come first. */
    private Stream<Entry> remembered() {
        return state.history().entries().stream()
                .sorted(Comparator.comparing((Entry e) -> e.healthyAt().orElse(Instant.MIN))
                        .reversed());
    }

    /** No check is known to make a pod serve. Each that might gets one try, repeated with backoff. */
    private Check lastResort() {
        Check declared = state.declared();
        boolean mayStay = gate.refusal(declared).isEmpty();
        // A pod that says it is not ready is obeyed: no check is looked for that would get past it.
        boolean trialRuns = state.trialOf(declared)
                        .filter(w -> w.purpose() == CheckHistory.Purpose.RESTORE)
                        .isPresent()
                && !(declared.equals(state.live())
                        && survey.canServe().stream()
                                .allMatch(pod -> survey.verdict(pod).settled()));
        if (mayStay && (survey.canServe().isEmpty() || trialRuns)) {
            return declared;
        }
        boolean shadowMayWork = !state.ask(state.shadow(), survey.canServe()).allFailForAll();
        if (survey.canServe().isEmpty() || (shadowMayWork && !resting().equals(declared))) {
            return resting();
        }
        Optional<Check> wanted = state.wanted()
                .filter(check ->
                        !shadowMayWork && state.ask(check, survey.canServe()).anyPassed());
        return Stream.concat(candidates(false).stream().filter(this::worthATry), wanted.stream())
                .filter(check -> gate.refusal(check, HOPELESS).isEmpty())
                .findFirst()
                .orElseGet(this::resting);
    }

    /** The shadow check is never worse than no probesync, whatever Google is answered. */
    private Check resting() {
        return gate.refusal(state.shadow(), HOPELESS).isEmpty() ? state.shadow() : state.declared();
    }

    private boolean worthATry(Check check) {
        Entry entry = state.history().entry(check);
        if (check.equals(state.live()) || Reachability.blocks(survey, check)) {
            return false;
        }
        // Google may be answered better than probesync is.
        boolean untried = entry.healthyAt().isPresent()
                && survey.canServe().stream().anyMatch(pod -> !entry.health().containsKey(pod.revision()));
        boolean due = entry.setback()
                .filter(s -> !state.snapshot()
                        .within(s.at(), FIRST_RETRY.multipliedBy(1L << Math.min(6, Math.max(0, s.count() - 1)))))
                .filter(s -> !state.ask(check, survey.canServe()).allFailForAll())
                .isPresent();
        // A check that was live only in passing, and never healthy, is nobody's idea of one that works.
        boolean meant = entry.healthyAt().isPresent()
                || check.equals(state.shadow())
                || state.probed().anyMatch(check::equals);
        return untried || due || (meant && gate.move(check).after().unknown());
    }
}
