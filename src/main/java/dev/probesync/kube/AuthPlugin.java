package dev.probesync.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Failure;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.api.model.ExecEnvVar;
import io.fabric8.kubernetes.client.Config;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A kubeconfig's credential plugin, run as kubectl runs it: without a shell, and with its standard error left to the
 * user.
 *
 * @param kubeconfig the file that names it, from which a relative path starts
 */
record AuthPlugin(ExecConfig exec, Path kubeconfig) {

    void logIn(Config settings, Cluster cluster) {
        JsonNode status = Json.parse(run(cluster)).path("status");
        String token = Json.text(status, "token");
        String certificate = Json.text(status, "clientCertificateData");
        if (token.isEmpty() && certificate.isEmpty()) {
            throw failure("printed no ExecCredential with a token or a certificate. Run it by hand to see why.");
        }
        if (!token.isEmpty()) {
            settings.setAutoOAuthToken(token);
        }
        if (!certificate.isEmpty()) {
            String key = Json.text(status, "clientKeyData");
            settings.setClientCertData(certificate);
            settings.setClientKeyData(key);
            settings.setClientKeyAlgo(Config.getKeyAlgorithm(null, key));
        }
    }

    private String run(Cluster cluster) {
        String command = exec.getCommand();
        ProcessBuilder builder = new ProcessBuilder(
                        command.contains(File.separator)
                                ? kubeconfig
                                        .toAbsolutePath()
                                        .resolveSibling(command)
                                        .toString()
                                : command)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.command().addAll(requireNonNullElse(exec.getArgs(), List.of()));
        for (ExecEnvVar variable : requireNonNullElse(exec.getEnv(), List.<ExecEnvVar>of())) {
            builder.environment().put(variable.getName(), requireNonNullElse(variable.getValue(), ""));
        }
        builder.environment().put("KUBERNETES_EXEC_INFO", request(cluster).toString());
        try {
            Process process = builder.start();
            process.getOutputStream().close();
            try (InputStream out = process.getInputStream()) {
                String answer = new String(out.readAllBytes(), UTF_8);
                int code = process.onExit().join().exitValue();
                if (code != 0) {
                    throw failure("failed with exit code " + code + ". Log in again, or do what it printed.");
                }
                return answer;
            }
        } catch (IOException e) {
            String hint = requireNonNullElse(exec.getInstallHint(), "Install it, or correct the kubeconfig.");
            throw failure("cannot be run (" + Failure.rootCause(e) + "). "
                    + hint.strip().replaceAll("\\s+", " "));
        }
    }

    private ObjectNode request(Cluster cluster) {
        ObjectNode request =
                Json.object().put("apiVersion", exec.getApiVersion()).put("kind", "ExecCredential");
        ObjectNode spec = request.putObject("spec").put("interactive", false);
        if (Boolean.TRUE.equals(exec.getProvideClusterInfo())) {
            spec.set("cluster", Json.tree(cluster).asObject().without(List.of("extensions", "certificate-authority")));
        }
        return request;
    }

    private Failure failure(String problem) {
        return new Failure(Failure.Kind.SETUP, "The kubeconfig's auth plugin " + exec.getCommand() + " " + problem);
    }
}
