package dev.probesync.plan.emit;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Edit;
import dev.probesync.model.Health;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.Names;
import dev.probesync.model.Ownership;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.plan.deliver.BackendConfigLifecycle;
import dev.probesync.plan.deliver.GatewayDelivery;
import dev.probesync.plan.describe.DeliveryDiagnosis;
import dev.probesync.plan.describe.ProbeDiagnosis;
import dev.probesync.plan.describe.RefusalDiagnosis;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.lint.Fault;
import dev.probesync.plan.lint.ServiceLints;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.Backends;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.resolve.GkeDefaults;
import dev.probesync.plan.select.BackendState;
import dev.probesync.plan.select.Gate;
import dev.probesync.plan.select.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** What to commit so that a Service's checks are right without probesync. It passes the same gate as a write. */
public final class Edits {
    private final Snapshot snapshot;
    private final List<Backend> backends;
    private final List<Survey> surveys;
    private final List<Edit> edits = new ArrayList<>();
    private final Map<String, String> named = new TreeMap<>();

    private Edits(Snapshot snapshot, Evidence evidence, Ref service, List<CheckHistory> stored) {
        this.snapshot = snapshot;
        backends = Backends.of(snapshot, service).stream()
                .filter(backend -> !backend.leftOut())
                .toList();
        surveys = Survey.all(snapshot, evidence, backends, stored);
    }

    /** With {@code forGateway}, the policy that the Service's Ingress backends will need after a migration. */
    public static List<Edit> of(
            Snapshot snapshot, Evidence evidence, Ref service, List<CheckHistory> stored, boolean forGateway) {
        Edits result = new Edits(snapshot, evidence, service, stored);
        if (forGateway) {
            result.migration(result.backends.stream()
                    .filter(backend -> !backend.gateway())
                    .toList());
            return result.edits;
        }
        result.backends.stream()
                .filter(backend -> result.group(backend).getFirst().equals(backend))
                .forEach(result::add);
        if (!result.named.isEmpty()) {
            Service.BackendConfigAnnotation old = requireNonNullElse(
                    result.backends.getFirst().service().effectiveNaming(),
                    new Service.BackendConfigAnnotation(Names.BACKEND_CONFIG, null, Map.of()));
            Map<String, String> ports = new TreeMap<>(old.ports());
            ports.putAll(result.named);
            result.edits.add(
                    new Edit.Naming(service, new Service.BackendConfigAnnotation(old.key(), old.fallback(), ports)));
        }
        return result.edits;
    }

    private List<Backend> group(Backend backend) {
        return backends.stream().filter(backend::sharesObjectWith).toList();
    }

    private Optional<Survey> survey(Backend backend) {
        return surveys.stream()
                .filter(survey -> survey.state().backend().equals(backend))
                .findFirst();
    }

    private Optional<Fault> fault(Backend backend) {
        boolean works = !snapshot.files()
                && survey(backend)
                        .filter(survey -> survey.state().health() == Health.HEALTHY)
                        .isPresent();
        return ServiceLints.of(snapshot, backend)
                .filter(fault -> !(works && fault.effect() == Fault.Effect.LIKELY_WRONG));
    }

    private void add(Backend backend) {
        Optional<Fault> fault = fault(backend);
        if (fault.filter(f -> f.diagnosis().reason() != Reason.BACKEND_CONFIG_WRONG_PORT)
                .isPresent()) {
            note(backend, fault.get().diagnosis());
            return;
        }
        Optional<Resource> object = ConfigObjects.of(snapshot.cluster(), backend);
        Optional<Resource> theirs = object.filter(Edits::users);
        CheckSpec spec = theirs.isPresent() ? ConfigObjects.spec(snapshot.cluster(), backend) : CheckSpec.NONE;
        // What GKE would make of the user's own manifests if the load balancer were built anew.
        Check fresh = backend.normal(spec.over(GkeDefaults.created(backend)));
        boolean open = fault.isPresent() || theirs.map(Resource::ref).equals(Optional.of(emitted(backend)));
        Optional<Check> goal = backend.healthCheck() == null
                ? Optional.of(fresh.withTimings(fresh.timings().legal())).filter(legal -> !legal.equals(fresh))
                : goal(survey(backend).orElseThrow(), spec, open);
        goal.ifPresent(check -> {
            boolean timings = !fresh.timings().valid()
                    || (backend.flag("sync-timings") && !fresh.timings().equals(check.timings()));
            boolean right = fresh.sameTarget(check)
                    && !timings
                    && object.equals(theirs)
                    && (!backend.gateway() || Objects.equals(fresh.host(), check.host()));
            if (right
                    && group(backend).stream()
                            .flatMap(member -> survey(member).stream())
                            .allMatch(member -> member.state().declared().sameTarget(check))) {
                return;
            }
            if (backend.gateway()) {
                edits.add(new Edit.Policy(
                        theirs.map(Resource::ref).orElse(emitted(backend)),
                        theirs.isPresent(),
                        backend.ref(),
                        new GatewayDelivery(snapshot, backend).block(check)));
            } else {
                config(
                        backend,
                        theirs.map(BackendConfig.class::cast),
                        timings ? spec.aimedAt(check).withTimings(check.timings()) : spec.aimedAt(check));
            }
        });
    }

    private static boolean users(Resource object) {
        return (object instanceof BackendConfig config ? config.ownership() : ((HealthCheckPolicy) object).ownership())
                != Ownership.GENERATED;
    }

