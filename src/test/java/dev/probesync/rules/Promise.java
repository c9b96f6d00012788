package dev.probesync.rules;

import static dev.probesync.sim.base.Json.num;

import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Gke;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.health.Health;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Holds one backend to the promise of docs/safety.md, second by second. Every endpoint is probed with the live check and
 * with the shadow check, and any shortfall must fall within one of the four exceptions, and within its time.
 */
final class Promise {
    private static final int REACTION = 5;
    private static final int WAY_BACK = 15;

    /** Compute and the pods' answers have no watch. They are read once a minute. */
    private static final int RESYNC = 60;

    /** How long the probers may take to begin with a new endpoint or a new check. */
    private static final int PROBER_DELAY = 120;

    private static final Duration CLEAN = Duration.ofMinutes(11);
    private static final int MOST_REVERTS = 3;

    private final Gke gke;
    private final Tenant tenant;
    private final Ref backend;
    private final Referee referee;
    private final int toPass;
    private final int toFail;

    private Aim shadow;
    private Aim unseenEdit;
    /** Paths that an object declared a moment ago. GKE might be the one to have set them. */
    private final Map<String, Instant> overtaken = new HashMap<>();

    private String lastRead = "";
    private Aim declared;
    private Aim written;
    private int reverts;

    /** The last checks that the agent wrote, which it must still know. */
    private final Deque<Aim> known = new ArrayDeque<>();

    /** Checks that were live while pods misled about them, or that let traffic through to pods that cannot serve. */
    private final Set<Aim> discredited = new HashSet<>();

    private final Set<Aim> misledBy = new HashSet<>();

    /** The probes that were running when the user pinned the check. The pin ends when they have gone. */
    private Set<Aim> pinnedUnder;

    private Set<Aim> contestedUnder;
    private Object circumstances;
    private Object lastWorld;
    private Set<String> healthy = Set.of();

    /** With how each answered then. A pod that changes its answers later is no loss that the write caused. */
    private Map<String, Revision> healthyAtWrite = new HashMap<>();

    private boolean underWay;
    private boolean silent;
    private int inadequateFor;
    private int lossShownFor;
    private int settledFor;
    private Aim better;
    private int betterFor;

    Promise(Gke gke, Tenant tenant, Ref backend, Referee referee, Aim shadow) {
        this.gke = gke;
        this.tenant = tenant;
        this.backend = backend;
        this.referee = referee;
        JsonNode check = gke.compute().get(backend.sibling(Ref.CHECKS));
        toPass = num(check, "checkIntervalSec") * num(check, "healthyThreshold");
        toFail = num(check, "checkIntervalSec") * num(check, "unhealthyThreshold");
        shadow(shadow);
    }

    private void shadow(Aim aim) {
        shadow = aim;
        underWay = true;
        settledFor = 0;
        ObjectNode check = gke.compute().get(backend.sibling(Ref.CHECKS)).deepCopy();
        ObjectNode block = check.putObject("httpHealthCheck").put("requestPath", aim.path());
        if (tenant.frontend == Tenant.Frontend.INSTANCE_GROUPS) {
            block.put("port", num(gke.compute().get(backend), "port"));
        } else {
            block.put("portSpecification", "USE_SERVING_PORT");
        }
        gke.health().shadow(backend, check);
    }

    /** GKE takes back an edit of a Gateway's check, with or without probesync. */
    void editedByHand(String path) {
        unseenEdit = tenant.frontend == Tenant.Frontend.GATEWAY ? null : new Aim(Aim.SERVING, path);
    }

    /** An edit counts if it leaves a trace: it is there to be read, and is not what the check said or was to say anyway. */
    void checkWasRead(Truth truth) {
        String path = truth.live(backend).path();
        // What GKE would have inferred instead of the object's path shows only in the pods that it had then.
        if (lastRead.isEmpty() && truth.objectSetsPath()) {
            shadow(truth.inferred(OffsetDateTime.parse(
                            Json.text(gke.compute().get(backend.sibling(Ref.CHECKS)), "creationTimestamp"))
                    .toInstant()));
        }
        boolean expected = path.equals(lastRead)
                || referee.recently(overtaken.getOrDefault(path, Instant.EPOCH), CLEAN.multipliedBy(2))
                || (truth.objectSetsPath()
                        && path.equals(truth.declared(backend).path()));
        if (unseenEdit != null && path.equals(unseenEdit.path()) && !expected) {
            shadow(unseenEdit);
        }
        unseenEdit = null;
        lastRead = path;
    }

