package dev.probesync.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.Golden;
import dev.probesync.sim.Jar;
import dev.probesync.sim.base.Machine;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

class UsageTest {
    @Test
    void helpIsACommandToo() {
        assertThat(new Cli().run("help", "emit")).isEqualTo(new Cli().run("emit", "--help"));
        assertThat(new Cli().run("help")).isEqualTo(new Cli().run("--help"));
    }

    @Test
    void printsItsVersion() {
        assertThat(new Cli().run("--version").stdout()).matches("probesync \\S+\n");
        assertThat(new Cli().run("version")).isEqualTo(new Cli().run("--version"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            reprot                             | Did you mean report?
            report -f - --fail-no blocked      | Did you mean --fail-on?
            report -f - --namspace shop        | Did you mean --namespace?
            repair --kube=config               | Did you mean --kubeconfig?
            report -f - -o xml                 | table, json, yaml, sarif
            explain grafana -f -               | write NAMESPACE/grafana, or give one namespace with -n
            undo grafana -n a,b                | write NAMESPACE/grafana, or give one namespace with -n
            repair -A -n shop                  | either --all-namespaces or --namespace
            run --lease probesync              | NAMESPACE/NAME
            """)
    void aMistakeGetsASuggestion(String words, String suggestion) {
        Jar.Result result = new Cli().run(words.split(" ", -1));

        assertThat(result.stderr()).contains(suggestion);
        assertThat(result.exitCode()).isEqualTo(2);
    }

    @Test
    void variablesStandInForFlags() {
        Cli cli = new Cli().env("PROBESYNC_FILENAME", Cli.SHOP).env("PROBESYNC_OUTPUT", "json");

        assertThat(cli.run("report", "-f", Cli.SHOP).stdout()).startsWith("{");
        assertThat(cli.run("report", "-f", Cli.SHOP, "-o", "yaml").stdout()).startsWith("schemaVersion");
    }

    @Test
    void aListOnTheCommandLineReplacesItsVariable() {
        Cli cli = new Cli().env("PROBESYNC_NAMESPACE", "other,shop");

        assertThat(Cli.rows(cli.run("report", "-f", Cli.SHOP, "-o", "json"))).hasSize(6);
        Jar.Result other = cli.run("report", "-f", Cli.SHOP, "-n", "other");
        assertThat(other.stderr()).contains("The input has nothing in namespace other. Its objects are in shop.");
        assertThat(other.exitCode()).isEqualTo(2);
    }

    @Test
    void allNamespacesReplacesTheVariableButNeverWidensAFlag() {
        assertThat(Cli.rows(new Cli()
                        .env("PROBESYNC_NAMESPACE", "other")
                        .run("report", "-f", Cli.SHOP, "-o", "json", "-A")))
                .hasSize(6);
        assertThat(new Cli()
                        .env("PROBESYNC_ALL_NAMESPACES", "true")
                        .run("report", "-f", Cli.SHOP, "-n", "shop")
                        .stderr())
                .contains("not both");
    }

    @ParameterizedTest
    @ValueSource(strings = {"report", "explain", "emit"})
    void aServiceCanBeNamedAsForKubectl(String command) {
        Jar.Result expected = new Cli().stdin(Cli.GRAFANA).run(command, "monitoring/grafana", "-f", "-");

        assertThat(expected.stdout()).contains("/login");
        for (String name : List.of("grafana", "svc/grafana", "service/grafana")) {
            assertThat(new Cli().stdin(Cli.GRAFANA).run(command, name, "-n", "monitoring", "-f", "-"))
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {60, 80, 120})
    void textFillsTheTerminalsWidthAndNoMore(int columns) {
        for (String words : List.of("report --help", "report -f " + Cli.SHOP, "explain default/grafana -f -")) {
            String text = new Cli()
                    .onTerminal()
                    .env("NO_COLOR", "1")
                    .env("COLUMNS", String.valueOf(columns))
                    .stdin(Cli.GRAFANA)
                    .run(words.split(" ", -1))
                    .stdout();

            assertThat(text.lines().mapToInt(String::length).max().orElseThrow())
                    .as(text)
                    .isBetween(columns - 25, columns);
        }
    }

    @Test
    void textForAPipeIgnoresTheWindow() {
        assertThat(new Cli().env("COLUMNS", "60").run("report", "-f", Cli.SHOP))
                .isEqualTo(new Cli().run("report", "-f", Cli.SHOP));
    }

    @ParameterizedTest
    @CsvSource({
        "true, --mode=auto, HealthCheckPolicy",
        "true, --gateway, HealthCheckPolicy",
        "false, --gateway, HealthCheckPolicy",
        "true, --gateway=false, BackendConfig"
    })
    void aSwitchMeansTheSameWhateverItsVariable(String variable, String flag, String kind) {
        Jar.Result result =
                new Cli().stdin(Cli.GRAFANA).env("PROBESYNC_GATEWAY", variable).run("emit", "-f", "-", flag);

        assertThat(result.stdout()).contains("kind: " + kind);
    }

    @Test
    void aBadVariableIsNamed() {
        Jar.Result result = new Cli().env("PROBESYNC_MODE", "fast").run("report", "-f", Cli.SHOP);

        assertThat(result.stderr()).contains("PROBESYNC_MODE", "fast");
        assertThat(result.exitCode()).isEqualTo(2);
    }

    @Test
    void failOnBlockedLetsDriftPass() {
        assertThat(Cli.report(Cli.GRAFANA).exitCode()).isEqualTo(1);
        assertThat(new Cli()
                        .stdin(Cli.GRAFANA)
                        .run("report", "-f", "-", "--fail-on", "blocked")
                        .exitCode())
                .isZero();
        assertThat(new Cli()
                        .run("report", "-f", Cli.SHOP, "--fail-on", "blocked")
                        .exitCode())
                .isEqualTo(1);
    }

    @Test
    void theManualListsEveryFlag() {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        CommandLine root = Main.commandLine(
                new Console(InputStream.nullInputStream(), nowhere, nowhere, Map.of(), false), name -> true);
        Map<String, List<String>> rows = new TreeMap<>();
        root.getSubcommands()
                .forEach((name, command) -> command.getCommandSpec().options().stream()
                        .filter(option -> !option.usageHelp() && !option.versionHelp())
                        .forEach(option -> rows.computeIfAbsent(row(option), _ -> new ArrayList<>())
                                .add(name)));
        String table = rows.entrySet().stream()
                .map(row -> row.getKey() + (row.getValue().size() == 6 ? "all" : String.join(", ", row.getValue()))
                        + " |\n")
                .collect(Collectors.joining("", "| Flag | Variable | Meaning | Commands |\n|---|---|---|---|\n", ""));
        String page = Machine.read(Path.of("docs/configuration.md"));
        int start = page.indexOf("| Flag |");

        Golden.matches(
                "docs/configuration.md",
                page.substring(0, start) + table + page.substring(page.indexOf("\n\n", start) + 1));
    }

    private static String row(OptionSpec option) {
        return "| `%s%s`%s | `%s` | %s | "
                .formatted(
                        option.longestName(),
                        option.arity().max() == 0 ? "" : " " + option.paramLabel(),
                        option.names().length > 1 ? ", `" + option.shortestName() + "`" : "",
                        Main.variable(option),
                        String.join(" ", option.description())
                                .replace("$", "\\$")
                                .replace("~", "\\~"));
    }
}
