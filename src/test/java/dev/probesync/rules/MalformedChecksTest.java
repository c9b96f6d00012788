package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.cli.Cli;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Reply;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Probes and overrides that spell no check, in a cluster and in manifests. */
class MalformedChecksTest extends World {
    private static String reasonInFiles(String manifests) {
        JsonNode backend = new Cli()
                .stdin(manifests)
                .run("report", "-f", "-", "-o", "json")
                .json()
                .at("/backends/0");
        return Json.text(backend, "state") + " " + Json.text(backend, "reason");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a|b", "/a?x[]=1", "/{a}", "/a^", "/a\\b", "/a\"", "/<a>", "/a`", "/100%", "/%zz"})
    void aPathOutsideRfc3986IsNotPlanned(String path) {
        Site site = web().container(c -> c.declares())
                .probe(path, 8080)
                .answers(App.of("8080/=>404").on(8080, path, Reply.OK))
                .deploy();

        assertThat(expectNoWrite(site, "Blocked ProbeInvalid")).contains("RFC 3986");
        assertThat(reasonInFiles(Cli.GRAFANA.replace("/login", "'" + path + "'")))
                .isEqualTo("Blocked ProbeInvalid");
    }

    @Test
    void everythingThatRfc3986AllowsIsWritten() {
        String path = "/a-._~!$&'()*+,;=:@/%5B%5d?x=/?";
        Site site = web().container(c -> c.declares())
                .probe(path, 8080)
                .answers(App.of("8080/=>404").on(8080, path, Reply.OK))
                .deploy();

        heal(site);

        assertThat(site.checkPath()).isEqualTo(path);
    }

    @ParameterizedTest
    @CsvSource({"path, ''", "path, ' '", "path.80, ''", "port, ''", "port, ' '", "host, ''", "host, ' '"})
    void aBlankOverrideIsRefusedAndTheCheckStays(String name, String value) {
        Site site = web().annotate("probesync.dev/" + name, value)
                .probe("/ready", 8080)
                .answers("8080/ 8080/ready")
                .deploy();

        expectNoWrite(site, "Blocked OverrideInvalid");
        assertThat(site.checkPath()).isEqualTo("/ready");
        for (String spelling : List.of("'" + value + "'", "")) {
            String annotated = Cli.GRAFANA.replace(
                    "  annotations:\n", "  annotations:\n    probesync.dev/" + name + ": " + spelling + "\n");
            assertThat(reasonInFiles(annotated)).isEqualTo("Blocked OverrideInvalid");
        }
    }
}
