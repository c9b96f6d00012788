package dev.probesync.plan.select;

import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckHistory.Observation;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.ProbeResults;
import dev.probesync.model.Ref;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which of the pods that can serve would be healthy under a check. The load balancer's word on the live check comes
 * first, then its last word on this one, then the pod's own answer.
 *
 * @param passing those that would be, as far as can be told
 * @param hoped those of them for which only a trial can show it
 * @param doubted those of them that fail the live check when probesync asks
 * @param unknown whether some other pod might be too
 */
public record Forecast(Check check, Set<Ref> passing, Set<Ref> hoped, Set<Ref> doubted, boolean unknown) {

    private enum Outlook {
        PASS,
        FAIL,
        UNKNOWN
    }

    static Forecast of(Survey survey, Check check) {
        BackendState state = survey.state();
        if (Reachability.blocks(survey, check)) {
            return new Forecast(check, Set.of(), Set.of(), Set.of(), false);
        }
        ProbeResults answers = state.ask(check, survey.canServe());
        Map<Ref, ProbeResult> byPod = answers.reached();
        Map<Outlook, Set<Ref>> outlooks = new EnumMap<>(Outlook.class);
        survey.canServe().stream().collect(Collectors.groupingBy(Pod::revision)).forEach((revision, pods) -> {
            Optional<Observation> last =
                    Optional.ofNullable(state.history().entry(check).health().get(revision));
            // One pod on a dead node, or one that there was no time for, is taken to be like the others.
            Optional<ProbeResult> typical = pods.stream()
                    .flatMap(pod -> Stream.ofNullable(byPod.get(pod.ref())))
                    .min(Comparator.comparing(ProbeResult::passed));
            for (int i = 0; i < pods.size(); i++) {
                Pod pod = pods.get(i);
                Optional<ProbeResult> answer =
                        Optional.ofNullable(byPod.get(pod.ref())).or(() -> typical);
                boolean spared =
                        100 * (i + 1) <= last.map(Observation::healthyPercent).orElse(100) * pods.size();
                Outlook outlook = (check.equals(state.live())
                                ? reported(survey, pod, answer)
                                : Optional.<Outlook>empty())
                        .orElseGet(() -> expected(last, spared, answer, state.probedBy(pod, check)));
                outlooks.computeIfAbsent(outlook, o -> new HashSet<>()).add(pod.ref());
            }
        });
        Set<Ref> passing = new HashSet<>(outlooks.getOrDefault(Outlook.PASS, Set.of()));
        Set<Ref> unknown = outlooks.getOrDefault(Outlook.UNKNOWN, Set.of());
        Set<Ref> hoped = unknown.isEmpty() ? Set.of() : hoped(survey, check, passing, unknown);
        passing.addAll(hoped);
        Set<Ref> doubted = check.equals(state.live()) ? doubted(survey, answers, passing) : Set.of();
        return new Forecast(check, passing, hoped, doubted, hoped.size() < unknown.size());
    }

    /** What the load balancer calls healthy is working, whatever the pod tells probesync. */
    private static Optional<Outlook> reported(Survey survey, Pod pod, Optional<ProbeResult> answer) {
        boolean onTrial = survey.state().trialOf(survey.state().live()).isPresent();
        // Health that is left over must not call off the next write, or two checks could take turns for ever.
        if (survey.verdict(pod) == Survey.Verdict.HEALTHY_SO_FAR
                && !survey.state().live().equals(survey.state().declared())) {
            return Optional.empty();
        }
        return switch (survey.verdict(pod)) {
            case HEALTHY -> Optional.of(Outlook.PASS);
            case UNHEALTHY -> Optional.of(Outlook.FAIL);
            case HEALTHY_SO_FAR ->
                answer.filter(ProbeResult::failsForAll).isPresent() ? Optional.empty() : Optional.of(Outlook.PASS);
            case UNHEALTHY_SO_FAR -> answer.filter(a -> a.failed() && !onTrial).map(a -> Outlook.FAIL);
            case NONE -> Optional.empty();
        };
    }