    void patched() {
        unseenEdit = null;
    }

    void pinned(Truth truth) {
        pinnedUnder = pinnedUnder == null ? new HashSet<>() : pinnedUnder;
        pinnedUnder.addAll(truth.probes());
        pinnedUnder.add(truth.declared(backend));
        pinnedUnder.add(new Aim(tenant.revision().port(), tenant.revision().path()));
    }

    /** Judges a write of the agent's that changed what the check is declared to be. */
    void moved(Truth truth, Aim from, Aim to, boolean raced) {
        noteReverts(truth, from);
        Aim live = truth.live(backend);
        noteDiscredit(truth, from);
        if (lossShownFor > 0
                || (inadequateFor > toPass + PROBER_DELAY
                        && healthy.size() < gke.health().traffic(backend).size())) {
            misledBy.add(from);
        }
        require(!to.mismatched() || to.equals(live) || raced, "WRONG_PORT", "it is sent to " + to);
        boolean spoils = !adequate(truth, to) && !to.equals(live) && (adequate(truth, from) || truth.misleads(to));
        if (spoils && !raced && !leftToUser(truth)) {
            boolean misled = truth.misleads(to) || truth.misleads(shadow) || truth.misleads(new Aim(Aim.SERVING, "/"));
            require(misled, "WORSE", "it is sent from " + from + " to " + to + "; the shadow is " + shadow);
            require(truth.good(from) == 0 || !misledBy.contains(to), "AGAIN", "pods mislead a second time about " + to);
        }
        noteOvertaken(truth, from);
        declared = to;
        written = to;
        known.remove(to);
        known.addFirst(to);
        if (known.size() > 3) {
            known.removeLast();
        }
        healthyAtWrite = truth.pods.stream()
                .filter(pod -> healthy.contains(pod.address()))
                .collect(Collectors.toMap(Truth.Endpoint::address, Truth.Endpoint::revision));
        inadequateFor = 0;
        lossShownFor = 0;
    }

    void tick(Truth truth, Aim live, Aim nowDeclared) {
        List<Health.Traffic> traffic = gke.health().traffic(backend);
        // Where all was well and nothing has changed, the verdict stands. That is most seconds.
        List<Object> world = List.of(
                truth,
                traffic,
                referee.recently(referee.lastPodChange, Duration.ofSeconds(toFail + toPass + 1)),
                referee.recently(tenant.lastSilentChange, CLEAN),
                referee.agentCanWork(),
                gke.ingress().busy());
        if (!underWay && better == null && world.equals(lastWorld)) {
            return;
        }
        lastWorld = world;
        noteReverts(truth, nowDeclared);
        noteDiscredit(truth, live);
        boolean applied =
                live.equals(declared) && !gke.ingress().busy() && gke.health().probersHave(backend.sibling(Ref.CHECKS));
        boolean excused = leftToUser(truth) || !referee.agentCanWork();
        Object now = List.of(
                truth.pods.stream().map(Truth.Endpoint::app).collect(Collectors.toSet()),
                shadow,
                declared,
                adequate(truth, declared));
        if (!now.equals(circumstances) || excused) {
            circumstances = now;
            inadequateFor = 0;
            lossShownFor = 0;
            betterFor = 0;
            silent = false;
        }
        silent |= excused || referee.recently(tenant.lastSilentChange, Duration.ofSeconds(RESYNC + 2));

        healthy = traffic.stream()
                .filter(Health.Traffic::healthy)
                .map(Health.Traffic::address)
                .collect(Collectors.toSet());
        healthyAtWrite.keySet().removeIf(address -> !truth.canServe(address));
        if (!adequate(truth, declared) && applied) {
            requireWayBack(truth);
        }
        // From a change of the pods until GKE, the probers and the thresholds have carried the answer through.
        boolean adequate = adequate(truth, declared)
                && adequate(truth, live)
                && live.equals(declared)
                && !rollingAtHalf(truth, live);
        settledFor = adequate && applied ? settledFor + 1 : 0;
        underWay = (underWay && settledFor <= toFail + toPass)
                || excused
                || !adequate(truth, declared)
                || !adequate(truth, live)
                || rollingAtHalf(truth, live)
                || (!applied
                        && (referee.othersJustWrote()
                                || referee.recently(referee.lastPodChange, Duration.ofSeconds(2))));
        if (!underWay) {
            requireNoWorseThanShadow(truth, traffic, live);
        }
        if (applied && contestedUnder == null) {
            requireBetterCheck(truth);
        }
    }

