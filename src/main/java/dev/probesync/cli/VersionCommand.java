package dev.probesync.cli;

import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        description = "Print the version.",
        footer = {"", "Examples:", "  probesync version"})
final class VersionCommand implements Runnable {
    private final Console console;

    VersionCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        console.out().println(new Provider().getVersion()[0]);
    }

    static final class Provider implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"probesync " + Main.version()};
        }
    }
}
