package dev.probesync.bench;

import static dev.probesync.sim.base.Json.obj;

import dev.probesync.sim.Jar;
import dev.probesync.sim.base.Machine;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Measures the daemon, with the image's JVM flags. Each part starts one of its own. */
final class Daemons {
    private final Stage stage;
    private final Jar jar;
    private boolean startShown;

    Daemons(Stage stage) {
        this.stage = stage;
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(System.getProperty("image.jvmFlags").split(",", -1)));
        String limit = stage.setup.maxRam();
        if (limit.equals("auto") ? stage.setup.backends() <= 1000 : !limit.equals("none")) {
            command.add("-XX:MaxRAM=" + (limit.equals("auto") ? "384m" : limit));
        }
        command.addAll(List.of("-jar", Path.of("target", "probesync.jar").toString()));
        jar = stage.jar(command.toArray(String[]::new))
                .env("MALLOC_ARENA_MAX", System.getProperty("image.mallocArenas"));
    }

    void quiet() {
        Jar.Running daemon = start("--resync", "15s");
        for (int pass = 1; pass <= 2; pass++) {
            Stage.Traffic before = stage.awaitQuiet();
            Machine.await(
                    "the next pass",
                    Duration.ofMinutes(2),
                    () -> stage.computeApi.calls().size() > before.compute());
            Stage.Traffic traffic = stage.awaitQuiet().since(before);
            Bench.row("Quiet pass " + pass, "", Run.memory(daemon, "VmRSS"), traffic, "`--resync 15s`");
        }
        stop(daemon);
    }

    void noise() {
        Jar.Running daemon = start("--resync", "1h");
        Stage.Traffic before = stage.traffic();
        Random random = new Random(stage.setup.seed());
        int events = 500;
        for (int i = 0; i < events; i++) {
            String pod = any(random).pod(random.nextInt(Application.PODS)).path();
            if (i % 2 == 0) {
                stage.patch(pod, obj("metadata", obj("annotations", obj("example.com/seen", "time-" + i))));
            } else {
                stage.patch(pod + "/status", obj("status", obj("message", "note " + i)));
            }
        }
        Stage.Traffic traffic = stage.awaitQuiet().since(before);
        Bench.row(events + " irrelevant pod events", "", 0, traffic, "Annotations and status messages.");
        stop(daemon);
    }

    void latency() {
        // Changes come faster here than the default rate, which protects GKE's share of the quota, allows.
        Jar.Running daemon = start("--compute-rate", "100000");
        List<Long> millis = new ArrayList<>();
        List<Application> earlier = List.of();
        while (millis.size() < stage.setup.changes()) {
            stage.awaitChecks(earlier, daemon);
            stage.each(earlier, app -> stage.ready(app, Application.PODS));
            List<Application> batch = stage.take(Math.min(25, stage.setup.changes() - millis.size()));
            stage.each(batch, stage::recreate);
            Machine.sleep(Duration.ofSeconds(1));
            for (Application app : batch) {
                int earlierCalls = stage.computeApi.calls().size();
                Instant ready = Instant.now();
                stage.ready(app, 1);
                // The call's own time is what counts, so there is no need to watch for it closely.
                Machine.sleep(Duration.ofMillis(250));
                Machine.await(
                        "a write for " + app,
                        Duration.ofMinutes(2),
                        () -> !daemon.alive()
                                || patches(app, earlierCalls).findAny().isPresent());
                Instant sent = patches(app, earlierCalls)
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("The daemon ended:\n" + daemon.stderr()));
                millis.add(Duration.between(ready, sent).toMillis());
            }
            earlier = batch;
        }
        stage.awaitChecks(earlier, daemon);
        stage.each(earlier, app -> stage.ready(app, Application.PODS));
        long first = millis.get(0);
        Collections.sort(millis);
        Bench.row(
                "Pod ready to write sent",
                "p50 %d ms, p99 %d ms".formatted(percentile(millis, 50), percentile(millis, 99)),
                Run.memory(daemon, "VmHWM"),
                null,
                "%d backends that are down, one at a time, from before the pod's status is sent; `--compute-rate 100000`. First %d ms, slowest %d ms."
                        .formatted(millis.size(), first, percentile(millis, 100)));
        stop(daemon);
    }

    void burst() {
        Jar.Running daemon = start();
        List<Application> broken = stage.take(50);
        stage.each(broken, stage::recreate);
        Stage.Traffic before = stage.awaitQuiet();
        long start = System.nanoTime();
        stage.each(broken, app -> stage.ready(app, 1));
        stage.awaitChecks(broken, daemon);
        Bench.row(
                broken.size() + " broken at once, daemon",
                Bench.seconds(Bench.since(start)),
                Run.memory(daemon, "VmHWM"),
                stage.traffic().since(before),
                "From each one's first ready pod until every check shows the change; operations take 1 s.");
        stage.each(broken, app -> stage.ready(app, Application.PODS));
        stop(daemon);
    }

    void churn() {
        Jar.Running daemon = start("--resync", "20s");
        Stage.Traffic before = stage.traffic();
        Random random = new Random(stage.setup.seed());
        List<Long> rss = new ArrayList<>(List.of(Run.memory(daemon, "VmRSS")));
        int replaced = 0;
        for (int minute = 0; minute < stage.setup.minutes() && daemon.alive(); minute++) {
            for (long start = System.nanoTime(); Bench.since(start).toMinutes() < 1; replaced++) {
                stage.restart(any(random), random.nextInt(Application.PODS));
                Machine.sleep(Duration.ofMillis(100));
            }
            rss.add(Run.memory(daemon, "VmRSS"));
            // As in an upgrade of the control plane, after which everything is listed again.
            if (minute % 5 == 2) {
                stage.server.stop();
                stage.server.start();
            }
        }
        Bench.row(
                "Daemon, " + stage.setup.minutes() + " min of churn",
                replaced + " pods replaced",
                Run.memory(daemon, "VmHWM"),
                stage.traffic().since(before),
                "`--resync 20s`; the API server restarts every 5 min. MiB by the minute: " + rss);
        stop(daemon);
    }

    /** Returns once its first pass is over. */
    private Jar.Running start(String... options) {
        Stage.Traffic before = stage.traffic();
        long start = System.nanoTime();
        Jar.Running daemon = jar.start(Stream.concat(Stream.of("run", "--http-port", "0"), Stream.of(options))
                        .toArray(String[]::new))
                .awaitOutput("is running");
        Duration running = Bench.since(start);
        Stage.Traffic traffic = stage.awaitQuiet().since(before);
        if (!startShown) {
            startShown = true;
            Bench.row(
                    "Daemon's first start",
                    Bench.seconds(running),
                    Run.memory(daemon, "VmHWM"),
                    traffic,
                    "Quiet after about " + Bench.since(start).minusSeconds(2).toSeconds() + " s.");
        }
        return daemon;
    }

    private static void stop(Jar.Running daemon) {
        Jar.Result result = daemon.terminate();
        if (result.exitCode() != 0) {
            throw new AssertionError(
                    "The daemon exited with " + result.exitCode() + ":\n" + result.stdout() + result.stderr());
        }
    }

    private Stream<Instant> patches(Application app, int earlierCalls) {
        String check = app.check().path();
        return stage.computeApi.calls().stream()
                .skip(earlierCalls)
                .filter(call ->
                        call.method().endsWith(".patch") && call.resource().equals(check))
                .map(call -> call.time());
    }

    private Application any(Random random) {
        return stage.apps.get(random.nextInt(stage.apps.size()));
    }

    private static long percentile(List<Long> sorted, int percent) {
        return sorted.get((sorted.size() * percent + 99) / 100 - 1);
    }
}
