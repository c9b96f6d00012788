package dev.probesync.cli;

import dev.probesync.model.Finding;
import dev.probesync.model.NotExamined;
import dev.probesync.model.Results;
import dev.probesync.model.State;

/** What makes a command exit with 1. Each includes what the ones before it do. */
enum FailOn {
    BLOCKED,
    DRIFTED,
    CAUTION;

    int exitCode(Results results) {
        if (results.count(State.UNKNOWN) > 0) {
            return Main.ERROR;
        }
        boolean attention = !results.lints().isEmpty()
                || results.notExamined().stream().anyMatch(NotExamined::fails)
                || results.findings().stream().anyMatch(this::fails);
        return attention ? Main.ATTENTION : Main.FINE;
    }

    private boolean fails(Finding finding) {
        boolean byState = this == BLOCKED
                ? finding.state() == State.BLOCKED
                : !finding.state().settled();
        return (byState && !finding.accepts(finding.diagnosis()))
                || (this == CAUTION && !finding.cautions().stream().allMatch(finding::accepts));
    }
}
