package dev.probesync.explore;

import static dev.probesync.explore.Situation.A;
import static dev.probesync.explore.Situation.B;
import static dev.probesync.explore.Situation.EARLIER;
import static dev.probesync.explore.Situation.MANAGEMENT;

import dev.probesync.explore.Situation.App;
import dev.probesync.explore.Situation.Generated;
import dev.probesync.explore.Situation.Running;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckHistory.Entry;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Names;
import dev.probesync.model.Step;
import dev.probesync.model.Write;
import dev.probesync.plan.Plan;
import dev.probesync.plan.observe.Settings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Visits every state that the real planner can bring one backend into, in every order of probesync's steps, GKE's
 * reads and writes, the end of a rollout and the passing of time, with a bounded number of disturbances between them.
 */
final class Explorer {
    private static final Set<Check> ALL = Set.of(A, B, MANAGEMENT);

    private final Settings.Mode mode;
    private final int mostDisturbances;
    private final UnaryOperator<Situation> handicap;
    private final List<App> apps;
    private final Set<Situation> done = new HashSet<>();
    private final Set<Situation> open = new LinkedHashSet<>();
    private final Deque<Situation> waiting = new ArrayDeque<>();
    int atRest;

    /** {@code handicap} changes what the planner is shown, to prove that the explorer can fail. */
    Explorer(Settings.Mode mode, Predicate<String> revisions, int mostDisturbances, UnaryOperator<Situation> handicap) {
        this.mode = mode;
        apps = apps().stream().filter(app -> revisions.test(app.name())).toList();
        this.mostDisturbances = mostDisturbances;
        this.handicap = handicap;
    }

    private static List<App> apps() {
        List<App> apps = new ArrayList<>(List.of(new App("no probe", Optional.empty(), Set.of(A), Set.of(A))));
        for (Check probe : List.of(A, B, MANAGEMENT)) {
            Set<Check> others =
                    ALL.stream().filter(check -> !check.equals(probe)).collect(Collectors.toSet());
            apps.add(new App("only " + probe, Optional.of(probe), Set.of(probe), Set.of(probe)));
            apps.add(new App("all, probed on " + probe, Optional.of(probe), ALL, ALL));
            apps.add(new App("all but " + probe, Optional.of(probe), others, others));
            apps.add(new App("misleading on " + probe, Optional.of(probe), ALL, others));
            apps.add(new App("crossed on " + probe, Optional.of(probe), Set.of(probe), others));
        }
        return apps;
    }

    /** Returns how many states there are, or fails at the first that breaks a rule. */
    int explore() {
        for (App app : apps) {
            List<Running> pod = List.of(new Running(app, false, app.forGoogle().contains(A)));
            waiting.add(new Situation(pod, A, A, Optional.empty(), false, Optional.empty(), Optional.empty(), true, 0));
        }
        while (!waiting.isEmpty()) {
            visit(waiting.pop());
        }
        return done.size();
    }

    private void visit(Situation now) {
        if (done.contains(now)) {
            return;
        }
        require(open.add(now), "it can write for ever", now);
        Plan plan = handicap.apply(now).plan(mode);
        Situation synced = synced(now, plan, Integer.MAX_VALUE);
        judgeWrite(now, synced);
        List<Situation> quiet = Stream.of(
                        synced, gke(now), synced.equals(now) ? looked(timePasses(now)) : now, rolloutEnds(now))
                .filter(next -> !next.equals(now))
                .toList();
        if (quiet.isEmpty()) {
            judgeRest(now);
        }
        quiet.forEach(this::visit);
        open.remove(now);
        done.add(now);
        if (now.disturbances() < mostDisturbances) {
            disturbances(now, plan)
                    .filter(next -> !next.equals(now))
                    .map(Situation::disturbed)
                    .forEach(waiting::push);
        }
    }

    /** Minutes do not pass without probesync looking. */
    private Situation looked(Situation now) {
        return now.recording(handicap.apply(now).plan(mode).records().stream().findFirst());
    }

    private void judgeWrite(Situation before, Situation after) {
        Check to = after.declared();
        require(before.dangles() || !after.dangles(), "a name dangles", before);
        if (!to.equals(before.declared()) && !to.equals(before.live()) && !to.equals(before.shadow())) {
            require(ALL.contains(to), "a path is sent to the wrong port", before);
            boolean working = before.shown() && before.up(before.live()) && before.up(before.declared());
            require(
                    !working || before.passesForUs(to) || before.up(to),
                    "a working backend is sent to a check that its pods fail",
                    before);
        }
    }

    private void judgeRest(Situation now) {
        atRest++;
        require(!now.dangles(), "it rests with a dangling name", now);
        require(now.up(now.live()) || !now.up(now.shadow()), "it rests down although the shadow check works", now);
        boolean contested = now.history().flatMap(CheckHistory::pin).isPresent() && now.disturbances() >= 3;
        Stream<Check> known = Stream.concat(
                now.revisions().get(0).app().probe().stream(),
                now.history().stream().flatMap(h -> h.entries().stream()).map(Entry::check));
        require(
                now.up(now.live()) || contested || known.noneMatch(check -> now.up(check) && now.passesForUs(check)),
                "it rests down although a check that it knows works",
                now);
    }

