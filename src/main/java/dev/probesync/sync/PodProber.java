package dev.probesync.sync;

import static java.util.Objects.requireNonNull;

import dev.probesync.kube.Tunnel;
import dev.probesync.model.Check;
import dev.probesync.model.Failure;
import dev.probesync.model.ProbeResult;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.verify.Prober;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** A way to put a check to pods. */
public record PodProber(
        Evidence.ProbePath probePath, BiFunction<Evidence.Target, Check, ProbeResult> how, Executor executor) {
    private static final int AT_ONCE = 32;
    /** No further batch starts after this, or a thousand hanging pods would hold their Service up for hours. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    public static PodProber nobody(Evidence.ProbePath probePath) {
        return new PodProber(probePath, (target, check) -> unasked(target), Runnable::run);
    }

    public static PodProber direct(Prober prober, Executor executor) {
        return new PodProber(
                Evidence.ProbePath.DIRECT, (target, check) -> prober.ask(target.pod(), target.port(), check), executor);
    }

    public static PodProber through(Tunnel tunnel, Prober prober, Executor executor) {
        return new PodProber(
                Evidence.ProbePath.TUNNEL,
                (target, check) -> tunnel.through(
                        target.pod(), target.port(), address -> prober.ask(target.pod(), address, check)),
                executor);
    }

    List<ProbeResult> ask(Check check, List<Evidence.Target> targets) {
        if (probePath != Evidence.ProbePath.TUNNEL) {
            return askEach(check, targets);
        }
        // A tunnel is dear, so one pod answers for its revision.
        Set<String> seen = new HashSet<>();
        Map<String, ProbeResult> byRevision =
                askEach(
                                check,
                                targets.stream()
                                        .filter(t -> seen.add(t.pod().revision()))
                                        .toList())
                        .stream()
                        .collect(Collectors.toMap(a -> a.pod().revision(), a -> a));
        return targets.stream()
                .map(t -> requireNonNull(byRevision.get(t.pod().revision())).from(t.pod()))
                .toList();
    }

    private List<ProbeResult> askEach(Check check, List<Evidence.Target> targets) {
        if (targets.size() == 1) {
            return List.of(how.apply(targets.getFirst(), check));
        }
        List<ProbeResult> answers = new ArrayList<>();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (int from = 0; from < targets.size() && System.nanoTime() < deadline; from += AT_ONCE) {
            List<Evidence.Target> batch = targets.subList(from, Math.min(targets.size(), from + AT_ONCE));
            batch.stream()
                    .map(target -> CompletableFuture.supplyAsync(() -> how.apply(target, check), executor))
                    .toList()
                    .forEach(answer -> answers.add(Failure.join(answer)));
        }
        targets.stream().skip(answers.size()).map(PodProber::unasked).toList().forEach(answers::add);
        return List.copyOf(answers);
    }

    private static ProbeResult unasked(Evidence.Target target) {
        return new ProbeResult(target.pod(), ProbeResult.Outcome.UNREACHABLE, "were not asked");
    }
}
