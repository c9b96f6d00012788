package dev.probesync.model;

/**
 * A Deployment, StatefulSet, DaemonSet or Rollout, and where it is heading.
 *
 * @param template stands in for the pods that it creates
 * @param held whether it need not get there: it is paused or partitioned, a canary or a preview
 * @param maxSurge of a Deployment's rolling update, as a number or a percentage; otherwise empty
 * @param failure why it cannot create pods, or empty
 */
public record Workload(Pod template, boolean held, int replicas, String maxSurge, String failure) {}
