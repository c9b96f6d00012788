package dev.probesync.rules;

import dev.probesync.sim.Workload;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Reply;
import java.time.Duration;
import java.util.Random;

/**
 * A pod template of the random histories. Paths that start with /s are served on 8080 and those that start with /m on a
 * management port, so a path on the wrong port shows by its name.
 */
record Revision(String path, int port, Manner manner) {
    /** It answers 200 or 302 by chance. */
    static final String FLAKY_PATH = "/s9";

    private static final App OLDER_PATHS = App.of("8080/ 8080/s0 8080/s1 8080/s2");
    private static final App FORBIDDING = App.serving(8080, ask -> Reply.status(403));
    private static final Reply NOT_READY = Reply.status(503);

    /** How the pods answer. Unless a line says otherwise, the older paths of the serving port answer 200 too. */
    enum Manner {
        /** Only the probed path answers. */
        PLAIN,
        GENEROUS,
        /** The kubelet is content with a 204. */
        NO_CONTENT,
        /** The probed path admits the cluster and not Google. */
        MISLEADING,
        /** The older paths admit Google and not the cluster. */
        GOOGLE_ONLY,
        /** Both of those. */
        CROSSED,
        /** Only the probed path answers, and the agent cannot reach it. */
        BLIND,
        CRASHING,
        NO_PROBE,
        /** The container's port has moved with its probe, and the Service's targetPort has not. */
        MOVED_PORT,
        FLAKY,
        /** The probed path answers 503 for the first 20 s. */
        WARMING_UP,
        /** Only the probed path answers, after 90 s. */
        SLOW
    }

    static Revision random(Random random) {
        Manner manner = random.nextInt(3) == 0 ? Manner.PLAIN : Manner.values()[random.nextInt(Manner.values().length)];
        if (manner == Manner.FLAKY) {
            return new Revision(FLAKY_PATH, 8080, manner);
        }
        return manner == Manner.MOVED_PORT || random.nextInt(3) == 0
                ? new Revision("/m" + random.nextInt(3), 9000 + random.nextInt(2), manner)
                : new Revision("/s" + random.nextInt(3), 8080, manner);
    }

    Revision but(Manner other) {
        return new Revision(path, port, other);
    }

    void draft(Workload workload, Random random) {
        workload.probe(path, port).answers(app(random));
        if (manner == Manner.NO_PROBE) {
            workload.container().noProbe();
        }
    }

    App app(Random random) {
        return switch (manner) {
            case FLAKY ->
                OLDER_PATHS.on(
                        port,
                        ask -> !ask.path().equals(path)
                                ? OLDER_PATHS.reply(ask)
                                : random.nextBoolean() ? Reply.OK : Reply.redirect(302, "/login"));
            case CRASHING -> App.CRASHING;
            case NO_CONTENT -> probed(Reply.status(204));
            case WARMING_UP -> probed(Reply.OK).warmingUp(Duration.ofSeconds(20), unready());
            case SLOW -> probed(Reply.OK).warmingUp(Duration.ofSeconds(90), unready());
            default -> probed(Reply.OK);
        };
    }

    /** The same pods while they say that they are not ready. */
    App unready() {
        return manner == Manner.CRASHING ? App.CRASHING : probed(NOT_READY).unready();
    }

    private App probed(Reply reply) {
        App plain = App.of("8080/=>404").on(port, path, reply);
        App generous = OLDER_PATHS.on(port, path, reply);
        App forbidden = OLDER_PATHS.on(port, path, Reply.status(403));
        return switch (manner) {
            case PLAIN, SLOW -> plain;
            case MISLEADING -> generous.toGoogle(forbidden);
            case GOOGLE_ONLY -> FORBIDDING.on(port, path, reply).toGoogle(generous);
            case CROSSED -> FORBIDDING.on(port, path, reply).toGoogle(forbidden);
            case BLIND -> plain.blind();
            case MOVED_PORT -> App.SILENT.on(port, path, reply);
            case NO_PROBE -> OLDER_PATHS;
            default -> generous;
        };
    }
}