    /** {@code spared}: the pod is within the share that was healthy last time. Unasked, a pod is taken to pass its own probe. */
    private static Outlook expected(
            Optional<Observation> last, boolean spared, Optional<ProbeResult> answer, boolean ownProbe) {
        boolean failsForAll = answer.filter(ProbeResult::failsForAll).isPresent();
        if (last.filter(o -> !o.podsAgree()).isPresent()) {
            return spared && !failsForAll ? Outlook.PASS : Outlook.FAIL;
        } else if (answer.filter(ProbeResult::passed).isPresent()) {
            return Outlook.PASS;
        } else if (last.isPresent()) {
            return !spared ? Outlook.FAIL : failsForAll ? Outlook.UNKNOWN : Outlook.PASS;
        }
        return failsForAll ? Outlook.FAIL : answer.isEmpty() && ownProbe ? Outlook.PASS : Outlook.UNKNOWN;
    }

    /**
     * A trial runs until the load balancer has spoken. The shadow check is the measure of the promise, so it gets the
     * benefit of the doubt, unless it has failed before on pods that answered probesync in the same way.
     */
    private static Set<Ref> hoped(Survey survey, Check check, Set<Ref> passing, Set<Ref> unknown) {
        BackendState state = survey.state();
        boolean shadow = check.equals(state.shadow());
        Optional<CheckHistory.Setback> setback = state.history().entry(check).setback();
        boolean onTrial = state.trialOf(check)
                .filter(write -> setback.filter(s -> s.at().isAfter(write.at())).isEmpty())
                .isPresent();
        if (onTrial
                || (shadow
                        && (check.equals(state.live())
                                || passing.containsAll(of(survey, state.live()).passing())))) {
            return unknown;
        }
        Map<Ref, ProbeResult> answers = state.ask(check, survey.canServe()).reached();
        Optional<String> believed = setback.map(CheckHistory.Setback::message);
        return unknown.stream()
                .filter(pod -> shadow && !believed.equals(Optional.of(HealthLearning.answerOf(answers, pod))))
                .collect(Collectors.toSet());
    }

    /** One failure may be a hiccup of ours. A second is a pod that has changed, or a path that passes by chance. */
    private static Set<Ref> doubted(Survey survey, ProbeResults answers, Set<Ref> passing) {
        BackendState state = survey.state();
        List<Pod> suspects = answers.all().stream()
                .filter(answer -> passing.contains(answer.pod().ref()))
                .filter(answer -> answer.failsForAll() || (answer.passed() && state.changed() && state.watched()))
                .map(ProbeResult::pod)
                .toList();
        if (suspects.isEmpty() || state.keepsPassing(state.live(), suspects)) {
            return Set.of();
        }
        return suspects.stream()
                .filter(pod -> state.failedLately(state.live(), pod))
                .map(Pod::ref)
                .collect(Collectors.toSet());
    }

    /** Whether more pods that cannot serve would get traffic under the check than under the shadow check. */
    static boolean misdirects(Survey survey, Check check) {
        int misdirected = misdirected(survey, check).size();
        return misdirected > 0
                && misdirected > misdirected(survey, survey.state().shadow()).size();
    }

    static List<Pod> misdirected(Survey survey, Check check) {
        BackendState state = survey.state();
        Map<Ref, ProbeResult> answers = state.ask(check, survey.cannotServe()).reached();
        Map<String, Observation> health = state.history().entry(check).health();
        return survey.cannotServe().stream()
                // A pod that passes its own probe is ready, and the kubelet has yet to say so.
                .filter(pod -> pod.containersReady() || !passesOwnProbe(state, pod))
                .filter(pod -> Optional.ofNullable(answers.get(pod.ref()))
                        .map(answer -> answer.passed()
                                || (!answer.failsForAll()
                                        && (check.equals(state.shadow())
                                                || Observation.HEALTHY.equals(health.get(pod.revision())))))
                        .orElse(check.equals(state.shadow())))
                .toList();
    }

    private static boolean passesOwnProbe(BackendState state, Pod pod) {
        return state.rollout()
                .of(pod)
                .check()
                .filter(own ->
                        own.port() == null && state.ask(own, List.of(pod)).anyPassed())
                .isPresent();
    }

    /** Whether it would pass on a pod that is not serving under the other check, or is in doubt there. */
    public boolean gainsOver(Forecast other) {
        return passing.stream().anyMatch(pod -> !other.passing.contains(pod) || other.doubted.contains(pod));
    }

    /** Whether it is known, and not only hoped, to make a pod serve. */
    boolean anyKnown() {
        return passing.size() > hoped.size();
    }

    int certain() {
        return (int) passing.stream()
                .filter(pod -> !hoped.contains(pod) && !doubted.contains(pod))
                .count();
    }
}
