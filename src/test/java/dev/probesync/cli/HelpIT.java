package dev.probesync.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.Golden;
import dev.probesync.sim.Jar;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every help page, as the packaged jar prints it. */
class HelpIT {
    @ParameterizedTest
    @ValueSource(strings = {"probesync", "report", "explain", "emit", "repair", "run", "undo", "completion", "version"})
    void eachPageIsPinned(String page) {
        try (Jar jar = new Jar()) {
            Jar.Result result = page.equals("probesync") ? jar.run("--help") : jar.run(page, "--help");

            assertThat(result.exitCode()).isZero();
            assertThat(result.stdout()).contains("\nExamples:\n").doesNotContain("${");
            Golden.matches("src/test/resources/golden/help/" + page + ".txt", result.stdout());
        }
    }
}
