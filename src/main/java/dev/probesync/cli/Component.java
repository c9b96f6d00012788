package dev.probesync.cli;

import static java.util.Objects.requireNonNull;

import dev.probesync.kube.Documents;
import dev.probesync.model.Failure;
import dev.probesync.report.Encoding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Writes emitted objects as a kustomize component: new objects as resources, edits to the user's as patches. */
final class Component {
    private static final String HEADER = "# Written by probesync emit, which lists here the files of this folder.\n";
    private static final String PATCH = ".patch.yaml";

    private Component() {}

    static void write(Path folder, List<Documents.Document> documents) {
        Path index = folder.resolve("kustomization.yaml");
        try {
            Files.createDirectories(folder);
            List<String> present = names(folder);
            if (!present.isEmpty()
                    && !(Files.exists(index) && Files.readString(index).startsWith(HEADER.strip()))) {
                throw new Failure(
                        Failure.Kind.SETUP,
                        folder + " holds manifests that probesync did not write. Name a new or empty folder.");
            }
            for (Documents.Document document : documents) {
                // An object that an earlier run created here is replaced whole, not patched.
                boolean patch = document.patch() != null && !present.contains(document.name() + ".yaml");
                Files.writeString(
                        folder.resolve(document.name() + (patch ? PATCH : ".yaml")),
                        Encoding.yaml(patch ? requireNonNull(document.patch()) : document.whole()));
            }
            List<String> files = names(folder).stream()
                    .filter(name -> !name.equals("kustomization.yaml"))
                    .toList();
            ObjectNode component = JsonNodeFactory.instance
                    .objectNode()
                    .put("apiVersion", "kustomize.config.k8s.io/v1alpha1")
                    .put("kind", "Component");
            ArrayNode resources = component.putArray("resources");
            ArrayNode patches = component.putArray("patches");
            for (String name : files) {
                if (name.endsWith(PATCH)) {
                    patches.addObject().put("path", name);
                } else {
                    resources.add(name);
                }
            }
            Files.writeString(index, HEADER + Encoding.yaml(component));
        } catch (IOException e) {
            throw new Failure(Failure.Kind.SETUP, "Cannot write to " + folder + " (" + e + ").", e);
        }
    }

    private static List<String> names(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> String.valueOf(file.getFileName()))
                    .filter(name -> name.matches(".*\\.ya?ml|Kustomization"))
                    .sorted()
                    .toList();
        }
    }
}
