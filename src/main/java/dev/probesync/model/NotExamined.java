package dev.probesync.model;

/**
 * Something that a report passed over.
 *
 * @param name an object, as {@code Ingress shop/web}, or a file
 * @param fails whether the report may be wrong without it, and so must not pass as clean
 */
public record NotExamined(String name, String why, boolean fails) {
    public NotExamined {
        name = Text.plain(name);
        why = Text.plain(why);
    }

    public NotExamined(String name, String why) {
        this(name, why, false);
    }
}