    /** Rules 1 and 2, on what the load balancer really does. */
    private void requireNoWorseThanShadow(Truth truth, List<Health.Traffic> traffic, Aim live) {
        int[] real = new int[2];
        int[] inShadow = new int[2];
        for (Health.Traffic endpoint : traffic) {
            int kind = truth.canServe(endpoint.address()) ? 0 : 1;
            real[kind] += endpoint.healthy() ? 1 : 0;
            inShadow[kind] += endpoint.healthyInShadow() ? 1 : 0;
        }
        boolean worse = real[0] < inShadow[0] || (real[1] > inShadow[1] && (inShadow[0] > 0 || real[0] == 0));
        // Each check takes its thresholds to notice that a pod has changed, and they need not notice together.
        if (worse && !referee.recently(referee.lastPodChange, Duration.ofSeconds(toFail + toPass + 1))) {
            require(
                    false,
                    real[0] < inShadow[0] ? "FEWER" : "UNREADY",
                    "%s serves %d and misdirects %d; the shadow, %s, %d and %d"
                            .formatted(live, real[0], real[1], shadow, inShadow[0], inShadow[1]));
        }
    }

    /** The times of the first two exceptions. */
    private void requireWayBack(Truth truth) {
        inadequateFor++;
        boolean misled = truth.misleads(declared) || truth.misleads(shadow);
        int limit = REACTION + (silent ? RESYNC : 0) + (misled ? toFail + toPass + PROBER_DELAY + WAY_BACK : 0);
        require(
                inadequateFor <= limit,
                "SLOW",
                "%s is left for %d s, though worse than the shadow, %s".formatted(declared, inadequateFor, shadow));
        boolean lost = declared.equals(written)
                && truth.pods.stream()
                        .anyMatch(pod -> pod.canServe()
                                && pod.misleads(declared)
                                && !pod.passes(declared)
                                && pod.revision().equals(healthyAtWrite.get(pod.address()))
                                && !healthy.contains(pod.address()));
        lossShownFor =
                lost && !silent && !referee.recently(referee.lastPodChange, Duration.ofSeconds(toPass + REACTION))
                        ? lossShownFor + 1
                        : 0;
        require(
                lossShownFor <= WAY_BACK,
                "NO_WAY_BACK",
                "the loss under " + declared + " has shown for " + lossShownFor + " s");
    }

    /** Rule 3. */
    private void requireBetterCheck(Truth truth) {
        Stream<Aim> probed = truth.probes().size() == 1 ? truth.probes().stream() : Stream.empty();
        Aim found = Stream.of(probed, Stream.of(shadow), known.stream())
                .flatMap(aims -> aims)
                .filter(aim -> !aim.path().isEmpty() && truth.good(aim) > truth.good(declared) && mayWrite(truth, aim))
                .findFirst()
                .orElse(null);
        betterFor = found != null && found.equals(better) ? betterFor + 1 : 0;
        better = found;
        int limit = REACTION
                + (silent ? RESYNC : 0)
                + (truth.misleads(declared) || truth.misleads(shadow)
                        ? 2 * (toFail + toPass + PROBER_DELAY + WAY_BACK)
                        : 0);
        require(
                betterFor <= limit,
                "UNFIXED",
                "%s would serve more than %s, and is not written in %d s".formatted(better, declared, betterFor));
    }

