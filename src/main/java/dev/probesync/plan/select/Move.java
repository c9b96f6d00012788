package dev.probesync.plan.select;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.BackendService;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.plan.desired.DesiredCheck;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One backend's check going to another, with the facts that the gate's rules ask about it. */
public record Move(Survey survey, Function<Check, Forecast> forecasts, Check to) {
    public BackendState state() {
        return survey.state();
    }

    /** What the backend has without the move: the live check, or the declared one if that is on its way and no worse. */
    public Forecast before() {
        Forecast live = forecasts.apply(state().live());
        Forecast declared = forecasts.apply(state().declared());
        return declared.certain() > live.passing().size() ? declared : live;
    }

    public Forecast after() {
        return forecasts.apply(to);
    }

    Forecast inShadow() {
        return forecasts.apply(state().shadow());
    }

    CheckHistory.Entry entry() {
        return state().history().entry(to);
    }

    /** The pods that would serve after it. */
    List<Pod> passing() {
        return survey.canServe().stream()
                .filter(pod -> after().passing().contains(pod.ref()))
                .toList();
    }

    /** Whether it needs no new write, or only calls one off. */
    boolean standing() {
        return to.equals(state().live()) || to.equals(state().declared());
    }

    /** Whether there is anything to lose. */
    public boolean working() {
        return !before().passing().isEmpty();
    }

    /** Whether a mistake would leave it worse off than it is, or than it would be under the shadow check. */
    boolean risky() {
        return working() || inShadow().anyKnown();
    }

    /** Whether the backend is as well off without it. */
    public boolean optional() {
        return working() && !after().gainsOver(before()) && !lenient(state().live());
    }

    /** Whether fewer pods would serve after it than are sure to now. */
    boolean losesPods() {
        return after().passing().size() < before().certain();
    }

    /** A bridge is probesync's own doing, and was never meant to stay. */
    boolean leavesBridge() {
        return state().history()
                .write()
                .filter(w -> w.purpose() == CheckHistory.Purpose.BRIDGE && w.to().equals(state().live()))
                .isPresent();
    }

    /** Whether the load balancer has found the check healthy on every revision that would serve after it. */
    boolean proven() {
        return passing().stream()
                .allMatch(pod ->
                        CheckHistory.Observation.HEALTHY.equals(entry().health().get(pod.revision())));
    }

    /** Whether a pod of every revision that would serve after it has answered 200. */
    boolean answered() {
        Set<String> passed = state().ask(to, passing()).all().stream()
                .filter(ProbeResult::passed)
                .map(a -> a.pod().revision())
                .collect(Collectors.toSet());
        return passing().stream().allMatch(pod -> passed.contains(pod.revision()));
    }

    /**
     * Whether the check sends traffic to pods that cannot serve, and the shadow check would not. Where the shadow check
     * would leave nothing serving, some working pods are still better than none. An override is the user's own choice.
     */
    boolean lenient(Check check) {
        BackendState state = state();
        boolean overridden = state.desired()
                        .filter(d -> d.source() == DesiredCheck.Source.OVERRIDES)
                        .isPresent()
                && state.wanted().equals(Optional.of(check))
                && survey.refusing().isEmpty();
        if (overridden
                || check.equals(state.shadow())
                || (Bridges.isBridge(state, check) && Bridges.named(state, check))) {
            return false;
        }
        boolean now = Forecast.misdirects(survey, check);
        return (now
                        || (!survey.canServe().isEmpty()
                                && !state.history().entry(check).lenientOn().isEmpty()))
                && (inShadow().anyKnown()
                        || (Bridges.isBridge(state, check)
                                && state.probed()
                                        .anyMatch(own -> forecasts.apply(own).anyKnown()))
                        || (now && forecasts.apply(check).passing().isEmpty()));
    }

    /** A pending write may land at any moment, so the move must be right from either check. For one that cannot stay, the shadow check stands in. */
    public RolloutRule rolloutRule() {
        return Stream.of(state().live(), state().declared())
                .map(from -> lenient(from) ? state().shadow() : from)
                .map(from -> ruleFrom(forecasts.apply(from)))
                .filter(rule -> !rule.allows())
                .findFirst()
                .orElse(RolloutRule.KEEPS_PODS);
    }

    private RolloutRule ruleFrom(Forecast from) {
        RolloutRule rule = RolloutRule.of(survey, from, after());
        boolean loses = (rule == RolloutRule.SWITCHES || rule == RolloutRule.BELOW_HALF)
                && after().passing().size() < from.passing().size();
        return loses && !standing() && (Surging.morePodsComing(state(), to) || Surging.expected(state()))
                ? RolloutRule.MORE_COMING
                : rule;
    }

    boolean changesPort() {
        return !Objects.equals(to.port(), state().live().port());
    }

    boolean writesObject() {
        return state().delivery().toward(to).writesObject();
    }

    /** The backend services that use the check for other endpoints than this backend's. */
    public List<BackendService> otherUsers() {
        BackendService own = state().backend().backendService();
        return own == null
                ? List.of()
                : state().evidence().usersOf(requireNonNull(own.check())).stream()
                        .filter(user -> !own.groups().containsAll(user.groups())
                                || (!state().backend().neg() && !user.id().equals(own.id())))
                        .toList();
    }
}
