package dev.probesync.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The option that reads manifests in place of a cluster. */
final class FileOptions {
    @Option(
            names = {"-f", "--filename"},
            paramLabel = "PATH",
            description =
                    "Read manifests, not a cluster: a file, a folder, or - for standard input. Repeatable. Needs no network.")
    List<String> files = new ArrayList<>();
}
