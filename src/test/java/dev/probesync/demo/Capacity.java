package dev.probesync.demo;

import dev.probesync.sim.Gke;
import dev.probesync.sim.Site;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A site's serving endpoints from now until its rollout has ended. Each sample is the fewest since the one before, so
 * no dip is missed.
 */
record Capacity(List<Integer> samples, Duration took) {
    private static final Duration STEP = Duration.ofSeconds(1);
    private static final int WIDTH = 60;
    private static final String BARS = "▁▂▃▄▅▆▇█";

    /** {@code timeScale} is the simulated seconds in one second of the cluster's clock. */
    static Capacity during(Runnable release, Gke gke, Site site, int timeScale, Duration limit) {
        List<Integer> samples = new ArrayList<>(List.of(site.takeFewestHealthy()));
        Instant start = gke.timeline().instant();
        release.run();
        Duration took = Duration.ZERO;
        while (!site.workload().rolledOut()) {
            if (took.compareTo(limit) > 0) {
                throw new AssertionError("The rollout of " + site.key() + " has not ended after " + limit);
            }
            gke.advance(STEP);
            samples.add(site.takeFewestHealthy());
            took = Duration.between(start, gke.timeline().instant()).multipliedBy(timeScale);
        }
        return new Capacity(samples, took);
    }

    int fewest() {
        return Collections.min(samples);
    }

    /** The line over its time axis. A full bar is what served at the start, and a dot is none. */
    String chart() {
        StringBuilder line = new StringBuilder();
        for (int column = 0; column < WIDTH; column++) {
            int from = column * samples.size() / WIDTH;
            int to = Math.max(from + 1, (column + 1) * samples.size() / WIDTH);
            line.append(bar(Collections.min(samples.subList(from, to))));
        }
        String end = took.toMinutes() < 5 ? took.toSeconds() + " s" : took.toMinutes() + " min";
        return "  %s  from %d, fewest %d%n  0%s%s"
                .formatted(line, samples.get(0), fewest(), " ".repeat(WIDTH - 1 - end.length()), end);
    }

    private char bar(int serving) {
        int height = Math.max(1, Math.min(BARS.length(), serving * BARS.length() / samples.get(0)));
        return serving == 0 ? '·' : BARS.charAt(height - 1);
    }
}
