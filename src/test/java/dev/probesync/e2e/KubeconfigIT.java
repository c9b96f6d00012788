package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.exits;
import static dev.probesync.e2e.Sites.grafana;
import static dev.probesync.sim.base.Json.obj;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.kube.Relay;
import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** Kubeconfigs as gcloud writes them: the token comes from a plugin. */
class KubeconfigIT {
    @AutoClose
    private final LiveGke gke = cluster();

    private final Jar jar = gke.jar().env("PROBESYNC_KUBECONFIG", null);
    private final ObjectNode config =
            (ObjectNode) Json.parse(Machine.read(gke.apiServer().agentKubeconfig()));
    private final String token = config.at("/users/0/user/token").asString();

    private void usePlugin(String command) {
        ((ObjectNode) config.at("/users/0"))
                .set(
                        "user",
                        obj(
                                "exec",
                                obj(
                                        "apiVersion",
                                        "client.authentication.k8s.io/v1beta1",
                                        "command",
                                        command,
                                        "installHint",
                                        "Install it with gcloud components install.",
                                        "provideClusterInfo",
                                        true)));
        Path other = Machine.write(jar.home().resolve("other"), "apiVersion: v1\nkind: Config\n");
        jar.env("KUBECONFIG", other + ":" + Machine.write(jar.home().resolve("config"), config.toString()));
    }

    private void useScript(String body) {
        Path script = Machine.write(jar.home().resolve("auth-plugin"), "#!/bin/sh\n" + body + "\n");
        assertThat(script.toFile().setExecutable(true)).isTrue();
        usePlugin(script.toString());
    }

    private void useConfig() {
        jar.env(
                "KUBECONFIG",
                Machine.write(jar.home().resolve("config"), config.toString()).toString());
    }

    private ObjectNode clusterEntry() {
        return (ObjectNode) config.at("/clusters/0/cluster");
    }

    private static String printing(String token) {
        return "echo '%s'"
                .formatted(obj(
                        "apiVersion",
                        "client.authentication.k8s.io/v1beta1",
                        "kind",
                        "ExecCredential",
                        "status",
                        obj("token", token)));
    }

    @Test
    void aPluginsTokenIsUsedAndItsWarningIsShown() {
        grafana(gke, "grafana").deploy();
        useScript("echo 'WARNING: update gcloud' >&2; echo \"$KUBERNETES_EXEC_INFO\" > \"$HOME/asked\"; "
                + printing(token));

        Jar.Result result = exits(1, jar.run("report", "-o", "json"));

        assertThat(Reports.rows(result)).containsExactly("grafana:80 Drifted PortNotDeclared PatchHealthCheck");
        assertThat(result.stderr()).isEqualTo("WARNING: update gcloud\n");
        assertThat(Json.parse(Machine.read(jar.home().resolve("asked"))).at("/spec/cluster/server"))
                .isEqualTo(clusterEntry().get("server"));
    }

    @Test
    void aPluginIsAskedAgainWhenItsTokenIsRejected() {
        gke.apiServer().assumeReal();
        useScript("if mkdir \"$HOME/once\" 2>/dev/null; then %s; else echo renewed >&2; %s; fi"
                .formatted(printing("expired"), printing(token)));

        assertThat(exits(0, jar.run("report")).stderr()).contains("renewed");
    }

    @Test
    void aPluginThatIsMissingOrFailsIsNamedAsTheCause() {
        usePlugin("absent-auth-plugin");
        assertThat(exits(2, jar.run("report")).stderr())
                .hasLineCount(1)
                .contains("auth plugin absent-auth-plugin cannot be run", "gcloud components install");

        useScript("echo 'Reauthentication failed' >&2; exit 1");
        assertThat(exits(2, jar.run("report")).stderr())
                .hasLineCount(2)
                .contains("Reauthentication failed", "failed with exit code 1");

        useScript("echo s3cret");
        assertThat(exits(2, jar.run("report")).stderr())
                .contains("printed no ExecCredential")
                .doesNotContain("s3cret");
    }

    @Test
    void anEmptyKubeconfigDoesNotStandForTheUsualOne() {
        useConfig();
        Path empty = Machine.write(jar.home().resolve("empty"), "");

        assertThat(exits(2, jar.run("report", "--kubeconfig", empty.toString())).stderr())
                .contains("No cluster to talk to");
    }

    @Test
    void aTokenWithALineBreakIsNeverPrinted() {
        ObjectNode user = (ObjectNode) config.at("/users/0/user");

        user.put("token", token + "\n");
        useConfig();
        assertThat(exits(0, jar.run("report")).stderr()).isEmpty();

        user.put("token", "s3cret\ns3cret");
        useConfig();
        assertThat(exits(2, jar.run("report")).stderr()).contains("line break").doesNotContain("s3cret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3cret", "s3cret/with @#"})
    void aPasswordInAUrlIsNeverPrinted(String password) {
        String nobody = Machine.LOOPBACK + ":" + Machine.freePort();

        clusterEntry().put("server", "https://admin:" + password + "@" + nobody);
        useConfig();
        assertThat(exits(2, jar.run("report")).stderr())
                .contains("https://" + nobody)
                .doesNotContain("s3cret");

        clusterEntry().put("proxy-url", "http://admin:" + password + "@" + nobody);
        useConfig();
        assertThat(exits(2, jar.run("report")).stderr()).hasLineCount(1).doesNotContain("s3cret");
    }

    /** The server's own port is closed, so nothing gets through but by the proxy. */
    @Test
    void proxyUrlIsUsedWithItsPasswordWhateverNoProxySays() throws IOException {
        gke.apiServer().assumeReal();
        grafana(gke, "grafana").deploy();
        try (Relay proxy = Relay.proxy(URI.create(gke.apiServer().url()).getPort())) {
            String closed = Machine.LOOPBACK + ":" + Machine.freePort();
            clusterEntry()
                    .put("server", "https://" + closed)
                    .put("proxy-url", "http://me:pw@" + Machine.LOOPBACK + ":" + proxy.port());
            useConfig();

            Jar.Result result = exits(1, jar.env("NO_PROXY", Machine.LOOPBACK).run("report", "-o", "json"));

            assertThat(Reports.rows(result)).containsExactly("grafana:80 Drifted PortNotDeclared PatchHealthCheck");
            assertThat(proxy.requests())
                    .isNotEmpty()
                    .allSatisfy(request ->
                            assertThat(request).startsWith("CONNECT " + closed).contains("Basic bWU6cHc="));
        }
    }

    @Test
    void aProxyThatJavaCannotUseIsRefusedAndNotBypassed() {
        clusterEntry().put("proxy-url", "socks5://" + Machine.LOOPBACK + ":" + Machine.freePort());
        useConfig();

        assertThat(exits(2, jar.run("report")).stderr()).contains("proxy-url must start with http://");
    }
}
