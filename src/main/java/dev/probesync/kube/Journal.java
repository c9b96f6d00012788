package dev.probesync.kube;

import dev.probesync.model.CheckHistory;
import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import dev.probesync.model.Summary;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Keeps the records in a folder, one file for each Service, where the cluster has no HealthCheckSync CRD. */
public final class Journal {
    private static final int FORMAT = 2;

    private final Path root;
    private final Path folder;
    private final Map<Ref, List<CheckHistory>> entries = new ConcurrentHashMap<>();

    /** Each cluster has a folder of its own under {@code root}, since clusters have Services of the same names. */
    public Journal(Path root, String clusterId) {
        this.root = root;
        this.folder = root.resolve(clusterId);
    }

    List<CheckHistory> get(Ref service) {
        return entries.computeIfAbsent(service, this::read);
    }

    void forget(Ref service) {
        entries.remove(service);
    }

    /** Replaces the records if they are still the expected ones, and returns once they are on disk. */
    void put(Ref service, List<CheckHistory> expected, List<CheckHistory> checks) {
        // A file lock keeps other processes out, but belongs to this whole JVM.
        synchronized (Journal.class) {
            try {
                Files.createDirectories(folder);
                try (FileChannel lock =
                        FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                    lock.lock();
                    forget(service);
                    if (!read(service).equals(expected)) {
                        throw new Failure(
                                Failure.Kind.CONFLICT,
                                "Another probesync process has changed the journal of " + service + ".");
                    }
                    write(service, checks);
                }
            } catch (IOException e) {
                throw unusable(e);
            }
        }
    }

    private void write(Ref service, List<CheckHistory> checks) throws IOException {
        Path file = file(folder, service);
        if (checks.isEmpty() && !Files.exists(file(root, service))) {
            Files.deleteIfExists(file);
            return;
        }
        ObjectNode entry = Json.object()
                .put("format", FORMAT)
                .set("checks", SyncStatus.json(checks, Summary.NONE, false).get("checks"));
        Path next = folder.resolve("next");
        Files.writeString(
                next,
                entry.toPrettyString(),
                StandardOpenOption.CREATE,
                StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.DSYNC);
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private List<CheckHistory> read(Ref service) {
        // Format 1 kept the files of a --journal folder at its top. Those stay, since they may be another cluster's.
        Path file = file(file(folder, service).toFile().exists() ? folder : root, service);
        if (!file.toFile().exists()) {
            return List.of();
        }
        try {
            JsonNode entry = Json.parse(Files.readString(file));
            return SyncStatus.checks(entry)
                    .filter(checks -> Set.of("1", Integer.toString(FORMAT)).contains(Json.text(entry, "format")))
                    .orElseThrow(() -> new Failure(
                            Failure.Kind.SETUP,
                            "The journal file " + file
                                    + " is damaged, or from a later version. Move it away to go on without it."));
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private static Path file(Path folder, Ref service) {
        return folder.resolve((service.namespace() + "_" + service.name()).replaceAll("[^-\\w]", "_") + ".json");
    }

    private Failure unusable(IOException e) {
        return new Failure(
                Failure.Kind.SETUP,
                "Cannot keep the journal in %s (%s). Name a writable folder with --journal, or install the HealthCheckSync CRD."
                        .formatted(folder, e),
                e);
    }
}