    /** The conditions of docs/safety.md, as the world shows them. */
    private boolean mayWrite(Truth truth, Aim aim) {
        boolean needsObject = aim.port() != Aim.SERVING || tenant.frontend == Tenant.Frontend.GATEWAY;
        boolean allowed = switch (referee.mode) {
            case AUTO -> !needsObject || !truth.annotatedByUser();
            case BACKENDCONFIG -> !truth.annotatedByUser();
            case COMPUTE -> !needsObject;
        };
        boolean down = truth.good(declared) == 0;
        boolean closesOldPort =
                declared.port() != Aim.SERVING && aim.port() != Aim.SERVING && aim.port() != declared.port();
        return allowed
                && !truth.misleads(aim)
                && !discredited.contains(aim)
                // In a rollout, a check that is nobody's probe may be written only once it has been seen to be
                // faithful.
                && (down
                        || !truth.rollingOut()
                        || aim.equals(shadow)
                        || truth.probes().contains(aim))
                && truth.serving(aim).containsAll(truth.serving(declared))
                && (truth.good(shadow) == 0 || (truth.bad(aim) <= truth.bad(shadow) && !closesOldPort))
                && (down || !referee.recently(tenant.lastSilentChange, CLEAN));
    }

    /** Whether rules 1 and 2 would hold under the check, given time, or the exception for rollouts. */
    private boolean adequate(Truth truth, Aim aim) {
        return (truth.good(aim) >= truth.good(shadow) || rollingAtHalf(truth, aim))
                && (truth.bad(aim) <= truth.bad(shadow) || (truth.good(shadow) == 0 && truth.good(aim) > 0));
    }

    private boolean rollingAtHalf(Truth truth, Aim aim) {
        return truth.good(aim) < truth.good(shadow)
                && 2 * truth.good(aim) >= truth.good(shadow)
                && truth.rollingOut()
                && !truth.serving(shadow).containsAll(truth.serving(aim));
    }

    /** The user has pinned the check, or has taken away the only means that the mode leaves of writing it. */
    private boolean leftToUser(Truth truth) {
        return pinnedUnder != null || (referee.mode == Settings.Mode.BACKENDCONFIG && truth.annotatedByUser());
    }

    private void noteOvertaken(Truth truth, Aim aim) {
        if (!aim.equals(unseenEdit) && (truth.objectSetsPath() || !aim.path().equals(lastRead))) {
            overtaken.put(aim.path(), gke.timeline().instant());
        }
    }

    private void noteDiscredit(Truth truth, Aim live) {
        if (truth.misleads(live) || truth.bad(live) > truth.bad(shadow)) {
            discredited.add(live);
        }
    }

    private void noteReverts(Truth truth, Aim nowDeclared) {
        if (written != null && !nowDeclared.equals(written)) {
            written = null;
            if (++reverts >= MOST_REVERTS) {
                contestedUnder = new HashSet<>(truth.probes());
            }
        }
        if (declared != null && !declared.equals(nowDeclared)) {
            noteOvertaken(truth, declared);
        }
        declared = nowDeclared;
        pinnedUnder = unlessProbeChanged(truth, pinnedUnder);
        contestedUnder = unlessProbeChanged(truth, contestedUnder);
    }

    private static Set<Aim> unlessProbeChanged(Truth truth, Set<Aim> probes) {
        return probes != null
                        && Collections.disjoint(probes, truth.probes())
                        && truth.pods.stream().anyMatch(Truth.Endpoint::canServe)
                ? null
                : probes;
    }

    /** Whether the backend is down while pods mislead, which is when remembered checks are tried again with backoff. */
    boolean mayRetry(Truth truth) {
        return truth.good(shadow) == 0
                && truth.pods.stream().anyMatch(pod -> pod.misleads(pod.probe()) || pod.misleads(shadow));
    }

    private void require(boolean kept, String rule, String detail) {
        referee.require(kept, rule, backend.scope() + " " + tenant.name + ": " + detail);
    }
}
