package dev.probesync;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Objects.requireNonNullElse;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.probesync.compute.Compute;
import dev.probesync.kube.KubeWriter;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Reason;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.sync.Applier;
import dev.probesync.sync.ServiceReconciler;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The package table of docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.probesync");

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "model   |                                |",
                "plan    | model                          |",
                "kube    | model                          | io.fabric8 tools.jackson com.fasterxml.jackson org.snakeyaml org.slf4j com.google.common",
                "compute | model                          | com.google.api com.google.auth com.google.cloud com.google.common com.google.protobuf io.github.resilience4j tools.jackson",
                "verify  | model                          | org.apache.hc com.google.common javax.net",
                "sync    | model plan kube compute verify |",
                "daemon  | model sync kube                | io.micrometer org.slf4j com.sun.net.httpserver",
                "report  | model                          | tools.jackson org.snakeyaml"
            })
    void aPackageUsesOnlyWhatItMay(String name, String ours, String libraries) {
        Stream<String> own = words(name + " " + requireNonNullElse(ours, "")).map(word -> "dev.probesync." + word);
        String[] allowed = Stream.concat(own, words("java org.jspecify " + requireNonNullElse(libraries, "")))
                .map(prefix -> prefix + "..")
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage("dev.probesync." + name + "..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed)
                .check(PRODUCT);
    }

    private static Stream<String> words(String text) {
        return Arrays.stream(text.strip().split(" +", -1));
    }

    @Test
    void theRulesHaveNoClockAndNoIo() {
        noClasses()
                .that()
                .resideInAPackage("..plan..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.io..", "java.net..", "java.nio.file..", "java.util.concurrent..")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(System.class, Clock.class)
                .check(PRODUCT);
    }

    @Test
    void theStagesOfThePlanHaveNoCycle() {
        slices().matching("dev.probesync.plan.(*)..").should().beFreeOfCycles().check(PRODUCT);
        noClasses()
                .that()
                .resideInAPackage("dev.probesync.plan.*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.probesync.plan")
                .check(PRODUCT);
    }

    @Test
    void theRulesThatChooseAndDeliverHoldNoSentences() {
        noClasses()
                .that()
                .resideInAnyPackage("..plan.resolve", "..plan.desired", "..plan.select", "..plan.deliver")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Diagnosis.class, Reason.class)
                .check(PRODUCT);
    }

    @Test
    void deliveryAndLintsAskNothing() {
        noClasses()
                .that()
                .resideInAnyPackage("..plan.deliver", "..plan.lint")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Evidence.class)
                .check(PRODUCT);
    }

    @Test
    void readOnlyCommandsAreNeverHandedAWriter() {
        noClasses()
                .that()
                .haveNameMatching(".*\\.(ReportCommand|ExplainCommand|EmitCommand|Observer|Pass|DryRun)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Applier.class, KubeWriter.class, ServiceReconciler.class, Compute.class)
                .check(PRODUCT);
    }
}
