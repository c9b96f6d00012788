package dev.probesync.plan.select;

import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckHistory.Entry;
import dev.probesync.model.CheckHistory.LastWrite;
import dev.probesync.model.CheckHistory.Observation;
import dev.probesync.model.CheckHistory.Setback;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.Ref;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Adds to a check's history what the load balancer and the pods make of it. */
final class HealthLearning {
    private HealthLearning() {}

    /** From the load balancer and the pods: how each revision fares under the live check. */
    static Survey fromHealth(Survey survey) {
        BackendState state = survey.state();
        if (state.backend().pods().isEmpty() || !state.managed()) {
            return survey;
        }
        Entry live = state.history().entry(state.live());
        CheckHistory history =
                survey.verdicts().isEmpty() && survey.cannotServe().isEmpty()
                        ? state.history()
                        : state.history().with(observed(survey, live));
        // Until a write is live, whatever health is lost is lost to another check.
        history = history.write()
                .filter(w -> w.open()
                        && !w.to().equals(state.live())
                        && !survey.verdicts().isEmpty())
                .map(w -> w.after(survey.healthyByRevision()))
                .map(history::with)
                .orElse(history);
        Set<String> running = state.backend().pods().stream().map(Pod::revision).collect(Collectors.toSet());
        return survey.with(history.withEntries(history.entries().stream()
                .map(entry -> current(entry, running, state.backend().revisions()))
                .toList()));
    }

    private static Entry observed(Survey survey, Entry entry) {
        BackendState state = survey.state();
        Instant now = state.snapshot().now();
        Map<String, Observation> health = new TreeMap<>(entry.health());
        survey.canServe().stream()
                .filter(pod -> survey.verdict(pod).settled())
                .map(Pod::revision)
                .distinct()
                .forEach(revision -> observation(survey, revision).ifPresent(seen -> health.put(revision, seen)));
        Predicate<Predicate<Observation>> newly = test -> health.entrySet().stream()
                .anyMatch(e -> test.test(e.getValue())
                        && Optional.ofNullable(entry.health().get(e.getKey()))
                                .filter(test)
                                .isEmpty());

        Set<String> lenientOn = new TreeSet<>(entry.lenientOn());
        if (state.changed() && Forecast.misdirects(survey, state.live())) {
            Forecast.misdirected(survey, state.live()).forEach(pod -> lenientOn.add(pod.revision()));
        }
        return new Entry(
                entry.check(),
                newly.test(o -> o.healthyPercent() > 0) ? Optional.of(now) : entry.healthyAt(),
                health,
                newly.test(o -> !o.podsAgree()) ? setback(survey, entry) : entry.setback(),
                lenientOn);
    }

    /** Empty unless a pod is unhealthy that probesync did not see fail for certain. */
    static Optional<Setback> setback(Survey survey, Entry entry) {
        BackendState state = survey.state();
        Map<Ref, ProbeResult> answers =
                state.ask(state.live(), survey.canServe()).reached();
        return survey.canServe().stream()
                .filter(pod -> survey.verdict(pod).unhealthy()
                        && Optional.ofNullable(answers.get(pod.ref()))
                                .filter(ProbeResult::failsForAll)
                                .isEmpty())
                .findFirst()
                .map(pod -> new Setback(
                        Setback.Cause.UNHEALTHY,
                        state.backend().revisions(),
                        state.snapshot().now(),
                        entry.setback().map(Setback::count).orElse(0) + 1,
                        answerOf(answers, pod.ref())));
    }

    static String answerOf(Map<Ref, ProbeResult> answers, Ref pod) {
        return Optional.ofNullable(answers.get(pod))
                .map(answer -> Integer.toString(answer.status()))
                .orElse("unreachable");
    }

    private static Optional<Observation> observation(Survey survey, String revision) {
        BackendState state = survey.state();
        List<Pod> pods = survey.canServe().stream()
                .filter(pod -> pod.revision().equals(revision))
                .toList();
        List<Pod> unhealthy = pods.stream()
                .filter(pod -> survey.verdict(pod) == Survey.Verdict.UNHEALTHY)
                .toList();
        long agreed = state.ask(state.live(), unhealthy).all().stream()
                .filter(ProbeResult::failsForAll)
                .count();
        if (agreed < unhealthy.size()) {
            // An outage that a firewall explains is not the check's, unless our move to that port caused it.
            boolean excused = survey.blocked()
                    && state.trialOf(state.live()).filter(LastWrite::wasWorking).isEmpty();
            return excused
                    ? Optional.empty()
                    : Optional.of(new Observation(100 * (pods.size() - unhealthy.size()) / pods.size(), false));
        }
        return pods.stream().anyMatch(pod -> survey.verdict(pod) == Survey.Verdict.HEALTHY)
                ? Optional.of(Observation.HEALTHY)
                        .filter(healthy -> pods.stream()
                                        .noneMatch(pod -> survey.verdict(pod) == Survey.Verdict.UNHEALTHY_SO_FAR)
                                || state.history().entry(state.live()).setback().isEmpty())
                : Optional.of(Observation.FAILING).filter(failing -> unhealthy.size() == pods.size());
    }

    /** Drops what was about revisions that have gone. A failure that only Google saw outlives them, or every deploy would repeat it. */
    private static Entry current(Entry entry, Set<String> running, String revisions) {
        Map<String, Observation> health = new TreeMap<>(entry.health());
        health.keySet().retainAll(running);
        Set<String> lenientOn = new TreeSet<>(entry.lenientOn());
        lenientOn.retainAll(running);
        boolean proven = running.stream().allMatch(revision -> Observation.HEALTHY.equals(health.get(revision)));
        Optional<Setback> setback = entry.setback()
                .filter(s -> s.cause() == Setback.Cause.UNHEALTHY
                        ? !proven
                        : revisions.isEmpty() || s.revisions().equals(revisions));
        return new Entry(entry.check(), entry.healthyAt(), health, setback, lenientOn);
    }
}
