package dev.probesync.plan;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckHistory.LastWrite;
import dev.probesync.model.CheckHistory.Phase;
import dev.probesync.model.Cluster;
import dev.probesync.model.ComputeId;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Finding;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ingress;
import dev.probesync.model.Ref;
import dev.probesync.model.State;
import dev.probesync.model.Step;
import dev.probesync.model.Write;
import dev.probesync.plan.deliver.Next;
import dev.probesync.plan.deliver.Orphans;
import dev.probesync.plan.deliver.Provisioning;
import dev.probesync.plan.describe.DeliveryDiagnosis;
import dev.probesync.plan.describe.Describer;
import dev.probesync.plan.describe.Description;
import dev.probesync.plan.describe.Findings;
import dev.probesync.plan.describe.ProvisioningDiagnosis;
import dev.probesync.plan.describe.RolloutDiagnosis;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.lint.DeadEnds;
import dev.probesync.plan.lint.RouteLints;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Settings;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.Backends;
import dev.probesync.plan.resolve.Frontends;
import dev.probesync.plan.resolve.GkeDefaults;
import dev.probesync.plan.select.BackendState;
import dev.probesync.plan.select.Bridges;
import dev.probesync.plan.select.Decision;
import dev.probesync.plan.select.Gate;
import dev.probesync.plan.select.Learning;
import dev.probesync.plan.select.Selection;
import dev.probesync.plan.select.Surging;
import dev.probesync.plan.select.Survey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Turns what was observed of a Service into a plan: observe, learn, choose, deliver, describe. */
public final class Planner {
    /** How long another process's record keeps us from writing. After that it is taken to have died. */
    private static final Duration CLAIM = Duration.ofSeconds(30);

    /** Often enough that the way back is written within 15 s of a loss. */
    private static final int WATCH_SECONDS = 10;

    /** For a write that can follow as soon as GKE is done. */
    private static final int FOLLOW_SECONDS = 3;

    private final Snapshot snapshot;
    private final List<Backend> backends;
    private final List<Finding> findings = new ArrayList<>();
    private final Map<String, CheckHistory> records = new TreeMap<>();
    private final List<Step> steps = new ArrayList<>();

    private Planner(Snapshot snapshot, List<Backend> backends) {
        this.snapshot = snapshot;
        this.backends = backends;
    }

    public static Plan plan(Snapshot snapshot, Evidence evidence, Ref service, List<CheckHistory> stored) {
        Planner planner = new Planner(snapshot, Backends.of(snapshot, service));
        planner.findings.addAll(DeadEnds.of(snapshot, service));
        // A Service that a frontend still names may be back in a moment.
        boolean tidy = planner.findings.isEmpty()
                && !snapshot.files()
                && snapshot.mayWriteObjects()
                && snapshot.settings().task() != Settings.Task.UNDO;
        stored.stream()
                .filter(record -> checkExists(snapshot, record))
                .forEach(record -> planner.records.put(record.id(), record));
        List<Survey> surveys = Survey.all(snapshot, evidence, planner.backends, stored);
        surveys.forEach(survey -> planner.decide(new Gate(survey, surveys, planner.backends)));
        planner.backends.stream()
                .filter(backend -> backend.healthCheck() == null)
                .forEach(backend -> planner.provision(backend, stored));
        stored.stream()
                .filter(record -> surveys.stream()
                        .noneMatch(survey -> survey.state().history().id().equals(record.id())))
                .forEach(record -> planner.endSurge(evidence, service, record));
        if (tidy) {
            Orphans.of(snapshot, service, planner.backends).forEach(orphan -> planner.remove(service, orphan));
        }
        planner.steps.sort(Comparator.comparing(Step::optional));
        return new Plan(
                planner.findings,
                List.copyOf(planner.records.values()),
                planner.steps,
                surveys.stream()
                        .map(Survey::state)
                        .anyMatch(state -> state.managed() && !state.live().equals(state.declared())));
    }

    /** A history outlives its Ingress, which may be back in a moment, and goes with the check. */
    private static boolean checkExists(Snapshot snapshot, CheckHistory record) {
        return snapshot.cloud()
                .flatMap(cloud -> ComputeId.parse(record.id()).map(cloud::check))
                .filter(check -> check.incarnation().equals(record.incarnation()))
                .isPresent();
    }

