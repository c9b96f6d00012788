package dev.probesync.plan.select;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.plan.observe.Settings;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Every change of a check passes here, an undo too. Where one object governs several checks, it must suit each. */
public final class Gate {
    /** The first rule that refuses, and the move that it refuses, which may be another check's. */
    public record Refusal(Rule rule, Move move) {}

    /** What another check of the group may object to. The reasons to wait are for the check that wants the move. */
    private static final Set<Rule> OWN_BUSINESS =
            EnumSet.of(Rule.UNWRITABLE, Rule.ONLY_FAILING, Rule.PORT_NOT_FOLLOWED, Rule.LINT, Rule.INGRESS_STALLED);

    private final Move stay;
    private final List<Move> others;
    private final List<Backend> unprovisioned;

    /** {@code surveys} and {@code backends} are all the Service's. */
    public Gate(Survey survey, List<Survey> surveys, List<Backend> backends) {
        Backend own = survey.state().backend();
        stay = stay(survey);
        others = surveys.stream()
                .filter(other -> !other.state()
                                .history()
                                .id()
                                .equals(survey.state().history().id())
                        && own.sharesObjectWith(other.state().backend()))
                .map(Gate::stay)
                .toList();
        unprovisioned = backends.stream()
                .filter(other -> other.healthCheck() == null && own.sharesObjectWith(other))
                .toList();
    }

    private static Move stay(Survey survey) {
        Map<Check, Forecast> known = new HashMap<>();
        return new Move(
                survey,
                check -> known.computeIfAbsent(check, c -> Forecast.of(survey, c)),
                survey.state().live());
    }

    public Survey survey() {
        return stay.survey();
    }

    public Move move(Check to) {
        return new Move(stay.survey(), stay.forecasts(), to);
    }

    /** What a write of the object for this check does to the other checks that the object governs. */
    public List<Move> alongWith(Check to) {
        return others.stream()
                .map(other -> new Move(
                        other.survey(),
                        other.forecasts(),
                        other.state().delivery().underObjectFor(to)))
                .toList();
    }

    public Optional<Refusal> refusal(Check to) {
        return refusal(to, Set.of());
    }

    /** For an object that the user will commit, and so write and watch for themselves. */
    public Optional<Refusal> refusalToCommit(Check to) {
        Set<Rule> waived = EnumSet.of(Rule.UNWATCHED, Rule.REFUSED_BY_API);
        waived.addAll(OWN_BUSINESS);
        return first(move(to), waived).or(() -> ofGroup(move(to), waived));
    }

    Optional<Refusal> refusal(Check to, Set<Rule> waived) {
        Move move = move(to);
        return first(move, waived).or(() -> move.writesObject() ? ofGroup(move, waived) : Optional.empty());
    }

    private Optional<Refusal> ofGroup(Move move, Set<Rule> waived) {
        List<Move> along = alongWith(move.to());
        // A port means a container's behind a NEG and a nodePort behind instance groups.
        boolean samePorts = Stream.concat(
                        unprovisioned.stream(),
                        along.stream().map(other -> other.state().backend()))
                .allMatch(other -> move.to().port() == null
                        || other.neg() == move.state().backend().neg());
        if (!samePorts || along.stream().anyMatch(other -> objects(other, move))) {
            return Optional.of(new Refusal(Rule.OTHER_CHECK_DISAGREES, move));
        }
        Set<Rule> notAsked = EnumSet.copyOf(OWN_BUSINESS);
        notAsked.addAll(waived);
        return along.stream().flatMap(other -> first(other, notAsked).stream()).findFirst();
    }

    /** Two checks that each took the object to their own probe would never stop. */
    private static boolean objects(Move other, Move own) {
        BackendState state = other.state();
        if (other.to().equals(state.declared())) {
            return false;
        }
        boolean followsProbe = own.state().wanted().equals(Optional.of(own.to()))
                && !own.to().equals(own.state().shadow());
        boolean probeAgrees = state.wanted()
                .filter(wanted ->
                        wanted.sameTarget(own.to()) && (!state.backend().gateway() || wanted.sameHost(own.to())))
                .isPresent();
        boolean pinnedElsewhere =
                Selection.pinned(state).filter(pin -> !pin.sameTarget(own.to())).isPresent();
        return !state.managed()
                || (pinnedElsewhere && own.state().settings().task() != Settings.Task.UNDO)
                || (followsProbe && !probeAgrees);
    }

    private static Optional<Refusal> first(Move move, Set<Rule> waived) {
        return Arrays.stream(Rule.values())
                .filter(rule -> !waived.contains(rule) && rule.refuses(move))
                .findFirst()
                .map(rule -> new Refusal(rule, move));
    }
}
