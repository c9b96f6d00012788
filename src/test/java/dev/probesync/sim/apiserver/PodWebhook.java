package dev.probesync.sim.apiserver;

import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A mutating admission webhook for new pods. A pod's readiness gates cannot be changed once it exists. */
final class PodWebhook implements AutoCloseable {
    private static final String CONFIGURATIONS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
    private static final String NAME = "pods.sim.probesync.dev";

    private final Vertx vertx =
            Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setUseDaemonThread(true));
    private final RealApiServer server;

    /** {@code admitted} gives the spec that a pod is to have. */
    PodWebhook(RealApiServer server, Function<JsonNode, JsonNode> admitted) {
        this.server = server;
        // The API server's own certificate is for 127.0.0.1, so it serves here too.
        Path certificate = server.folder.resolve("certs/apiserver.crt");
        HttpServerOptions tls = new HttpServerOptions()
                .setSsl(true)
                .setKeyCertOptions(new PemKeyCertOptions()
                        .setCertPath(certificate.toString())
                        .setKeyPath(certificate.resolveSibling("apiserver.key").toString()));
        int port = vertx.createHttpServer(tls)
                .requestHandler(request -> request.body()
                        .map(body -> answer(Json.parse(body.toString(UTF_8)), admitted))
                        .onSuccess(answer -> request.response()
                                .putHeader("Content-Type", "application/json")
                                .end(answer.toString()))
                        .onFailure(e -> request.response().setStatusCode(500).end(e.toString())))
                .listen(0, Machine.LOOPBACK)
                .await()
                .actualPort();
        String configuration = """
                apiVersion: admissionregistration.k8s.io/v1
                kind: MutatingWebhookConfiguration
                metadata: {name: %1$s}
                webhooks:
                - name: %1$s
                  admissionReviewVersions: [v1]
                  sideEffects: None
                  timeoutSeconds: 30
                  rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]
                  clientConfig: {url: "https://%2$s:%3$d/", caBundle: "%4$s"}
                """.formatted(NAME, Machine.LOOPBACK, port, base64(Machine.read(certificate)));
        server.admin().send("POST", CONFIGURATIONS, Json.yaml(configuration).get(0));
    }

    private static ObjectNode answer(JsonNode review, Function<JsonNode, JsonNode> admitted) {
        JsonNode spec = admitted.apply(review.at("/request/object"));
        JsonNode patch = Json.tree(List.of(obj("op", "replace", "path", "/spec", "value", spec)));
        ObjectNode response = obj("uid", text(review, "request", "uid"), "allowed", true)
                .put("patchType", "JSONPatch")
                .put("patch", base64(patch.toString()));
        return obj("apiVersion", "admission.k8s.io/v1", "kind", "AdmissionReview", "response", response);
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    @Override
    public void close() {
        server.admin().send("DELETE", CONFIGURATIONS + "/" + NAME, obj());
        vertx.close().await();
    }
}
