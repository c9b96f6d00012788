package dev.probesync.sim.apiserver;

import static dev.probesync.sim.base.Json.obj;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.base.Tools;
import dev.probesync.sim.kube.Kind;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** kube-controller-manager as a child process, with only its Deployment and ReplicaSet controllers. */
public final class ControllerManager implements AutoCloseable {
    private static final String PROGRAM = "kube-controller-manager";

    private final RealApiServer server;
    private final PodWebhook webhook;
    private final Process process;

    /** {@code admitted} gives the spec that a new pod is to have, which must name its node: no scheduler runs. */
    public ControllerManager(ApiServer apiServer, Function<JsonNode, JsonNode> admitted) {
        apiServer.assumeReal();
        Tools.require(PROGRAM);
        server = (RealApiServer) apiServer;
        webhook = new PodWebhook(server, admitted);
        process = server.spawn(
                PROGRAM,
                "--kubeconfig=" + server.adminKubeconfig(),
                "--controllers=deployment,replicaset",
                "--leader-elect=false",
                "--secure-port=0");
    }

    /** The API server takes up a webhook a moment after it is registered. */
    public void awaitReady() {
        ObjectNode pod = Kind.POD
                .object("kube-system", "trial")
                .set("spec", obj("containers", List.of(obj("name", "app", "image", "example.com/app"))));
        String dryRun = Kind.POD.path("kube-system") + "?dryRun=All";
        Machine.await(
                "new pods to be admitted",
                Duration.ofMinutes(1),
                () -> !Json.text(server.admin().send("POST", dryRun, pod), "spec", "nodeName")
                        .isEmpty());
    }

    /** Fails with the log if the program has ended by itself. */
    @Override
    public void close() {
        boolean exited = !process.isAlive();
        process.destroyForcibly().onExit().join();
        webhook.close();
        if (exited) {
            throw new IllegalStateException(
                    PROGRAM + " exited:\n" + Machine.read(server.folder.resolve(PROGRAM + ".log")));
        }
    }
}