    /** One step of probesync's, of which only so many writes are made before it dies. */
    private static Situation synced(Situation now, Plan plan, int writes) {
        Situation next = now.recording(plan.records().stream().findFirst());
        if (plan.steps().isEmpty()) {
            return next;
        }
        Step step = plan.steps().get(0);
        Optional<CheckHistory> record = step.records().stream()
                .findFirst()
                .map(r -> writes >= step.due().size() ? r.written() : r);
        next = next.recording(record.or(next::history));
        for (Write write : step.due().subList(0, Math.min(writes, step.due().size()))) {
            next = written(next, write);
        }
        return next;
    }

    private static Situation written(Situation now, Write write) {
        return switch (write) {
            case Write.PatchHealthCheck patch ->
                now.with(now.live().withPath(patch.to().path()), now.shadow());
            case Write.ApplyBackendConfig apply ->
                now.with(
                        Optional.of(new Generated(
                                apply.check(),
                                apply.marks(),
                                now.object().map(Generated::annotations).orElse(Map.of()))),
                        now.named());
            case Write.AnnotateService annotate ->
                now.with(
                        now.object().map(o -> new Generated(o.spec(), o.marks(), annotate.annotations())),
                        annotate.annotations().containsKey(Names.BACKEND_CONFIG));
            default -> now.with(Optional.empty(), now.named());
        };
    }

    /** GKE reads the object, and applies what it read at any later moment. */
    private static Situation gke(Situation now) {
        return now.read()
                .map(spec -> now.with(now.under(spec), now.shadow()).reading(Optional.empty()))
                .orElse(now.declared().equals(now.live()) ? now : now.reading(Optional.of(now.spec())));
    }

    private static Situation rolloutEnds(Situation now) {
        return now.with(
                now.revisions()
                        .subList(now.revisions().size() - 1, now.revisions().size()),
                now.shown());
    }

    private static Situation timePasses(Situation now) {
        List<Running> pods = now.revisions().stream()
                .map(pod -> new Running(pod.app(), false, pod.app().forGoogle().contains(now.live())))
                .toList();
        return now.with(pods, true)
                .with(
                        now.object()
                                .map(o -> new Generated(
                                        o.spec(),
                                        new BackendConfig.Marks(
                                                EARLIER, o.marks().servingPath()),
                                        Map.of())),
                        now.named())
                .recording(now.history().map(Explorer::aged));
    }

    private static CheckHistory aged(CheckHistory history) {
        CheckHistory.Seen seen = history.seen();
        CheckHistory aged = history.withEntries(history.entries().stream()
                        .map(e -> new Entry(
                                e.check(),
                                e.healthyAt().map(at -> EARLIER),
                                e.health(),
                                e.setback()
                                        .map(s -> new CheckHistory.Setback(
                                                s.cause(), "", EARLIER, s.count(), s.message())),
                                e.lenientOn()))
                        .toList())
                .with(new CheckHistory.Seen(seen.live(), EARLIER, seen.declared(), seen.fromConfig(), seen.overtaken()))
                .withReverts(Collections.nCopies(history.revertedAt().size(), EARLIER));
        return history.write()
                .map(w -> aged.with(new CheckHistory.LastWrite(
                        w.from(), w.to(), w.purpose(), w.phase(), w.writer(), EARLIER, w.healthy())))
                .orElse(aged);
    }

    private Stream<Situation> disturbances(Situation now, Plan plan) {
        Running oldest = now.revisions().get(0);
        Stream<Situation> rollouts = apps.stream()
                .filter(app -> !app.equals(oldest.app()))
                .map(app -> now.with(List.of(oldest, new Running(app, true, false)), false));
        Stream<Situation> kills = plan.steps().stream()
                .limit(1)
                .flatMap(step -> IntStream.range(0, step.due().size()).mapToObj(writes -> synced(now, plan, writes)));
        Stream<Situation> tools = Stream.of(now.with(now.object(), false), now.with(Optional.empty(), now.named()));
        // An edit counts if it leaves a trace, so probesync is up to date before it and reads the check after it.
        Stream<Situation> edits = Stream.of(A, B)
                .filter(edit -> synced(now, plan, 0).equals(now)
                        && plan.steps().isEmpty()
                        && now.read().isEmpty()
                        && !edit.path().equals(now.live().path())
                        && !edit.path().equals(now.declared().path())
                        && now.history().stream()
                                .allMatch(h -> h.seen().overtaken().isEmpty()))
                .map(edit -> now.with(now.live().withPath(edit.path()), edit))
                .map(this::looked);
        return Stream.of(rollouts, kills, tools, edits).flatMap(next -> next);
    }

    private void require(boolean kept, String rule, Situation now) {
        if (!kept) {
            List<String> path = Stream.concat(open.stream(), Stream.of(now))
                    .map(s -> "%s live %s, declared %s, read %s, shadow %s"
                            .formatted(
                                    s.revisions(),
                                    s.live(),
                                    s.declared(),
                                    s.read().map(CheckSpec::path),
                                    s.shadow()))
                    .toList();
            throw new AssertionError(rule + ":\n"
                    + String.join("\n", path.subList(Math.max(0, path.size() - 14), path.size())) + "\n"
                    + now.history());
        }
    }
}
