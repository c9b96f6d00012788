package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The promise, under random histories. {@code -Dhistories=10000} runs more, and {@code -Dfirst=N} others. */
class SimulationTest {
    /** These guard against regressions. docs/safety.md says how often other seeds break a rule. */
    @Test
    void theHistoriesThatKeptThePromiseStillDo() {
        assertThat(LongStream.range(100, 250).boxed())
                .allSatisfy(seed -> assertThat(new History(seed, Referee.Sabotage.NONE).run())
                        .as("seed %d", seed)
                        .isEmpty());
    }

    @Test
    void norDoesAnyOfALongerRun() {
        long first = Long.getLong("first", 0);
        long count = Long.getLong("histories", 20);
        AtomicInteger writes = new AtomicInteger();
        List<String> broken = LongStream.range(first, first + count)
                .parallel()
                .boxed()
                .flatMap(seed -> {
                    History history = new History(seed, Referee.Sabotage.NONE);
                    Stream<String> found =
                            history.run().stream().limit(1).map(promise -> "seed " + seed + ": " + promise);
                    writes.addAndGet(history.writes());
                    return found;
                })
                .toList();

        broken.forEach(System.out::println);
        System.out.println(
                broken.stream().collect(Collectors.groupingBy(story -> story.split(" ", 4)[2], Collectors.counting())));
        System.out.printf("%d histories, %d writes, %d with a broken promise%n", count, writes.get(), broken.size());
        assertThat(broken.size()).isZero();
        assertThat(writes.get()).isPositive();
    }

    @Test
    void withoutVerificationAWorkingBackendIsMadeWorse() {
        assertThat(caught(Referee.Sabotage.NO_VERIFICATION, "WORSE")).isTrue();
    }

    @Test
    void namingBeforeCreatingLeavesANameDangling() {
        assertThat(caught(Referee.Sabotage.NAME_BEFORE_CREATING, "DANGLING")).isTrue();
    }

    @Test
    void unnamingFirstLeavesAPathOnTheWrongPort() {
        assertThat(caught(Referee.Sabotage.UNNAME_FIRST, "WRONG_PORT")).isTrue();
    }

    private static boolean caught(Referee.Sabotage sabotage, String promise) {
        return LongStream.range(0, 100)
                .anyMatch(seed ->
                        new History(seed, sabotage).run().stream().anyMatch(broken -> broken.startsWith(promise)));
    }
}
