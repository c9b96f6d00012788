package dev.probesync.report;

import dev.probesync.model.Diagnosis;
import dev.probesync.model.Finding;
import dev.probesync.model.NotExamined;
import dev.probesync.model.Results;
import dev.probesync.model.State;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The lines that the table and the explanation share. */
final class Notes {
    private static final int MOST_NAMES = 3;

    private Notes() {}

    static String cautions(Finding finding, Style style, String indent) {
        return finding.cautions().stream()
                .map(caution -> style.wrap(
                                indent + style.of(State.DRIFTED, "Caution: "),
                                indent,
                                reason(finding, caution) + ": " + caution.cause())
                        + fix(caution.fix(), style, indent))
                .collect(Collectors.joining());
    }

    static String reason(Finding finding, Diagnosis diagnosis) {
        return diagnosis.reason() + (finding.accepts(diagnosis) ? " (accepted)" : "");
    }

    static String fix(String fix, Style style, String indent) {
        return fix.isEmpty() ? "" : style.wrap(indent + style.bold("Fix: "), indent + "     ", fix);
    }

    /** One entry for each cause. */
    static String notExamined(Results results, Style style) {
        Map<String, List<String>> byCause = results.notExamined().stream()
                .sorted(Comparator.comparing(NotExamined::fails))
                .collect(Collectors.groupingBy(
                        NotExamined::why,
                        LinkedHashMap::new,
                        Collectors.mapping(NotExamined::name, Collectors.toList())));
        StringBuilder out = new StringBuilder(byCause.isEmpty() ? "" : "\n" + style.bold("Not examined:") + "\n");
        byCause.forEach((why, names) -> out.append(style.wrap(
                "  ",
                "    ",
                names.stream().limit(MOST_NAMES).collect(Collectors.joining(", "))
                        + (names.size() > MOST_NAMES ? " and " + (names.size() - MOST_NAMES) + " more" : "") + ": "
                        + why)));
        return out.toString();
    }
}
