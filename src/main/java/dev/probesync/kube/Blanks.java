package dev.probesync.kube;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/**
 * Respells the white space that kubectl accepts and our YAML parser does not: a tab between tokens, and the spaces that
 * Helm leaves under the header of an empty block scalar. Every other character keeps its place.
 *
 * <p>Only a parser can tell these from the same characters inside a value, so all are respelled first, and those that
 * turn out to be in a scalar are put back.
 */
final class Blanks {
    private static final Pattern BLOCK_HEADER = Pattern.compile("[|>][-+]?+(?:[ \t]++(?:#[^\r\n]*+)?+)?+(?![^\r\n])");
    private static final Pattern LINE = Pattern.compile("[^\r\n]*+");

    private final String written;
    private final StringBuilder respelled;

    /** The parser counts code points. These are the last place that it named, and that place's index in the text. */
    private int codePoints;

    private int index;

    Blanks(String written) {
        this.written = written;
        respelled = new StringBuilder(written);
        boolean indentation = true;
        for (int i = 0; i < written.length(); i++) {
            char c = written.charAt(i);
            if (c == '\t' && !indentation) {
                respelled.setCharAt(i, ' ');
            }
            indentation = isBreak(c) || (indentation && (c == ' ' || c == '\t'));
        }
        for (Matcher header = BLOCK_HEADER.matcher(written); header.find(); ) {
            emptyLinesAfter(header.end());
        }
    }

    String text() {
        return respelled.toString();
    }

    /** Puts back what was written inside this scalar. Scalars must come in the order of the text. */
    void restore(ScalarEvent scalar) {
        int end = indexOf(scalar.getEndMark().orElseThrow().getIndex());
        int start = written.offsetByCodePoints(
                end, scalar.getStartMark().orElseThrow().getIndex() - codePoints);
        for (int i = contentStart(scalar, start, end); i < end; i++) {
            respelled.setCharAt(i, written.charAt(i));
        }
    }

    /** A scalar starts with its anchor and its tag, and a block scalar with its header. */
    private int contentStart(ScalarEvent scalar, int start, int end) {
        int at = start;
        while (at < end && "&!".indexOf(written.charAt(at)) >= 0) {
            while (at < end && !Character.isWhitespace(written.charAt(at))) {
                at++;
            }
            while (at < end && Character.isWhitespace(written.charAt(at))) {
                at++;
            }
        }
        if (!scalar.isLiteral() && !scalar.isFolded()) {
            return at;
        }
        Matcher header = BLOCK_HEADER.matcher(written).region(at, written.length());
        if (header.lookingAt()) {
            return endOfBlankLines(header.end());
        }
        // The header states the indentation, so spaces on the lines under it are content.
        return header.usePattern(LINE).region(at, written.length()).lookingAt() ? header.end() : at;
    }

    /** Moves the spaces of the blank lines to the end of the header, where they mean nothing. */
    private void emptyLinesAfter(int header) {
        int end = endOfBlankLines(header);
        String breaks = written.substring(header, end).replace(" ", "");
        String moved = " ".repeat(end - header - breaks.length()) + breaks;
        for (int i = header; i < end; i++) {
            respelled.setCharAt(i, moved.charAt(i - header));
        }
    }

    private int endOfBlankLines(int from) {
        int end = from;
        for (int i = from; i < written.length() && (written.charAt(i) == ' ' || isBreak(written.charAt(i))); i++) {
            end = isBreak(written.charAt(i)) ? i + 1 : end;
        }
        return end;
    }

    private int indexOf(int codePoint) {
        index = written.offsetByCodePoints(index, codePoint - codePoints);
        codePoints = codePoint;
        return index;
    }

    private static boolean isBreak(char c) {
        return c == '\n' || c == '\r';
    }
}
