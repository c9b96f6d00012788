package dev.probesync.kube;

import dev.probesync.Golden;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrdTest {
    private static final Pattern COLUMN = Pattern.compile(" +- jsonPath: .*\n +name: (.*)\n.*\n.*\n");

    @Test
    void theCommittedCrdIsWhatTheClassesGenerate(@TempDir Path folder) throws IOException {
        new CRDGenerator()
                .customResourceClasses(HealthCheckSync.class)
                .withMinQuotes(true)
                .inOutputDir(folder.toFile())
                .generate();

        Golden.matches(
                "deploy/helm/probesync/crds/healthchecksyncs.yaml",
                withoutEnums(withColumnsAsDeclared(
                        Files.readString(folder.resolve("healthchecksyncs.probesync.dev-v1.yml")))));
    }

    /** Helm never upgrades a CRD, so one that listed today's values would refuse the records of a later version. */
    private static String withoutEnums(String crd) {
        return crd.replaceAll(" +enum:\n( +- .*\n)+", "");
    }

    /** The generator sorts the columns by their JSON paths, which puts Age first. */
    private static String withColumnsAsDeclared(String crd) {
        List<MatchResult> columns = COLUMN.matcher(crd).results().toList();
        List<String> declared = Stream.of(HealthCheckSync.class.getAnnotationsByType(AdditionalPrinterColumn.class))
                .map(AdditionalPrinterColumn::name)
                .toList();
        return crd.substring(0, columns.get(0).start())
                + columns.stream()
                        .sorted(Comparator.comparingInt(column -> declared.indexOf(column.group(1))))
                        .map(MatchResult::group)
                        .collect(Collectors.joining())
                + crd.substring(columns.get(columns.size() - 1).end());
    }
}
