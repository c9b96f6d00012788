package dev.probesync.plan.describe;

import dev.probesync.model.Backend;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Health;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.ProbeResults;
import dev.probesync.model.Protocol;
import dev.probesync.model.Reason;
import dev.probesync.model.State;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.select.BackendState;
import dev.probesync.plan.select.Obstacle;
import dev.probesync.plan.select.Reachability;
import dev.probesync.plan.select.Survey;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Tells a backend that is left alone and works from one that is left alone and fails, and says why it fails. */
public final class FailureDiagnosis {
    private static final String PROBERS = "35.191.0.0/16 and 130.211.0.0/22";
    private static final String UNREAD = " Firewall policies, which probesync does not read, may decide otherwise.";

    /** Manifests cannot show whether anything fails, but these are worth stopping for. */
    private static final Set<Reason> SERIOUS = EnumSet.of(
            Reason.PROTOCOL_MISMATCH,
            Reason.NO_NODE_PORT,
            Reason.TARGET_PORT_UNKNOWN,
            Reason.PROBE_INVALID,
            Reason.PODS_DISAGREE,
            Reason.NEEDS_USER_EDIT,
            Reason.MODE_FORBIDS,
            Reason.CHECKS_DISAGREE,
            Reason.SHARED_CONFIG,
            Reason.HOST_NOT_SETTABLE);

    private FailureDiagnosis() {}

    static Description leave(Survey survey, Diagnosis why) {
        BackendState s = survey.state();
        Reason reason = why.reason();
        boolean greenButWrong = reason == Reason.PROTOCOL_MISMATCH
                && (s.live().port() != null || s.live().type() != s.backend().protocol());
        boolean wrong = reason == Reason.OVERRIDE_INVALID
                || (s.snapshot().files() ? SERIOUS.contains(reason) : reason == Reason.TARGET_PORT_UNKNOWN);
        if (wrong || greenButWrong) {
            return Description.blocked(why);
        }
        if (failing(survey).revisionFails()) {
            return Description.blocked(why.and("The current check, %s, fails: %s."
                    .formatted(s.live(), s.liveResults().failure())));
        }
        return s.health() == Health.UNHEALTHY
                ? down(survey, why.and("The load balancer has no healthy endpoint."))
                : Description.of(State.SKIPPED, why);
    }

    /** A pod that forbids probesync and is healthy to the load balancer is not failing. */
    private static ProbeResults failing(Survey survey) {
        return new ProbeResults(survey.state().liveResults().all().stream()
                .filter(a -> a.passed() || a.failsForAll() || survey.verdict(a.pod()) != Survey.Verdict.HEALTHY)
                .toList());
    }

    static Description inSync(Survey survey) {
        BackendState s = survey.state();
        DesiredCheck desired = s.desired().orElseThrow();
        ProbeResults answers = failing(survey);
        if (!survey.refusing().isEmpty()) {
            return closedPort(survey);
        }
        if (answers.revisionFails()) {
            List<Pod> failing = answers.all().stream()
                    .filter(ProbeResult::failed)
                    .map(ProbeResult::pod)
                    .toList();
            if (failing.stream().anyMatch(pod -> s.rollout().of(pod).same(desired))) {
                Diagnosis why = Advice.rejected(s, s.live(), answers);
                return Description.blocked(new Diagnosis(
                        why.reason(), "The check matches the probe, yet fails. " + why.cause(), why.fix()));
            }
            return failing.stream().allMatch(s.rollout()::outdated)
                    ? Description.of(
                            State.PENDING,
                            new Diagnosis(
                                    Reason.ROLLOUT_IN_PROGRESS,
                                    "The check follows the newest revision. Older pods fail it until the rollout has replaced them."))
                    : Description.blocked(
                            RefusalDiagnosis.conflict(s, "The check stays, and " + answers.failure() + "."));
        }
        if (s.health() == Health.UNHEALTHY) {
            return down(
                    survey,
                    new Diagnosis(
                            Reason.CHECK_FAILING,
                            "The check matches the probe, yet the load balancer has no healthy endpoint.",
                            "Run probesync explain " + s.backend().ref()
                                    + " where it can reach the pods, to see what they answer."));
        }
        long unhealthy = survey.canServe().stream()
                .filter(pod -> survey.verdict(pod) == Survey.Verdict.UNHEALTHY)
                .count();
        if (unhealthy > 0) {
            return Description.blocked(onlyGoogleFails(
                    s,
                    "The check matches the probe, yet the load balancer finds %d of %d ready pods unhealthy."
                            .formatted(unhealthy, survey.canServe().size())));
        }
        if (s.rollout().usable().size() > 1) {
            return leave(survey, RefusalDiagnosis.conflict(s, "The check stays."));
        }
        Description fine = Description.of(
                State.IN_SYNC,
                new Diagnosis(
                        Reason.MATCHES,
                        switch (desired.source()) {
                            case OVERRIDES -> "The check matches the Service's annotations.";
                            case BACKEND_CONFIG -> "The check matches the Service's BackendConfig.";
                            default -> "The check matches the readiness probe.";
                        }));
        boolean blind = s.evidence().probePath() == Evidence.ProbePath.DIRECT
                && !s.liveResults().verified()
                && s.live().type() != Protocol.GRPC;
        return blind
                ? fine.and("But probesync cannot reach the pods, so it could not verify a change. "
                        + Advice.admitUs(s, s.live()))
                : fine;
    }

