package dev.probesync.cli;

import dev.probesync.model.Text;
import dev.probesync.report.Style;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The process's surroundings. Results go to {@code out}; progress and errors go to {@code err}. */
record Console(InputStream in, PrintWriter out, PrintWriter err, Map<String, String> environment, boolean terminal) {
    private static final int USUAL_WIDTH = 100;
    private static final int LEAST_WIDTH = 60;

    /** Java can only tell whether standard input and output are both terminals, so the launcher says more. */
    static boolean onTerminal() {
        String told = System.getProperty("probesync.terminal");
        return told != null
                ? Boolean.parseBoolean(told)
                : Optional.ofNullable(System.console())
                        .filter(java.io.Console::isTerminal)
                        .isPresent();
    }

    boolean colour() {
        return terminal && variable("NO_COLOR") == null && !"dumb".equals(variable("TERM"));
    }

    Style style() {
        return new Style(colour(), width());
    }

    /** The launcher sets COLUMNS. Text for a file or a pipe does not depend on the window that it was made in. */
    int width() {
        String columns = variable("COLUMNS");
        return terminal && columns != null && columns.matches("[1-9][0-9]{0,3}")
                ? Math.max(LEAST_WIDTH, Integer.parseInt(columns))
                : USUAL_WIDTH;
    }

    /** An empty variable counts as unset. */
    @Nullable
    String variable(String name) {
        String value = environment.get(name);
        return value == null || value.isEmpty() ? null : value;
    }

    void trace(Throwable error) {
        StringWriter trace = new StringWriter();
        error.printStackTrace(new PrintWriter(trace));
        err.print(Text.masked(trace.toString()));
        err.flush();
    }

    void error(String message) {
        err.println("probesync: " + Text.plain(message));
    }
}
