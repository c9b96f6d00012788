package dev.probesync.bench;

import dev.probesync.sim.base.Machine;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Measures the packaged product against a cluster made from a seed, and prints a Markdown table. Linux only. */
public final class Bench {
    /**
     * The system properties of the same names. The profile in pom.xml holds their defaults.
     *
     * @param gateways the percentage of backends that are behind a Gateway
     * @param foreign health checks of other clusters in the project
     * @param mock use the simulated API server even if the real one is installed
     * @param lean pods without their bulk, where the simulated API server could not hold them
     * @param changes samples for the latency
     * @param minutes of pod churn
     * @param runs of each command, of which the median is printed
     * @param maxRam stands for the container's limit: a size, none, or auto for 384m up to 1,000 backends
     * @param keep minutes to leave the cluster up afterwards
     */
    record Setup(
            int backends,
            int seed,
            int gateways,
            int foreign,
            boolean mock,
            boolean lean,
            int changes,
            int minutes,
            int runs,
            String maxRam,
            int keep) {}

    private Bench() {}

    public static void main(String[] args) {
        try {
            run(new Setup(
                    number("backends"),
                    number("seed"),
                    number("gateways"),
                    number("foreign"),
                    Boolean.getBoolean("mock"),
                    Boolean.getBoolean("lean"),
                    number("changes"),
                    number("minutes"),
                    number("runs"),
                    System.getProperty("maxRam"),
                    number("keep")));
        } catch (AssertionError | RuntimeException e) {
            e.printStackTrace();
            System.exit(1);
        }
        // The servers' threads would keep the JVM alive.
        System.exit(0);
    }

    private static void run(Setup setup) {
        try (Stage stage = new Stage(setup)) {
            Map<String, Runnable> parts = parts(stage);
            String asked = System.getProperty("parts");
            List<String> chosen = asked.equals("all") ? List.copyOf(parts.keySet()) : List.of(asked.split(",", -1));
            if (!parts.keySet().containsAll(chosen)) {
                throw new IllegalArgumentException("-Dparts takes all, or some of " + parts.keySet());
            }
            long start = System.nanoTime();
            if (setup.keep() > 0 || !List.of("help", "files").containsAll(chosen)) {
                System.err.println("Loading " + setup.backends() + " backends...");
                stage.load();
            }
            System.out.printf(
                    "%s%n%s API server, %d cores, Java %s, loaded in %s.%n%n",
                    setup,
                    stage.server.isReal() ? "Real" : "Simulated",
                    Runtime.getRuntime().availableProcessors(),
                    Runtime.version(),
                    seconds(since(start)));
            System.out.println(
                    "| Measure | Result | RSS | Kubernetes requests | Compute calls | Pod requests | Notes |");
            System.out.println("|---|---|---|---|---|---|---|");
            chosen.forEach(part -> parts.get(part).run());
            if (setup.keep() > 0) {
                System.out.println("\nThe cluster stays up for " + setup.keep() + " min. To reach it:\n");
                stage.environment().forEach((name, value) -> System.out.println("export " + name + "=" + value));
                Machine.sleep(Duration.ofMinutes(setup.keep()));
            }
        }
    }

    /** The daemon comes first, so that the commands meet a cluster that has its HealthCheckSync resources. */
    private static Map<String, Runnable> parts(Stage stage) {
        Commands commands = new Commands(stage);
        Daemons daemons = new Daemons(stage);
        Map<String, Runnable> parts = new LinkedHashMap<>();
        parts.put("help", commands::help);
        parts.put("files", commands::files);
        parts.put("quiet", daemons::quiet);
        parts.put("noise", daemons::noise);
        parts.put("report", commands::report);
        parts.put("commands", commands::others);
        parts.put("latency", daemons::latency);
        parts.put("burst", daemons::burst);
        parts.put("repair", commands::burst);
        parts.put("undo", commands::undo);
        parts.put("churn", daemons::churn);
        return parts;
    }

    /** A null traffic, or an RSS of 0, was not measured. */
    static void row(String measure, String result, long rssMiB, Stage.Traffic traffic, String notes) {
        System.out.printf(
                "| %s | %s | %s | %s | %s |%n",
                measure,
                result,
                rssMiB == 0 ? "" : rssMiB + " MiB",
                traffic == null
                        ? " | | "
                        : "%d (%d writes) | %d | %d"
                                .formatted(traffic.kubernetes(), traffic.writes(), traffic.compute(), traffic.pods()),
                notes);
    }

    static Duration since(long nanoTime) {
        return Duration.ofNanos(System.nanoTime() - nanoTime);
    }

    static String seconds(Duration duration) {
        return "%.2f s".formatted(duration.toMillis() / 1000.0);
    }

    private static int number(String property) {
        return Integer.parseInt(System.getProperty(property));
    }
}
