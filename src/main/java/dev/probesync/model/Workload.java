package dev.probesync.model;

import java.util.List;

/** Where a rollout is heading, and whether it need not get there: it is paused or partitioned, a canary or a preview. */
public record Workload(List<Container> template, boolean held) {}
