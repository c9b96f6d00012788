package dev.probesync.model;

import java.util.List;

/**
 * Where a rollout is heading.
 *
 * @param held whether it need not get there: it is paused or partitioned, a canary or a preview
 * @param maxSurge of a Deployment's rolling update, as a number or a percentage; otherwise empty
 */
public record Workload(List<Container> template, boolean held, int replicas, String maxSurge) {}
