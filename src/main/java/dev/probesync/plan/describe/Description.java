package dev.probesync.plan.describe;

import dev.probesync.model.Diagnosis;
import dev.probesync.model.Reason;
import dev.probesync.model.State;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a user is told of one backend.
 *
 * @param recheck how soon it is worth looking again although nothing in the cluster changes
 */
public record Description(State state, Diagnosis diagnosis, List<Diagnosis> cautions, Optional<Duration> recheck) {
    static Description of(State state, Diagnosis diagnosis) {
        return new Description(state, diagnosis, List.of(), Optional.empty());
    }

    static Description skipped(Reason reason, String cause) {
        return of(State.SKIPPED, new Diagnosis(reason, cause));
    }

    static Description blocked(Diagnosis diagnosis) {
        return of(State.BLOCKED, diagnosis);
    }

    static Description drifted(Diagnosis diagnosis) {
        return of(State.DRIFTED, diagnosis);
    }

    static Description pending(Diagnosis diagnosis, int seconds) {
        return of(State.PENDING, diagnosis).again(Duration.ofSeconds(seconds));
    }

    public Description again(Duration after) {
        return new Description(
                state,
                diagnosis,
                cautions,
                recheck.filter(sooner -> sooner.compareTo(after) < 0).or(() -> Optional.of(after)));
    }

    Description and(String more) {
        return new Description(state, diagnosis.and(more), cautions, recheck);
    }

    Description caution(Diagnosis caution) {
        return new Description(
                state,
                diagnosis,
                Stream.concat(cautions.stream(), Stream.of(caution)).toList(),
                recheck);
    }

    /** For what cannot be judged, and is likely to be wrong. */
    static Description uncertain(Diagnosis caution) {
        return of(State.SKIPPED, caution).caution(caution);
    }
}
