package dev.probesync.model;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pod, or a workload's template when manifests are read.
 *
 * @param ip empty until it has one, and once it is terminating
 * @param nodeIp its node's address; empty if unknown
 * @param endpoint the address at which Google's probers ask for it, which is also the Host of a check that sets none
 * @param readySince when its containers became ready; null while they are not, and once it is terminating. The
 *     {@code Ready} condition is no use here: behind a NEG, a wrong check is what keeps it false.
 * @param gated whether its containers are ready and it is not, since a readiness gate holds it
 * @param waiting why its containers are not ready, if its status says
 * @param containers with the native sidecars
 */
public record Pod(
        Meta meta,
        Map<String, String> labels,
        String ip,
        String nodeIp,
        String endpoint,
        boolean terminating,
        @Nullable Instant readySince,
        boolean gated,
        @Nullable Waiting waiting,
        Owner owner,
        String revision,
        List<Container> containers)
        implements Resource {

    /** The workload that rolls this pod out; a bare pod is its own. */
    public record Owner(String kind, String name) {
        @Override
        public String toString() {
            return kind + "/" + name;
        }
    }

    /**
     * What keeps a pod from being ready, in the kubelet's or the scheduler's words.
     *
     * @param container empty if the pod has not been scheduled
     * @param reason empty if the container is running
     */
    public record Waiting(String container, String reason, String message) {
        /** Whether every pod passes through this as it starts. */
        public boolean usual() {
            return Set.of("", "ContainerCreating", "PodInitializing", "Unschedulable")
                    .contains(reason);
        }
    }

    /** A pod on no known node. */
    public Pod(
            Meta meta,
            Map<String, String> labels,
            String ip,
            @Nullable Instant readySince,
            Owner owner,
            String revision,
            List<Container> containers) {
        this(meta, labels, ip, "", ip, false, readySince, false, null, owner, revision, containers);
    }

    /** The pod as a load balancer with instance groups reaches it: through a node. */
    public Pod behindNode() {
        return nodeIp.isEmpty()
                ? this
                : new Pod(
                        meta,
                        labels,
                        ip,
                        nodeIp,
                        nodeIp,
                        terminating,
                        readySince,
                        gated,
                        waiting,
                        owner,
                        revision,
                        containers);
    }

    public boolean containersReady() {
        return readySince != null;
    }

    /** A pod like this one, with the containers of a template. */
    public Pod running(List<Container> template) {
        return new Pod(meta, labels, "", null, owner, "", template);
    }

    public boolean meshed() {
        return containers.stream().anyMatch(Container::meshProxy);
    }

    public @Nullable Integer resolve(PortRef port) {
        if (port.name() == null) {
            return port.number();
        }
        for (Container container : containers) {
            Integer number = container.resolve(port);
            if (number != null) {
                return number;
            }
        }
        return null;
    }

    /** The revision as kubectl shows it, without the part that tells its probes apart. */
    public String revisionName() {
        return revision.replaceFirst("@.*", "");
    }
}
