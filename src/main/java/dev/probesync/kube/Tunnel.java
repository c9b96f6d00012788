package dev.probesync.kube;

import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import io.fabric8.kubernetes.client.LocalPortForward;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Function;

/** Reaches a pod from outside the cluster, through the API server's port-forward. */
public final class Tunnel {
    private final Connection connection;

    public Tunnel(Connection connection) {
        this.connection = connection;
    }

    /** Runs {@code ask} against a local address that leads to the pod's port. */
    public ProbeResult through(Pod pod, int port, Function<InetSocketAddress, ProbeResult> ask) {
        try (LocalPortForward forward = connection
                .client()
                .pods()
                .inNamespace(pod.ref().namespace())
                .withName(pod.name())
                .portForward(port, InetAddress.getLoopbackAddress(), 0)) {
            ProbeResult answer =
                    ask.apply(new InetSocketAddress(InetAddress.getLoopbackAddress(), forward.getLocalPort()));
            // A closed tunnel may be RBAC, the kubelet, or a server that is not on localhost. Only a reply is evidence.
            if (answer.passed() || answer.outcome() == ProbeResult.Outcome.STATUS) {
                return answer;
            }
        } catch (IOException | RuntimeException e) {
            return unreachable(pod);
        }
        return unreachable(pod);
    }

    private static ProbeResult unreachable(Pod pod) {
        return new ProbeResult(
                pod,
                ProbeResult.Outcome.UNREACHABLE,
                "give no answer through port-forward (it needs RBAC on pods/portforward)");
    }
}
