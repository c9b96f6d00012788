package dev.probesync.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.Jar;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.base.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The launcher in a real shell, on a terminal that util-linux's {@code script} provides. */
@EnabledOnOs(OS.LINUX)
class LauncherIT {
    @AutoClose
    private final Jar shell = new Jar();

    @Test
    void tabCompletesCommandsOptionsAndValues() {
        Path start = Machine.write(shell.home().resolve("bashrc"), """
                source <(probesync completion)
                probesync() { echo "ran: $*."; }
                """);

        String screen = onTerminal(
                "bash --noprofile --rcfile " + start + " -i",
                "probesync repo\t--fail-\tbl\t-o sa\t\nprobesync vers\t\nprobesync repair --all-\t\nexit\n");

        assertThat(screen)
                .contains("ran: report --fail-on blocked -o sarif.", "ran: version.", "ran: repair --all-namespaces.")
                .doesNotContain("bash: ");
    }

    @Test
    void textWrapsAtTheTerminalsWidth() {
        String screen = onTerminal("stty cols 70; probesync report -f " + Cli.SHOP, "");

        assertThat(screen).contains("6 backends");
        assertThat(screen.lines().mapToInt(String::length).max().orElseThrow()).isBetween(60, 70);
    }

    @Test
    void anUpgradeDeletesItsOwnOldCacheAndNoOther() throws IOException {
        Path first = install("first");
        Path second = install("second");
        Path firstArchive = runUntilArchived(first);
        Path secondArchive = runUntilArchived(second);

        Files.setLastModifiedTime(second.resolve("lib/probesync.jar"), FileTime.fromMillis(0));
        Path upgraded = runUntilArchived(second);

        Machine.await("the old cache to go", Duration.ofSeconds(30), () -> !Files.exists(secondArchive.getParent()));
        assertThat(archives()).containsExactlyInAnyOrder(firstArchive, upgraded);
    }

    private String onTerminal(String command, String typed) {
        return shell.command(Tools.require("script").toString(), "-qc")
                .env("PATH", Path.of("bin").toAbsolutePath() + ":/usr/bin:/bin")
                .env("TERM", "dumb")
                // No class-data archive is built under CI.
                .env("CI", "true")
                .stdin(typed)
                .run(command, "/dev/null")
                .stdout();
    }

    private Path install(String name) throws IOException {
        Path home = shell.home().resolve(name);
        Files.copy(
                Path.of("bin/probesync"),
                Files.createDirectories(home.resolve("bin")).resolve("probesync"),
                StandardCopyOption.COPY_ATTRIBUTES);
        Files.copy(
                Path.of("target/probesync.jar"),
                Files.createDirectories(home.resolve("lib")).resolve("probesync.jar"));
        return home;
    }

    private Path runUntilArchived(Path installation) {
        List<Path> before = archives();
        assertThat(shell.command(installation.resolve("bin/probesync").toString())
                        .run("version")
                        .exitCode())
                .isZero();
        Machine.await("a new archive", Duration.ofMinutes(2), () -> !before.containsAll(archives()));
        return archives().stream()
                .filter(archive -> !before.contains(archive))
                .findFirst()
                .orElseThrow();
    }

    /** Listed with {@link File}, which does not mind that the launcher deletes files meanwhile. */
    private List<Path> archives() {
        return Stream.of(shell.home().resolve("cache/probesync").toFile())
                .flatMap(LauncherIT::children)
                .flatMap(LauncherIT::children)
                .map(cache -> cache.toPath().resolve("archive"))
                .filter(Files::exists)
                .toList();
    }

    private static Stream<File> children(File folder) {
        return Stream.ofNullable(folder.listFiles()).flatMap(Stream::of);
    }
}
