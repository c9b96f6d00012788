package dev.probesync.e2e;

import static dev.probesync.e2e.Sites.cluster;
import static dev.probesync.e2e.Sites.deploy;
import static dev.probesync.e2e.Sites.drifted;
import static dev.probesync.e2e.Sites.exits;
import static dev.probesync.e2e.Sites.grafana;
import static dev.probesync.e2e.Sites.installCrd;
import static dev.probesync.e2e.Sites.managed;
import static dev.probesync.e2e.Sites.patches;
import static dev.probesync.e2e.Sites.working;
import static dev.probesync.e2e.Sites.writes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.LiveGke;
import dev.probesync.sim.Site;
import dev.probesync.sim.base.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The options that hold {@code repair} and {@code undo} back, and what the two print. */
class WriteOptionsIT {
    @AutoClose
    private final LiveGke gke = cluster();

    private final Jar jar = gke.jar();

    @ParameterizedTest(name = "with the CRD: {0}")
    @ValueSource(booleans = {true, false})
    void aDryRunWritesNothingAnywhere(boolean crd) throws IOException {
        if (crd) {
            installCrd(gke);
        }
        Site web = working(gke, "web");
        deploy(gke, web, grafana(gke, "grafana"), managed(gke, "spring"));
        drifted(web);

        assertThat(Reports.rows(dryRun(crd, "repair")))
                .containsExactlyInAnyOrder(
                        "web:80 Drifted ProbeChanged PatchHealthCheck",
                        "grafana:80 Drifted PortNotDeclared PatchHealthCheck",
                        "spring:80 Drifted ManagementPort ApplyBackendConfig AnnotateService");
        assertThat(patches(gke)).isEmpty();
        assertThat(writes(gke)).isEmpty();
        assertThat(jar.home().resolve("state")).doesNotExist();

        exits(0, jar.run("repair", "shop/web"));
        List<String> written = writes(gke);
        Map<Path, String> files = files();

        assertThat(Reports.rows(dryRun(!crd, "undo", "shop/web")))
                .containsExactly("web:80 Drifted Undone PatchHealthCheck");
        assertThat(patches(gke)).hasSize(1);
        assertThat(writes(gke)).isEqualTo(written);
        assertThat(files()).isEqualTo(files);
    }

    private Jar.Result dryRun(boolean byVariable, String... command) {
        Jar.Result result = jar.env("PROBESYNC_DRY_RUN", byVariable ? "true" : null)
                .run(Stream.of(
                                Stream.of(command),
                                Stream.of("-o", "json"),
                                Stream.of("--dry-run").filter(flag -> !byVariable))
                        .flatMap(words -> words)
                        .toArray(String[]::new));
        jar.env("PROBESYNC_DRY_RUN", null);
        assertThat(exits(1, result).stderr()).contains("nothing was written");
        return result;
    }

    private Map<Path, String> files() throws IOException {
        Map<Path, String> files = new TreeMap<>();
        try (Stream<Path> all = Files.walk(jar.home())) {
            all.filter(file -> file.startsWith(jar.home().resolve("state")) && Files.isRegularFile(file))
                    .forEach(file -> files.put(file, Machine.read(file)));
        }
        return files;
    }

    @Test
    void aVariableThatNamesManifestsKeepsEveryWritingCommandOffTheCluster() {
        grafana(gke, "grafana").deploy();
        jar.env("PROBESYNC_FILENAME", "src/test/resources/manifests/shop.yaml");

        assertThat(List.of(jar.run("repair"), jar.run("undo", "shop/grafana"), jar.run("run", "--http-port", "0")))
                .allSatisfy(result -> assertThat(exits(2, result).stderr()).contains("PROBESYNC_FILENAME is set"));
        assertThat(gke.audit()).isEmpty();
        assertThat(gke.computeApi().calls()).isEmpty();
    }

    @Test
    void undoSparesAWorkingBackendIfAskedAndEachChangeIsPrintedOnce() {
        Site web = drifted(working(gke, "web").deploy());

        assertThat(Reports.rows(exits(0, jar.run("undo", "shop/web", "-o", "json"))))
                .containsExactly("web:80 Skipped NothingToUndo");

        Jar.Result repair = exits(0, jar.run("repair"));
        assertThat(repair.stdout() + repair.stderr()).containsOnlyOnce("/v1 → /v2");

        Jar.Result spared = exits(0, jar.run("undo", "shop/web", "--only-failing", "-o", "json"));
        assertThat(Reports.rows(spared)).containsExactly("web:80 Skipped NotFailing");
        assertThat(patches(gke)).hasSize(1);

        Jar.Result undo = exits(0, jar.run("undo", "shop/web"));
        assertThat(undo.stdout() + undo.stderr()).containsOnlyOnce("/v2 → /v1");
        assertThat(web.checkPath()).isEqualTo("/v1");
    }
}
