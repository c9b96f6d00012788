package dev.probesync.sim.apiserver;

import static dev.probesync.sim.base.Json.num;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Keys;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.base.Tools;
import dev.probesync.sim.kube.ApiError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** etcd and kube-apiserver as child processes. No kubelet or scheduler runs, and a {@link ControllerManager} only on request. */
final class RealApiServer extends ApiServer {
    private static final String AUDIT_POLICY = """
            apiVersion: audit.k8s.io/v1
            kind: Policy
            omitStages: [RequestReceived]
            rules:
            - {level: None, users: [admin, "system:apiserver"]}
            - {level: Metadata}
            """;

    private final String etcdUrl = "http://127.0.0.1:" + Machine.freePort();
    private Process etcd;
    private Process server;

    @Override
    public String url() {
        return "https://127.0.0.1:" + port;
    }

    @Override
    public boolean isReal() {
        return true;
    }

    @Override
    void launch() {
        if (etcd == null) {
            prepare();
        }
        server = spawn(
                "kube-apiserver",
                "--etcd-servers=" + etcdUrl,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--secure-port=" + port,
                "--cert-dir=certs",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-account-key-file=accounts.pem",
                "--service-account-signing-key-file=accounts.pem",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--endpoint-reconciler-type=none",
                // Both wait for controllers that do not run here.
                "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
                "--audit-policy-file=audit.yaml",
                "--audit-log-path=audit.log",
                "--audit-log-maxsize=10000",
                "--profiling=false");
        Machine.await("kube-apiserver to be ready", Duration.ofMinutes(2), this::ready);
    }

    private void prepare() {
        Machine.write(folder.resolve("audit.yaml"), AUDIT_POLICY);
        Machine.write(
                folder.resolve("tokens.csv"),
                adminToken + ",admin,1,system:masters\n" + agentToken + ",agent,2,system:masters\n");
        Machine.write(folder.resolve("accounts.pem"), Keys.privateKeyPem());
        String peerUrl = "http://127.0.0.1:" + Machine.freePort();
        etcd = spawn(
                "etcd",
                "--data-dir=etcd",
                "--unsafe-no-fsync",
                "--log-level=error",
                "--listen-client-urls=" + etcdUrl,
                "--advertise-client-urls=" + etcdUrl,
                "--listen-peer-urls=" + peerUrl,
                "--initial-advertise-peer-urls=" + peerUrl,
                "--initial-cluster=default=" + peerUrl);
    }

    private boolean ready() {
        if (!server.isAlive() || !etcd.isAlive()) {
            String program = etcd.isAlive() ? "kube-apiserver" : "etcd";
            throw new IllegalStateException(program + " exited:\n" + Machine.read(folder.resolve(program + ".log")));
        }
        try {
            return admin().find("/readyz") != null && admin().find("/api/v1/namespaces/kube-system") != null;
        } catch (ApiError e) {
            Machine.sleep(Duration.ofMillis(100));
            return false;
        }
    }

    Process spawn(String program, String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(Tools.require(program).toAbsolutePath().toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(program + ".log").toFile());
        builder.environment().clear();
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    void halt() {
        kill(server);
    }

    @Override
    void release() {
        kill(server);
        kill(etcd);
    }

    /** A graceful stop would wait a minute for open watches. */
    private static void kill(Process process) {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    @Override
    ObjectNode clusterEntry() {
        return obj("server", url(), "certificate-authority", folder.resolve("certs/apiserver.crt"));
    }

    @Override
    public List<Request> audit() {
        Path log = folder.resolve("audit.log");
        Map<String, Request> requests = new LinkedHashMap<>();
        for (String line : Files.exists(log) ? Machine.read(log).lines().toList() : List.<String>of()) {
            // The last line may be half written.
            JsonNode event = Json.parseOrMissing(line);
            if (event.isObject()) {
                requests.putIfAbsent(text(event, "auditID"), request(event));
            }
        }
        return List.copyOf(requests.values());
    }

    private static Request request(JsonNode event) {
        JsonNode object = event.path("objectRef");
        String subresource = text(object, "subresource");
        return new Request(
                text(event, "user", "username"),
                text(event, "verb"),
                text(object, "apiGroup"),
                text(object, "resource") + (subresource.isEmpty() ? "" : "/" + subresource),
                text(object, "namespace"),
                text(object, "name"),
                num(event, "responseStatus", "code"),
                text(event, "requestURI"));
    }
}
