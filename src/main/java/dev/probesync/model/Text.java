package dev.probesync.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps other people's text from acting on a terminal or a log, and their credentials out of both. */
public final class Text {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    /** The start of a URL's parameter whose name holds one of the longer words, or ends in one of the shorter. */
    private static final String CREDENTIAL = "(?i)[?&;#](?=[^\\s?&;#=]*?"
            + "(?:token|secret|passw|passphrase|credential|signature|session|authori[sz]|authent|bearer|jwt"
            + "|(?:key|auth|pass|pwd|sig|code)[\\[\\]]*+=))[^\\s?&;#=]*+=";

    /** Quotes and punctuation at the end of a word belong to the sentence around the URL. */
    private static final Pattern CREDENTIAL_VALUE =
            Pattern.compile("(" + CREDENTIAL + ")[^\\s&]+?(?=&|[.,:;)}\\]'\"]{0,8}(?:\\s|$))");

    private static final Pattern PASSWORD = Pattern.compile("(//[^\\s/:@]*+:)[^\\s/@]++@");

    /** A parameter with a percent sign, whose name, or a URL in whose value, may be a credential's once decoded. */
    private static final Pattern ENCODED =
            Pattern.compile("([?&](?=[^\\s?&]*%)[^\\s?&=]*+=)[^\\s?&]*[^\\s?&.,:;)}\\]'\"]");

    private static final Pattern ESCAPE = Pattern.compile("%(?:25)?(\\p{XDigit}{2})");

    private Text() {}

    /** Text that is safe to show. Every message, log line, Event and table cell passes through here. */
    public static String plain(String text) {
        return masked(escaped(text));
    }

    /** Hides a URL's password, and the value of each parameter that is named like a credential: {@code /ready?token=***}. */
    public static String masked(String text) {
        String safe = text.indexOf('@') < 0 ? text : PASSWORD.matcher(text).replaceAll("$1***@");
        return safe.indexOf('=') < 0
                ? safe
                : ENCODED.matcher(CREDENTIAL_VALUE.matcher(safe).replaceAll("$1***"))
                        .replaceAll(parameter -> CREDENTIAL_VALUE
                                        .matcher(decoded(parameter.group()))
                                        .find()
                                ? "$1***"
                                : "$0");
    }

    private static String decoded(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(
                        escape -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16))));
    }

    /** Writes control and formatting characters as escapes. */
    public static String escaped(String text) {
        if (text.chars().allMatch(c -> c >= ' ' && c <= '~')) {
            return text;
        }
        return CONTROL.matcher(text)
                .replaceAll(m -> "\\\\u%04x".formatted(m.group().codePointAt(0)));
    }

    public static String shorten(String text, int most) {
        return text.length() <= most ? text : text.substring(0, most - 1) + "…";
    }

    public static String count(long n, String noun) {
        return n + " " + noun + (n == 1 ? "" : "s");
    }
}
