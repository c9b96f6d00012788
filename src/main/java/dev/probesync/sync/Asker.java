package dev.probesync.sync;

import static java.util.Objects.requireNonNull;

import dev.probesync.kube.Tunnel;
import dev.probesync.model.Answer;
import dev.probesync.model.Check;
import dev.probesync.model.Failure;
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
public record Asker(Evidence.Vantage vantage, BiFunction<Evidence.Target, Check, Answer> how, Executor executor) {
    private static final int AT_ONCE = 32;
    /** No further batch starts after this, or a thousand hanging pods would hold their Service up for hours. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    public static Asker nobody(Evidence.Vantage vantage) {
        return new Asker(vantage, (target, check) -> unasked(target), Runnable::run);
    }

    public static Asker direct(Prober prober, Executor executor) {
        return new Asker(
                Evidence.Vantage.DIRECT, (target, check) -> prober.ask(target.pod(), target.port(), check), executor);
    }

    public static Asker through(Tunnel tunnel, Prober prober, Executor executor) {
        return new Asker(
                Evidence.Vantage.TUNNEL,
                (target, check) -> tunnel.through(
                        target.pod(), target.port(), address -> prober.ask(target.pod(), address, check)),
                executor);
    }

    List<Answer> ask(Check check, List<Evidence.Target> targets) {
        if (vantage != Evidence.Vantage.TUNNEL) {
            return askEach(check, targets);
        }
        // A tunnel is dear, so one pod answers for its revision.
        Set<String> seen = new HashSet<>();
        Map<String, Answer> byRevision =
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

    private List<Answer> askEach(Check check, List<Evidence.Target> targets) {
        if (targets.size() == 1) {
            return List.of(how.apply(targets.get(0), check));
        }
        List<Answer> answers = new ArrayList<>();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (int from = 0; from < targets.size() && System.nanoTime() < deadline; from += AT_ONCE) {
            List<Evidence.Target> batch = targets.subList(from, Math.min(targets.size(), from + AT_ONCE));
            batch.stream()
                    .map(target -> CompletableFuture.supplyAsync(() -> how.apply(target, check), executor))
                    .toList()
                    .forEach(answer -> answers.add(Failure.join(answer)));
        }
        targets.stream().skip(answers.size()).map(Asker::unasked).toList().forEach(answers::add);
        return answers;
    }

    private static Answer unasked(Evidence.Target target) {
        return new Answer(target.pod(), Answer.Outcome.UNREACHABLE, "were not asked");
    }
}