    private void decide(Gate gate) {
        BackendState state = gate.survey().state();
        Decision decision = Selection.choose(gate);
        Check target = decision.target();
        Next next = state.managed()
                ? state.delivery().next(target)
                : state.delivery().urgent(Optional.of(target)).orElse(Next.DONE);
        Surging.Progress surging = Surging.next(state, decision.awaitsPods());
        // The check's own write comes first, and a surge is recorded only with its write.
        Optional<Write.PatchDeployment> surge =
                surging.write().filter(write -> next.writes().isEmpty());
        CheckHistory history = settled(state, decision);
        Survey survey = gate.survey().with(surging.write().isEmpty() ? history.withSurge(surging.surge()) : history);
        if (survey.state().history().worthKeeping()) {
            records.put(state.history().id(), survey.state().history());
        }
        // Waiting out a claim would leave a name dangling, or a port closed, for half a minute.
        Optional<LastWrite> claim = state.history()
                .write()
                .filter(w -> claimed(w) && next.action() != Next.Action.RECREATE && next.action() != Next.Action.TOUCH);
        Description description = claim.map(w -> Describer.otherWriter(w.to()))
                .or(() -> surge.map(RolloutDiagnosis::surge))
                .orElseGet(() -> new Describer(survey, decision, next).describe());
        Finding finding = Findings.of(
                state,
                decision,
                Stream.of(recheck(survey, target, next), Bridges.nextLook(state))
                        .flatMap(Optional::stream)
                        .min(Comparator.naturalOrder())
                        .map(description::again)
                        .orElse(description),
                claim.isPresent() ? List.of() : surge.<List<Write>>map(List::of).orElse(next.allWrites()));
        findings.add(finding);
        if (!finding.writes().isEmpty()) {
            steps.add(
                    surge.isPresent()
                            ? new Step(
                                    finding,
                                    finding.writes(),
                                    Optional.empty(),
                                    List.of(history.withSurge(surging.surge())),
                                    false)
                            : step(gate, survey, decision, next, finding));
        }
    }

    /** Compute has no watch. */
    private static Optional<Duration> recheck(Survey survey, Check target, Next next) {
        BackendState state = survey.state();
        if (state.history().surge().filter(CheckHistory.Surge::active).isPresent()
                || next.action() == Next.Action.AWAIT_DELETION
                || (next.action() == Next.Action.WAIT && !target.equals(state.declared()))) {
            return Optional.of(Duration.ofSeconds(FOLLOW_SECONDS));
        }
        boolean watch =
                state.watched() || !state.live().equals(state.declared()) || (state.changed() && survey.starting());
        return Optional.of(Duration.ofSeconds(
                        Math.min(WATCH_SECONDS, state.live().timings().legal().interval())))
                .filter(soon -> watch && state.managed());
    }

    private boolean claimed(LastWrite write) {
        return write.phase() == Phase.WRITING
                && !write.writer().equals(snapshot.settings().writer())
                && snapshot.within(write.at(), CLAIM);
    }

    /** The history with what the decision itself settles: an undo's pin, and a write that never landed and is no longer wanted. */
    private CheckHistory settled(BackendState state, Decision decision) {
        CheckHistory history = state.history();
        if (snapshot.settings().task() == Settings.Task.UNDO && decision.basis() == Decision.Basis.PIN) {
            String probe = state.desired().map(DesiredCheck::key).orElse("");
            return history.withPin(
                    Optional.of(new CheckHistory.Pin(decision.target(), probe, CheckHistory.Pin.By.UNDO)));
        }
        return history.write()
                .filter(w -> w.phase() == Phase.WRITING
                        && !w.to().equals(decision.target())
                        && !snapshot.within(w.at(), CLAIM))
                .map(w -> history.with(w.in(Phase.REVERTED)))
                .orElse(history);
    }

