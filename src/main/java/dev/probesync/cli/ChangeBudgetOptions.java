package dev.probesync.cli;

import picocli.CommandLine.Option;

/** How fast backends that work are changed. */
final class ChangeBudgetOptions {
    @Option(
            names = "--max-changes",
            paramLabel = "N",
            converter = Values.Positive.class,
            description = "Change at most N working Services at one time. Failing ones never wait. Default: 10.")
    Integer mostChanges = 10;

    @Option(
            names = "--surge",
            description =
                    "If a rollout renames the probe's path and no check passes on both revisions, raise the Deployment's maxSurge until it is through.")
    boolean surge;
}
