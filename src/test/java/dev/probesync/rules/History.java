package dev.probesync.rules;

import dev.probesync.model.Failure;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Gke;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.ingress.Flags;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import tools.jackson.databind.node.ObjectNode;

/** One random history of a small cluster under the daemon. The seed decides everything. */
final class History {
    private static final int EVENTS = 12;

    private final Random random;
    private final Gke gke = Gke.inMemory();
    private final Tenant tenant;

    private final Referee referee;
    private final Agent agent;
    private final Agent person;

    History(long seed, Referee.Sabotage sabotage) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        tenant = new Tenant(gke, "web", random);
        referee = new Referee(gke, tenant, sabotage);
        agent = new Agent(gke, referee, "agent");
        person = new Agent(gke, referee, "person");
        if (sabotage == Referee.Sabotage.NO_VERIFICATION) {
            agent.probePath = Evidence.ProbePath.NONE;
            agent.allowUnverified = true;
        }
    }

    /** Returns the broken promises, each with the story that led to it. */
    List<String> run() {
        setUp();
        referee.start();
        agent.start();
        for (int i = 0; i < EVENTS; i++) {
            gke.advance(Duration.ofSeconds(pick(0, 1, 5, 20, 45, 120, 400)));
            tell(random.nextInt(4) == 0 ? disturb() : tenant.act());
        }
        calmDown();
        referee.requireNothingLeftOver();
        int written = referee.writes.size() + referee.statusWrites;
        gke.advance(Duration.ofMinutes(11));
        referee.require(
                written == referee.writes.size() + referee.statusWrites || referee.mayRetry(),
                "QUIET",
                "it is still writing");
        return referee.broken.values().stream()
                .map(rule -> rule + "\n  " + String.join("\n  ", referee.log))
                .toList();
    }

    private void tell(String event) {
        referee.log.add(gke.timeline().stamp().substring(11) + " " + event);
    }

    int writes() {
        return referee.writes.size();
    }

    private void setUp() {
        Flags flags = pick(Flags.values());
        gke.ingress().flags(flags);
        agent.mode = pick(
                Settings.Mode.AUTO,
                Settings.Mode.AUTO,
                Settings.Mode.AUTO,
                Settings.Mode.BACKENDCONFIG,
                Settings.Mode.COMPUTE);
        person.mode = agent.mode;
        agent.surge = random.nextInt(4) == 0;
        referee.surge = agent.surge;
        int late = pick(0, 0, 20, 70);
        gke.health().probersLate(Duration.ofSeconds(late));
        tell(flags + " " + agent.mode + (agent.surge ? " --surge " : " ") + tenant + ", probers " + late + " s late");
        referee.mode = agent.mode;
        tenant.site.deploy();
        addTwinInAnotherCluster();
    }

    /** The project also holds a cluster with the same namespace and Service, whose check has drifted. */
    private void addTwinInAnotherCluster() {
        Ref ours = tenant.site.backend();
        Ref theirs = Ref.backend(
                ours.scope(), ours.name().replace("7a9137a8", "0f0f0f0f").replace("gkegw1-", "gkegw1-x"));
        ObjectNode check = tenant.site.check().deepCopy();
        ObjectNode service = (ObjectNode) Json.parse(gke.compute()
                .get(ours)
                .toString()
                .replace(ours.name(), theirs.name())
                .replace("7a9137a8", "0f0f0f0f"));
        gke.compute()
                .load(check.put("name", theirs.name())
                        .put("selfLink", theirs.sibling(Ref.CHECKS).link()));
        gke.compute().load(service);
    }

    private String disturb() {
        return switch (random.nextInt(12)) {
            case 7 -> {
                gke.ingress().warnAboutTls("shop", tenant.name);
                gke.ingress().warnAboutNeg("shop", tenant.name);
                yield "GKE warns of a Secret and a NEG";
            }
            case 8, 9 -> {
                referee.race = () -> tell("before a write lands: " + tenant.act());
                yield "the next write will be raced";
            }
            case 10 -> command(Settings.Task.SYNC, false);
            case 11 -> {
                referee.pinned();
                String done =
                        random.nextBoolean() ? command(Settings.Task.UNDO, false) : command(Settings.Task.SYNC, true);
                referee.pinned();
                yield done;
            }
            case 0 -> {
                gke.ingress().resync();
                gke.gateway().resync();
                yield "GKE resyncs";
            }
            case 1 -> {
                int seconds = pick(0, 1, 10, 60);
                gke.ingress().syncTakes(Duration.ofSeconds(seconds));
                gke.gateway().syncTakes(Duration.ofSeconds(seconds));
                yield "a sync now takes " + seconds + " s";
            }
            case 2 -> {
                gke.ingress().stall();
                gke.timeline().timer(Duration.ofMinutes(pick(1, 5)), gke.ingress()::resume);
                yield "GKE stalls";
            }
            case 3, 4 -> {
                Instant until = gke.timeline().instant().plusSeconds(pick(30, 200, 600));
                int percent = pick(10, 40, 100);
                referee.flaky = () -> gke.timeline().instant().isBefore(until) && random.nextInt(100) < percent;
                yield percent + "% of calls fail, some after taking effect, until " + until;
            }
            default -> {
                referee.callsToLive = random.nextInt(30);
                yield "the agent dies in " + referee.callsToLive + " calls";
            }
        };
    }

    private String command(Settings.Task task, boolean force) {
        try {
            person.once(tenant.site, task, force);
            return "a second process has run " + task + (force ? " with --force" : "");
        } catch (Failure | Hooks.Killed e) {
            return "a second process has failed in " + task;
        }
    }

    private void calmDown() {
        referee.race = null;
        referee.flaky = () -> false;
        referee.callsToLive = Integer.MAX_VALUE;
        gke.ingress().syncTakes(Duration.ofSeconds(1));
        gke.gateway().syncTakes(Duration.ofSeconds(1));
        tenant.calmDown();
        tell("calm");
        // A rollout that nothing can fix moves on only as its readiness gates time out.
        for (int minute = 0; minute < 120 && !tenant.rolledOut(); minute++) {
            gke.advance(Duration.ofMinutes(1));
        }
        gke.advance(Duration.ofMinutes(tenant.frontend == Tenant.Frontend.INSTANCE_GROUPS ? 45 : 20));
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
