package dev.probesync.model;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;

/** Finds the word that was meant. picocli's own guess for "reprot" is "repair", which writes. */
public final class Typos {
    private static final int MOST_EDITS = 2;

    private Typos() {}

    public static Optional<String> nearest(String typed, Collection<String> words) {
        return words.stream()
                .filter(word -> word.length() > MOST_EDITS && !word.equals(typed))
                .filter(word -> edits(typed, word) <= MOST_EDITS || (typed.length() > 3 && word.startsWith(typed)))
                .min(Comparator.comparingInt(word -> edits(typed, word)));
    }

    /** Whether one name could be a slip for the other. */
    public static boolean alike(String one, String other) {
        return one.equalsIgnoreCase(other)
                || (one.length() < 300
                        && other.length() < 300
                        && edits(one, other) <= Math.clamp(one.length() / 3, 0, MOST_EDITS));
    }

    /** The Levenshtein distance. */
    private static int edits(String from, String to) {
        int[][] cost = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                cost[i][j] = i == 0 || j == 0
                        ? i + j
                        : Math.min(
                                cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1),
                                Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
        }
        return cost[from.length()][to.length()];
    }
}
