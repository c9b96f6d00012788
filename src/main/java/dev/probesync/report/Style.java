package dev.probesync.report;

import dev.probesync.model.State;
import dev.probesync.model.Text;

/** Colour, which is used only on a terminal, and wrapping at a width in columns. */
public record Style(boolean colour, int width) {
    String of(State state, String text) {
        return paint(
                switch (state) {
                    case UNKNOWN, BLOCKED -> "1;31";
                    case DRIFTED -> "1;33";
                    case PENDING -> "36";
                    case SKIPPED -> "2";
                    case IN_SYNC -> "32";
                },
                text);
    }

    String bold(String text) {
        return paint("1", text);
    }

    String bad(String text) {
        return paint("31", text);
    }

    private String paint(String code, String text) {
        return colour ? "\u001b[" + code + "m" + text + "\u001b[0m" : text;
    }

    /** Breaks between words where it can. Every line after the first starts with {@code next}. */
    String wrap(String first, String next, String text) {
        StringBuilder out = new StringBuilder();
        String prefix = first;
        String rest = Text.plain(text);
        while (rest.length() > width - visible(prefix)) {
            int room = width - visible(prefix);
            int space = rest.lastIndexOf(' ', room);
            out.append(prefix)
                    .append(rest.substring(0, space > 0 ? space : room).stripTrailing())
                    .append('\n');
            rest = rest.substring(space > 0 ? space : room).stripLeading();
            prefix = next;
        }
        return out.append((prefix + rest).stripTrailing()).append('\n').toString();
    }

    static String pad(String text, int length) {
        return text + " ".repeat(Math.max(0, length - text.length()));
    }

    private static int visible(String text) {
        return text.indexOf('\u001b') < 0
                ? text.length()
                : text.replaceAll("\u001b\\[[0-9;]*m", "").length();
    }
}
