package dev.probesync.cli;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import dev.probesync.model.Selector;
import dev.probesync.model.Typos;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
@Command(
        name = "probesync",
        scope = ScopeType.INHERIT,
        versionProvider = VersionCommand.Provider.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Keeps GKE load balancer health checks in step with readiness probes.",
        footer = {
            "",
            "Examples:",
            "  probesync report                       # what is wrong, and what repair would write",
            "  probesync explain https://shop.example # why it answers 502",
            "  probesync repair monitoring/grafana    # fix it, and wait for the result",
            "",
            "Every option can be set as a variable: --only-failing is PROBESYNC_ONLY_FAILING=true.",
            "Exit codes: 0 nothing to do; 1 something is Drifted, Pending or Blocked; 2 an error."
        })
public final class Main {
    static final int FINE = 0;
    static final int ATTENTION = 1;
    static final int ERROR = 2;

    private static final Map<String, Function<Console, Object>> COMMANDS = commands();

    // picocli's standard options have variables for names, which it would leave unresolved here.
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = 1000,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            scope = ScopeType.INHERIT,
            order = 1001,
            description = "Print the version.")
    boolean version;

    private Main() {}

    private static Map<String, Function<Console, Object>> commands() {
        Map<String, Function<Console, Object>> commands = new LinkedHashMap<>();
        commands.put("report", ReportCommand::new);
        commands.put("explain", ExplainCommand::new);
        commands.put("emit", EmitCommand::new);
        commands.put("repair", RepairCommand::new);
        commands.put("run", RunCommand::new);
        commands.put("undo", UndoCommand::new);
        commands.put("completion", console -> new CompletionCommand());
        commands.put("version", VersionCommand::new);
        return commands;
    }

    public static void main(String[] args) {
        Logging.quietUnless(args.length > 0 && args[0].equals("run"));
        Console console = new Console(
                System.in,
                writer(FileDescriptor.out),
                writer(FileDescriptor.err),
                System.getenv(),
                Console.onTerminal());
        int code = ERROR;
        try {
            code = run(console, args);
        } catch (OutOfMemoryError e) {
            console.error(
                    "Out of memory. Narrow the run with -n, or give the JVM more, as with PROBESYNC_JAVA_OPTS=-Xmx2g.");
        } catch (Error e) {
            console.trace(e);
        }
        // The pools' threads would otherwise keep the process alive.
        System.exit(code);
    }

    private static PrintWriter writer(FileDescriptor descriptor) {
        return new PrintWriter(new FileOutputStream(descriptor), true, StandardCharsets.UTF_8);
    }

    static int run(Console console, String... args) {
        if (args.length > 0 && args[0].equals("help")) {
            return args.length > 1 && !args[1].equals("help")
                    ? run(console, args[1], "--help")
                    : run(console, "--help");
        }
        // Reading a command's options takes longer than many a command, so only the one that is named is read.
        boolean one = args.length > 0 && COMMANDS.containsKey(args[0]) && !args[0].equals("completion");
        CommandLine line = commandLine(console, name -> !one || name.equals(args[0]));
        if (args.length == 0) {
            line.usage(console.err(), line.getColorScheme());
            return ERROR;
        }
        int code = line.setDefaultValueProvider(arg -> fromVariable(console, arg, args))
                .setParameterExceptionHandler((e, _) -> misused(console, e, args))
                .execute(args);
        console.out().flush();
        return code;
    }

    static CommandLine commandLine(Console console, Predicate<String> wanted) {
        CommandLine line = new CommandLine(new Main());
        COMMANDS.forEach((name, command) -> {
            if (wanted.test(name)) {
                line.addSubcommand(name, command.apply(console));
            }
        });
        return line.setOut(console.out())
                .setErr(console.err())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(console.width())
                .setExpandAtFiles(false)
                .setInterpolateVariables(false)
                .setColorScheme(CommandLine.Help.defaultColorScheme(
                        console.colour() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
                .registerConverter(Ref.class, Values::service)
                .registerConverter(Duration.class, Values::duration)
                .registerConverter(Selector.class, Values::selector)
                .registerConverter(URI.class, Values::endpoint)
                .setExecutionExceptionHandler((e, command, parsed) -> failed(console, e));
    }

    static String variable(OptionSpec option) {
        return "PROBESYNC_"
                + option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
    }

    /** Null for a flag that is given: picocli sets a switch to the opposite of its default, which would undo it. */
    private static @Nullable String fromVariable(Console console, @Nullable ArgSpec arg, String[] args) {
        if (!(arg instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
            return null;
        }
        // -A is one way to give the list of namespaces.
        Stream<String> alternatives =
                option.longestName().equals("--namespace") ? Stream.of("-A", "--all-namespaces") : Stream.empty();
        boolean given = Stream.concat(Stream.of(option.names()), alternatives)
                .anyMatch(name -> Stream.of(args).anyMatch(word -> word.equals(name) || word.startsWith(name + "=")));
        return given ? null : console.variable(variable(option));
    }

    private static int misused(Console console, ParameterException e, String[] args) {
        String message = String.valueOf(e.getMessage());
        if (e.getArgSpec() instanceof OptionSpec option && e.getValue() != null) {
            if (option.type().isEnum()) {
                message = "Invalid value for option '%s': '%s' is not one of %s"
                        .formatted(
                                option.longestName(),
                                e.getValue(),
                                String.join(", ", option.completionCandidates()).toLowerCase(Locale.ROOT));
            }
            if (fromVariable(console, option, args) != null) {
                message += " (from " + variable(option) + ")";
            }
        }
        console.error(message);
        if (e instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            CommandLine command = e.getCommandLine();
            Typos.nearest(
                            unmatched.getUnmatched().getFirst().replaceFirst("=.*", ""),
                            unmatched.isUnknownOption()
                                    ? command.getCommandSpec().optionsMap().keySet()
                                    : command.getSubcommands().keySet())
                    .ifPresent(word -> console.err().println("Did you mean " + word + "?"));
        }
        console.err().println("See " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help.");
        return ERROR;
    }

    private static int failed(Console console, Exception e) {
        if (e instanceof Failure failure) {
            console.error(failure.getMessage());
        } else {
            console.error("This is a bug in probesync; please report it.");
            console.trace(e);
        }
        return ERROR;
    }

    static String version() {
        return requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "dev");
    }
}
