package dev.probesync.plan.observe;

import dev.probesync.model.BackendService;
import dev.probesync.model.Check;
import dev.probesync.model.ComputeId;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Firewall;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Facts that cost a request each. The rules ask only for those that a decision needs, and get one answer to each. */
public interface Evidence {
    /** A path that passes by chance is unlikely to do so this many times running. */
    int STEADY = 20;

    /** From where pods are asked. */
    enum ProbePath {
        /** Over the pod network, as Google's probers do. */
        DIRECT,
        /** Through the API server, past NetworkPolicies and meshes: good for a diagnosis or a veto only. */
        TUNNEL,
        NONE
    }

    record Target(Pod pod, int port) {}

    /** The firewall rules, and whether they live in a Shared VPC's host project, where GKE may be unable to write. */
    record Network(List<Firewall> rules, boolean shared) {}

    ProbePath probePath();

    /** Whether something is about to be written or recorded, so that no sample and no annotation will do. */
    boolean thorough();

    List<ProbeResult> ask(Check check, List<Target> targets);

    /** The answers that have been asked for already. */
    List<ProbeResult> asked(Check check, List<Target> targets);

    /** Like {@link #ask}, but a recent answer of the same revision will do unless it was a failure. */
    List<ProbeResult> sample(Check check, List<Target> targets);

    /** Asks the pods in turn for {@link #STEADY} more answers, and says whether none was a failure. */
    boolean keepsPassing(Check check, List<Target> targets);

    /** When this process last saw the pod fail the check while its containers were ready. */
    Optional<Instant> lastFailure(Check check, Pod pod);

    /** Notes whether a check failed on a pod that was warming up, as the pod's own probe did. */
    void compared(Check check, Pod pod, boolean agreed);

    /** Whether this process has compared the check on this pod, and it has agreed on every pod of its revision. */
    boolean faithful(Check check, Pod pod);

    EndpointHealth health(BackendService service);

    /**
     * Like {@link #health}, but only as often as the quota allows for backends that seem well, and otherwise the last
     * answer, which is only good for deciding to look closer.
     *
     * @param reported whether an Ingress's annotation would tell of an outage anyway
     */
    EndpointHealth routineHealth(BackendService service, boolean reported);

    /** For how long this process has found the endpoint unhealthy, by its own clock. */
    Duration unhealthyFor(BackendService service, String address);

    /** When this process saw the check become what it is, or the epoch if it has never seen it otherwise. */
    Instant liveSince(HealthCheck check);

    Network network();

    /** Every backend service of the project that uses the check. */
    List<BackendService> usersOf(ComputeId check);

    Optional<Workload> workload(String namespace, Pod.Owner owner);

    /** Empty if they cannot be listed. */
    Optional<List<Workload>> workloads(String namespace);

    /** Whether a person is waiting for each backend's count of healthy endpoints, and there are few enough to ask. */
    boolean countsEndpoints();
}
