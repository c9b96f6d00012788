package dev.probesync.ship;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keeps the tables of docs/permissions.md true. */
class PermissionsPageTest {
    private static final Page PAGE = new Page("permissions.md");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | {use: report}
            2 | {dryRun: true}
            3 | {use: repair, mode: auto}
            3 | {use: repair, mode: backendconfig}
            3 | {use: repair, mode: compute}
            4 | {mode: auto}
            4 | {mode: backendconfig}
            4 | {mode: compute}
            1 | {surge: true, use: report}
            2 | {surge: true, dryRun: true}
            3 | {surge: true, use: repair}
            4 | {surge: true}
            4 | {surge: true, mode: compute}
            """)
    void rbac(int column, String values) {
        Set<String> documented = new HashSet<>();
        List<List<String>> rows = new ArrayList<>(PAGE.table("RBAC"));
        if (values.contains("surge")) {
            rows.addAll(PAGE.table("Surge"));
        }
        for (List<String> row : rows) {
            for (String verb : words(row.get(column))) {
                // The page sets in bold what mode compute goes without.
                if (!verb.startsWith("**") || !values.contains("compute")) {
                    words(row.get(0)).forEach(resource -> documented.add(verb.replace("*", "") + " " + resource));
                }
            }
        }
        assertThat(documented)
                .containsExactlyInAnyOrderElementsOf(Grant.in(Chart.objects(values)).stream()
                        .map(grant -> grant.verb() + " " + grant.resource())
                        .collect(toSet()));
    }

    @ParameterizedTest
    @CsvSource({"1, read", "2, backendconfig", "3, compute"})
    void iam(int column, String role) {
        assertThat(PAGE.table("IAM").stream()
                        .filter(row -> row.get(column).equals("yes"))
                        .map(row -> row.get(0)))
                .containsExactlyInAnyOrderElementsOf(Json.texts(
                        Json.yaml(Machine.read(Path.of("terraform/roles", role + ".yaml")))
                                .get(0),
                        "includedPermissions"));
    }

    private static List<String> words(String cell) {
        return Arrays.stream(cell.split(", ", -1))
                .filter(word -> !word.isEmpty())
                .toList();
    }
}
