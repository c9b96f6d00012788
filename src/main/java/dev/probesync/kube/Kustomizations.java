package dev.probesync.kube;

import dev.probesync.model.NotExamined;
import dev.probesync.model.Source;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds out whether kustomize would make something else of a folder than its files say. */
final class Kustomizations {
    private static final List<String> PATCHES = List.of("patches", "patchesStrategicMerge", "patchesJson6902");
    private static final List<String> OTHER_CHANGES = List.of(
            "replacements",
            "transformers",
            "components",
            "commonAnnotations",
            "namePrefix",
            "nameSuffix",
            "helmCharts");

    private Kustomizations() {}

    /** Such a file need not say its kind. */
    static boolean named(String file) {
        return file.matches("(?s)(.*[/\\\\])?kustomization\\.ya?ml");
    }

    static boolean is(JsonNode json) {
        return json.isObject()
                && (named(file(json)) || Json.text(json, "apiVersion").startsWith("kustomize.config.k8s.io/"));
    }

    static Stream<NotExamined> unapplied(JsonNode json) {
        String used = Stream.concat(PATCHES.stream(), OTHER_CHANGES.stream())
                .filter(key ->
                        !json.path(key).isEmpty() || !Json.text(json, key).isEmpty())
                .collect(Collectors.joining(", "));
        return used.isEmpty()
                ? Stream.empty()
                : Stream.of(new NotExamined(
                        file(json),
                        "Its " + used
                                + " are not applied, so this report may be wrong. Run: kustomize build FOLDER | probesync report -f -",
                        true));
    }

    /** A patch looks like the object that it changes, and would replace it. */
    static Stream<String> patchFiles(JsonNode json) {
        String folder = file(json).replaceFirst("[^/\\\\]*$", "");
        return PATCHES.stream()
                .flatMap(key -> json.path(key).valueStream())
                .map(patch -> patch.isString() ? patch.asString() : Json.text(patch, "path"))
                .filter(path -> path.matches("[^\\p{Cc}]+"))
                .map(path -> Path.of(folder, path).normalize().toString());
    }

    static String file(JsonNode json) {
        return Optional.ofNullable(Json.source(json)).map(Source::file).orElse("");
    }
}