    /** The load balancer has no healthy endpoint, and no pod was seen to fail. */
    private static Description down(Survey survey, Diagnosis otherwise) {
        BackendState s = survey.state();
        boolean answers = s.liveResults().anyPassed();
        return Reachability.obstacle(s, s.live())
                .filter(obstacle -> obstacle.certain() || (answers && !survey.starting()))
                .map(obstacle -> Description.blocked(of(obstacle, s).and("The load balancer has no healthy endpoint.")))
                .orElseGet(() -> survey.starting()
                        ? starting()
                        : Description.blocked(
                                answers
                                        ? onlyGoogleFails(
                                                s,
                                                "The pods answer %s with 200 when probesync asks, yet the load balancer has no healthy endpoint."
                                                        .formatted(s.live()))
                                        : otherwise));
    }

    private static Diagnosis onlyGoogleFails(BackendState s, String cause) {
        String localhost = s.evidence().probePath() == Evidence.ProbePath.TUNNEL
                ? "Make sure that the server is bound to 0.0.0.0: port-forward also reaches one that listens only on localhost. "
                : "";
        return new Diagnosis(
                Reason.CHECK_FAILING,
                cause,
                localhost + "Look for what treats Google's probers ("
                        + PROBERS
                        + ") differently: a network or hierarchical firewall policy, a mesh, or the application's own allow list.");
    }

    static Description starting() {
        return Description.pending(
                new Diagnosis(
                        Reason.STARTING,
                        "No endpoint is healthy yet, but the pods or the check are so new that Google may not have probed them."),
                15);
    }

    static Description closedPort(Survey survey) {
        Backend backend = survey.state().backend();
        Pod pod = survey.refusing().getFirst();
        boolean tunnel = survey.state().evidence().probePath() == Evidence.ProbePath.TUNNEL;
        return Description.blocked(new Diagnosis(
                Reason.TARGET_PORT_CLOSED,
                "Pods of %s are ready, but %s on port %d, the Service's targetPort. A check on another port would be green while every request to them fails."
                        .formatted(
                                pod.owner(),
                                tunnel ? "give no answer through port-forward" : "refuse connections",
                                pod.resolve(backend.port().target())),
                "Set targetPort of Service port %d to the port that the container serves on."
                        .formatted(backend.port().number())));
    }

    static Diagnosis of(Obstacle obstacle, BackendState state) {
        int port = obstacle.port();
        String rule = "a firewall rule that allows tcp:%d from %s to the cluster's nodes".formatted(port, PROBERS);
        return switch (obstacle.kind()) {
            case NETWORK_POLICY ->
                new Diagnosis(
                        Reason.NETWORK_POLICY_BLOCKS,
                        "NetworkPolicy %s isolates the pods, and none admits Google's probers on port %d."
                                .formatted(obstacle.name(), port),
                        "Add to its ingress: {from: [{ipBlock: {cidr: 35.191.0.0/16}}, {ipBlock: {cidr: 130.211.0.0/22}}], ports: [{port: %d}]}."
                                .formatted(port));
            case DENIED ->
                new Diagnosis(
                        Reason.FIREWALL_CLOSED,
                        "VPC firewall rule %s denies port %d to Google's ranges.".formatted(obstacle.name(), port)
                                + UNREAD,
                        "Add, with a lower priority number, " + rule + ".");
            case NOT_YET_OPEN ->
                new Diagnosis(
                        Reason.FIREWALL_CLOSED,
                        "GKE's firewall rule %s does not include port %d.".formatted(obstacle.name(), port) + UNREAD,
                        "GKE rewrites it at the next sync, within 10 minutes. If it does not, add " + rule + ".");
            case NO_RULE, NO_RULE_IN_VIEW ->
                new Diagnosis(
                        Reason.FIREWALL_CLOSED,
                        "No VPC firewall rule in view admits Google's probers on port %d, and on a Shared VPC GKE may be unable to write one."
                                        .formatted(port)
                                + UNREAD,
                        "In the network's host project, add " + rule + "."
                                + (state.evidence().network().shared()
                                        ? ""
                                        : " Name that project with --network-project, so that probesync can see it."));
        };
    }

    /** What the firewall and the NetworkPolicies do to the probers. */
    static String reach(BackendState state) {
        return Reachability.obstacle(state, state.live())
                .map(obstacle -> of(obstacle, state).cause())
                .orElse("no obstacle in VPC rules or NetworkPolicies; firewall policies are not read");
    }
}
