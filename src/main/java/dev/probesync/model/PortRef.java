package dev.probesync.model;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A port given by name or by number. */
public record PortRef(@Nullable String name, int number) {
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,9}");

    public static PortRef of(int number) {
        return new PortRef(null, number);
    }

    public static PortRef of(String text) {
        return NUMBER.matcher(text).matches() ? of(Integer.parseInt(text)) : new PortRef(text, 0);
    }

    public @Nullable Integer numberOrNull() {
        return name == null ? number : null;
    }

    @Override
    public String toString() {
        return name != null ? name : Integer.toString(number);
    }
}