    /** The name of a new object. One of that name came from an earlier run, and was meant to follow the probe. */
    private static Ref emitted(Backend backend) {
        return backend.ref()
                .sibling(backend.ref().name()
                        + (backend.gateway() ? "" : "-" + backend.port().number()) + "-health");
    }

    /** The check for the whole group, or none with a note. What the user pinned stays unless it fails or is {@code open}. */
    private Optional<Check> goal(Survey survey, CheckSpec theirs, boolean open) {
        BackendState state = survey.state();
        Backend backend = state.backend();
        if (state.desired().isEmpty() || !state.managed() || (state.settings().onlyFailing() && !state.failing())) {
            return Optional.empty();
        }
        if (state.wanted().isEmpty()) {
            note(backend, ProbeDiagnosis.of(state));
            return Optional.empty();
        }
        Check goal = state.wanted().get();
        boolean pinned = !backend.normal(theirs.over(goal)).sameTarget(goal)
                && state.delivery().toward(goal).writes().isEmpty();
        if (pinned && !open && !state.failing()) {
            return Optional.empty();
        }
        Optional<Gate.Refusal> refusal = new Gate(survey, surveys, backends).refusalToCommit(goal);
        refusal.ifPresent(why -> note(backend, RefusalDiagnosis.of(why).diagnosis()));
        probed(state)
                .filter(check ->
                        refusal.isEmpty() && check.host() != null && !Objects.equals(goal.host(), check.host()))
                .ifPresent(check -> note(backend, DeliveryDiagnosis.hostNotSettable(backend, check)));
        return refusal.isEmpty() ? Optional.of(goal) : Optional.empty();
    }

    private static Optional<Check> probed(BackendState state) {
        return state.desired().flatMap(DesiredCheck::check);
    }

    private void config(Backend backend, Optional<BackendConfig> theirs, CheckSpec block) {
        if (block.port() != null && !backend.neg()) {
            note(
                    backend,
                    new Diagnosis(
                            Reason.MANAGEMENT_PORT,
                            "The check is on port " + block.port() + ". " + RefusalDiagnosis.NODE_PORT_CAVEAT));
        }
        if (theirs.filter(config -> !ConfigObjects.shared(snapshot.cluster(), backend, config))
                .isPresent()) {
            edits.add(new Edit.Config(theirs.get().ref(), theirs.get().ref(), block, List.of()));
            return;
        }
        // A BackendConfig that also governs other backends is copied, with its IAP and Cloud Armor.
        List<String> headers = theirs.isPresent()
                ? List.of()
                : BackendConfigLifecycle.responseHeaders(group(backend)).stream()
                        .findFirst()
                        .orElse(List.of());
        edits.add(new Edit.Config(emitted(backend), theirs.map(Resource::ref).orElse(null), block, headers));
        Service.Port port = backend.port();
        Service.BackendConfigAnnotation naming = backend.service().effectiveNaming();
        named.put(
                naming != null && naming.ports().containsKey(port.name())
                        ? port.name()
                        : Integer.toString(port.number()),
                emitted(backend).name());
    }

    private void migration(List<Backend> behindIngress) {
        if (behindIngress.isEmpty()
                || ConfigObjects.policy(snapshot.cluster(), behindIngress.getFirst())
                        .filter(Edits::users)
                        .isPresent()) {
            return;
        }
        Ref service = behindIngress.getFirst().ref();
        List<Check> checks = new ArrayList<>();
        for (Backend backend : behindIngress) {
            Optional<Check> check = survey(backend)
                    .filter(survey -> fault(backend).isEmpty())
                    .flatMap(this::working)
                    .flatMap(working -> behindNeg(backend, working));
            if (check.filter(GatewayDelivery::pathFits).isEmpty()) {
                note(
                        backend,
                        new Diagnosis(
                                Reason.CHECK_FAILING,
                                "It has no working check that a policy could carry.",
                                "Run probesync explain " + service + "."));
                return;
            }
            checks.add(GatewayDelivery.expressible(check.get()));
        }
        if (checks.stream()
                .allMatch(c -> c.withTimings(checks.getFirst().timings()).equals(checks.getFirst()))) {
            edits.add(new Edit.Policy(
                    service.sibling(service.name() + "-health"), false, service, CheckSpec.of(checks.getFirst())));
        } else {
            note(
                    behindIngress.getFirst(),
                    new Diagnosis(
                            Reason.CHECKS_DISAGREE,
                            "A HealthCheckPolicy covers every port of its Service, and this one's ports have different checks.",
                            "Split the Service, one for each routed port."));
        }
    }

    private Optional<Check> working(Survey survey) {
        BackendState state = survey.state();
        Optional<Check> better = snapshot.files() || state.failing()
                ? goal(survey, ConfigObjects.spec(snapshot.cluster(), state.backend()), false)
                : Optional.empty();
        return better.map(check -> check.withHost(probed(state).orElseThrow().host()))
                .or(() -> Optional.of(state.live()).filter(live -> !state.failing()));
    }

    /** A Gateway uses only NEGs, where a port is the container's. */
    private static Optional<Check> behindNeg(Backend backend, Check check) {
        if (backend.neg()) {
            return Optional.of(check);
        }
        Check timed = check.withTimings(GkeDefaults.NEG);
        return check.port() == null
                ? Optional.of(timed)
                : backend.pods().stream()
                        .findFirst()
                        .map(pod -> backend.podPort(check, pod))
                        .map(port -> timed.on(check.type(), port));
    }

    private void note(Backend backend, Diagnosis diagnosis) {
        edits.add(new Edit.Note(backend.ref() + ":" + backend.port().number(), diagnosis.message()));
    }
}
