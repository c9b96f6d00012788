package dev.probesync.plan;

import dev.probesync.model.CheckHistory;
import dev.probesync.model.Finding;
import dev.probesync.model.Step;
import java.util.List;

/**
 * What to say and do about one Service.
 *
 * @param records its checks' histories, brought up to date
 * @param awaitsGke whether GKE has yet to move a check, which only a read of the check will show
 */
public record Plan(List<Finding> findings, List<CheckHistory> records, List<Step> steps, boolean awaitsGke) {}
