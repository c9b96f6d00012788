package dev.probesync.cli;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print a completion script for bash and zsh.",
        footer = {"", "Examples:", "  source <(probesync completion)"})
final class CompletionCommand implements Runnable {
    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Parameters(arity = "0..1", paramLabel = "SHELL", description = "bash or zsh; one script serves both.")
    @Nullable
    Shell shell;

    enum Shell {
        BASH,
        ZSH
    }

    @Override
    public void run() {
        CommandLine root = requireNonNull(spec).root().commandLine();
        // picocli offers an enum's values in capitals, which are accepted but are not how the help spells them.
        root.getOut()
                .print(Pattern.compile("(?<=_args=\\()[A-Z\" ]+")
                        .matcher(AutoComplete.bash("probesync", root))
                        .replaceAll(values -> values.group().toLowerCase(Locale.ROOT)));
    }
}