    private Step step(Gate gate, Survey survey, Decision decision, Next next, Finding finding) {
        BackendState state = survey.state();
        Check target = decision.target();
        boolean moves = switch (next.action()) {
            case PATCH, APPLY, MAKE_WAY -> true;
            case RECREATE -> !target.equals(state.declared());
            default -> false;
        };
        if (!moves) {
            return new Step(finding, next.writes(), Optional.empty(), List.of(), false);
        }
        // Making way for the user's annotation takes the check only as far as the object goes.
        Check goal = next.action() == Next.Action.MAKE_WAY
                ? next.writesObject() ? state.delivery().underObjectFor(target) : state.declared()
                : target;
        CheckHistory.Purpose purpose = decision.purpose(snapshot.settings().force());
        List<CheckHistory> written = new ArrayList<>(List.of(Learning.writing(survey, goal, purpose)));
        if (next.writesObject()) {
            gate.alongWith(target).forEach(other -> written.add(Learning.writing(other.survey(), other.to(), purpose)));
        }
        return new Step(
                finding,
                next.writes(),
                Optional.of(goal),
                written,
                decision.basis() == Decision.Basis.PROBE
                        && !goal.equals(state.live())
                        && gate.move(goal).optional());
    }

    /** A backend without a check has no history but the count of cures that did not last. */
    private void provision(Backend backend, List<CheckHistory> stored) {
        Next next = Provisioning.next(snapshot, backend, backends);
        Check created = GkeDefaults.declared(snapshot.cluster(), backend);
        Check legal = created.withTimings(created.timings().legal());
        String id = "upkeep/" + backend.port().number();
        Optional<CheckHistory> cures =
                stored.stream().filter(record -> record.id().equals(id)).findFirst();
        cures.ifPresent(record -> records.put(id, record));
        CheckHistory history = cures.orElse(CheckHistory.first(id, "", legal, legal, legal));
        boolean cure = next.action() == Next.Action.APPLY;
        boolean contested = cure
                && !snapshot.settings().force()
                && Learning.recentReverts(history, snapshot).count() >= Learning.MOST_REVERTS;
        Description description = ProvisioningDiagnosis.of(snapshot, backend, next, contested);
        Finding finding = Findings.unprovisioned(snapshot, backend, description, next.writes(), legal);
        findings.add(finding);
        if (!finding.writes().isEmpty()) {
            steps.add(new Step(
                    finding,
                    next.writes(),
                    Optional.empty(),
                    cure ? List.of(Learning.reverted(history, snapshot)) : List.of(),
                    false));
        }
    }

    /** The strategy goes back even if the backend has gone meanwhile. */
    private void endSurge(Evidence evidence, Ref service, CheckHistory record) {
        Surging.end(snapshot, evidence, service, record.surge(), false).write().ifPresent(write -> {
            records.put(record.id(), record);
            withoutBackend(service, RolloutDiagnosis.surge(write).diagnosis(), write);
        });
    }

    private void remove(Ref service, Orphans.Orphan orphan) {
        Diagnosis why = DeliveryDiagnosis.orphaned(
                orphan.object().getClass().getSimpleName(), orphan.object().name());
        withoutBackend(service, why, orphan.write());
    }

    private void withoutBackend(Ref service, Diagnosis why, Write write) {
        Finding finding =
                Finding.without(service, null, List.of(), State.DRIFTED, why).with(List.of(), Set.of(), List.of(write));
        findings.add(finding);
        steps.add(new Step(finding, finding.writes(), Optional.empty(), List.of(), false));
    }

    /** Whether there is anything to say about the Service. */
    public static boolean concerns(Cluster cluster, Ref service) {
        return !Frontends.of(cluster, service).isEmpty()
                || cluster.referringTo(Ingress.class, service).stream().anyMatch(Ingress::misclassed)
                || cluster.referringTo(HttpRoute.class, service).stream()
                        .anyMatch(
                                route -> RouteLints.of(cluster, route, service).isPresent())
                || !cluster.referringTo(BackendConfig.class, service).isEmpty();
    }

    /** The Service's backends, as far as the cluster alone shows them, when a read has failed. */
    public static List<Finding> unknown(Cluster cluster, Ref service, Diagnosis why) {
        return Frontends.of(cluster, service).entrySet().stream()
                .map(use -> Finding.without(
                        service, use.getKey().port().numberOrNull(), List.copyOf(use.getValue()), State.UNKNOWN, why))
                .toList();
    }
}
