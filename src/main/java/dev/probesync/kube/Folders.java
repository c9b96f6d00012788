package dev.probesync.kube;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the manifests under a folder. It follows links, reads each folder once, and leaves out what is hidden and node_modules. */
final class Folders {
    private final Path root;
    private final Set<Path> visited = new HashSet<>();
    private final List<Path> manifests = new ArrayList<>();

    private Folders(Path root) {
        this.root = root;
    }

    static List<Path> manifestsIn(Path folder) throws IOException {
        Folders folders = new Folders(folder.toRealPath());
        folders.visit(folder);
        return folders.manifests.stream().sorted().toList();
    }

    private void visit(Path folder) throws IOException {
        List<Path> entries;
        try (Stream<Path> listed = Files.list(folder)) {
            entries = listed.filter(
                            entry -> !entry.getFileName().toString().startsWith(".") && !entry.endsWith("node_modules"))
                    .sorted()
                    .toList();
        }
        for (Path entry : entries) {
            if (Files.isDirectory(entry)) {
                Path real = entry.toRealPath();
                boolean leadsBackUp = root.startsWith(real);
                if (!leadsBackUp && visited.add(real)) {
                    visit(entry);
                }
            } else if (isManifest(entry)) {
                manifests.add(entry);
            }
        }
    }

    static boolean inChartTemplates(Path file) {
        return Stream.iterate(file.toAbsolutePath(), Objects::nonNull, Path::getParent)
                .anyMatch(folder -> folder.endsWith("templates") && Files.exists(folder.resolveSibling("Chart.yaml")));
    }

    /** A link that leads nowhere counts, so that it is reported and not passed over. */
    private static boolean isManifest(Path file) {
        return file.toString().matches("(?is).*\\.(ya?ml|json)") && (Files.isRegularFile(file) || !Files.exists(file));
    }
}
