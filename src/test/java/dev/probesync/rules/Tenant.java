package dev.probesync.rules;

import dev.probesync.sim.Gke;
import dev.probesync.sim.Site;
import dev.probesync.sim.Workload;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute.Author;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A team with one Service, and what it and its tools get up to. */
final class Tenant {
    enum Frontend {
        NEG,
        INSTANCE_GROUPS,
        GLOBAL_AND_INTERNAL,
        GATEWAY
    }

    final String name;
    final Site site;
    final Frontend frontend;
    final boolean declaresPort;

    /** When it last did something of which no watch on the cluster tells. */
    Instant lastSilentChange = Instant.EPOCH;

    private final Gke gke;
    private final Random random;
    private final Map<String, Revision> images = new HashMap<>();
    private Revision revision;
    private Revision previous;
    private Workload canary;
    private boolean paused;

    Tenant(Gke gke, String name, Random random) {
        this.gke = gke;
        this.name = name;
        this.random = random;
        frontend = Frontend.values()[Math.max(0, random.nextInt(6) - 2)];
        site = gke.site("shop", name)
                .replicas(1 + random.nextInt(4))
                .unroutedPort(9000, 9000)
                .unroutedPort(9001, 9001);
        switch (frontend) {
            case NEG -> site.ingress("gce");
            case INSTANCE_GROUPS -> site.nodePort();
            case GLOBAL_AND_INTERNAL -> site.ingress("gce").ingress("gce-internal");
            case GATEWAY -> site.gateway();
        }
        switch (random.nextInt(5)) {
            case 0 -> site.workload().rolling(1, 0);
            case 1 -> site.workload().recreate();
            case 2 -> site.workload().statefulSet();
            default -> site.workload().rolling("25%", "25%");
        }
        declaresPort = random.nextBoolean();
        if (!declaresPort) {
            site.container(c -> c.declares());
        }
        if (random.nextInt(5) == 0) {
            site.annotate("probesync.dev/follow-port", "true");
        }
        draft(new Revision("/s0", 8080, random.nextBoolean() ? Revision.Manner.PLAIN : Revision.Manner.GENEROUS));
    }

    /** Does one thing, lets no time pass, and says what it did. */
    String act() {
        return switch (random.nextInt(24)) {
            case 0, 1 -> previous == null ? "rests" : rollOut(previous);
            case 2 -> rollOut(revision);
            case 3 -> pause();
            case 4, 5 -> scale(random.nextInt(5));
            case 6, 7 -> editCheck("/s" + random.nextInt(3));
            case 8 -> stripAnnotation();
            case 9 -> prune();
            case 10 -> random.nextBoolean() ? addCloudArmor() : addLint();
            case 11 -> canary();
            case 12 -> blink(random.nextBoolean());
            case 13 -> changeAnswers();
            case 14 -> replaceIngress();
            default -> rollOut(Revision.random(random));
        };
    }

    Revision revision() {
        return revision;
    }

    Revision revisionOf(JsonNode pod) {
        return images.get(pod.at("/spec/containers/0/image").asString());
    }

    List<ObjectNode> pods() {
        return gke.store().list(Kind.POD, "shop").stream()
                .filter(pod -> Json.text(pod, "metadata", "labels", "app").equals(name))
                .toList();
    }

    private String rollOut(Revision next) {
        draft(next);
        site.rollOut();
        return "rolls out " + next;
    }

    private void draft(Revision next) {
        previous = revision;
        revision = next;
        next.draft(site.workload(), random);
        images.put(site.workload().image(), next);
    }

    private String pause() {
        if (!site.workload().key().kind().equals(Kind.DEPLOYMENT)) {
            return "rests";
        }
        paused = !paused;
        var _ = paused ? site.workload().pause() : site.workload().resume();
        return paused ? "pauses" : "resumes";
    }

    private String scale(int replicas) {
        site.workload().scale(replicas);
        return "scales to " + replicas;
    }

    private String editCheck(String path) {
        List<Ref> checks = site.backends(80).stream()
                .map(backend -> backend.sibling(Ref.CHECKS))
                .toList();
        if (checks.stream()
                .map(gke.compute()::get)
                .anyMatch(check -> check == null
                        || Json.text(Checks.block(check), "requestPath").equals(path))) {
            return "rests";
        }
        checks.forEach(check ->
                gke.compute().patch(Author.PERSON, check, Json.obj("httpHealthCheck", Json.obj("requestPath", path))));
        lastSilentChange = gke.timeline().instant();
        return "edits the check to " + path;
    }

    private String stripAnnotation() {
        gke.store().annotate(site.key(), World.NAMING, null);
        return "strips the annotation";
    }

    private String prune() {
        gke.store().delete(new Key(Kind.BACKEND_CONFIG, "shop", "probesync-" + name + "-80"));
        gke.store().delete(new Key(Kind.HEALTH_CHECK_POLICY, "shop", "probesync-" + name));
        return "prunes what was generated";
    }

    private String addCloudArmor() {
        if (frontend == Frontend.GATEWAY) {
            return "rests";
        }
        String key = random.nextBoolean() ? World.NAMING : World.BETA_NAMING;
        gke.put(
                "shop",
                Kind.BACKEND_CONFIG
                        .object("shop", name + "-armor")
                        .set("spec", Json.obj("securityPolicy", Json.obj("name", "edge"))));
        gke.store().annotate(site.key(), key, "{\"default\":\"" + name + "-armor\"}");
        return "adds Cloud Armor with " + key;
    }

    private String addLint() {
        Key ingress = new Key(Kind.INGRESS, "shop", name);
        if (gke.store().get(ingress) == null) {
            return "rests";
        }
        if (random.nextBoolean()) {
            gke.store().annotate(ingress, World.NAMING, "{\"default\":\"other\"}");
            return "annotates the Ingress and not the Service";
        }
        gke.store().annotate(site.key(), World.NAMING, "{\"ports\":{\"8080\":\"other\"}}");
        return "names a BackendConfig for no port";
    }

    private String canary() {
        if (canary != null) {
            canary.delete();
            canary = null;
            return "deletes the second Deployment";
        }
        Revision other = Revision.random(random);
        canary = site.canary(name + "2").replicas(1 + random.nextInt(3));
        if (!declaresPort) {
            canary.container().declares();
        }
        other.draft(canary, random);
        images.put(canary.image(), other);
        canary.rollOut();
        return "adds a second Deployment of " + other;
    }

    /** Pods say that they are not ready: once for a while, or for ten seconds of every minute. */
    private String blink(boolean flapping) {
        List<ObjectNode> pods =
                pods().stream().limit(random.nextBoolean() ? 1 : 99).toList();
        int seconds = flapping ? 10 : 200;
        for (int minute = 0; minute < (flapping ? 6 : 1); minute++) {
            for (ObjectNode pod : pods) {
                gke.timeline()
                        .timer(
                                Duration.ofMinutes(minute),
                                () -> Optional.ofNullable(gke.store().get(Key.of(pod)))
                                        .filter(now -> Json.text(now, "metadata", "uid")
                                                .equals(Json.text(pod, "metadata", "uid")))
                                        .ifPresent(now -> gke.kubelet()
                                                .run(
                                                        Key.of(pod),
                                                        revisionOf(now).unready())));
                gke.timeline()
                        .timer(
                                Duration.ofMinutes(minute).plusSeconds(seconds),
                                () -> gke.kubelet().run(Key.of(pod), null));
            }
        }
        return "has " + pods.size() + " pods turn unready " + (flapping ? "again and again" : "for 200 s");
    }

    /** As when a flag is switched: the running pods answer otherwise, and nothing in the cluster says so. */
    private String changeAnswers() {
        List<Revision.Manner> manners =
                List.of(Revision.Manner.PLAIN, Revision.Manner.GENEROUS, Revision.Manner.MISLEADING);
        if (!manners.contains(revision.manner())) {
            return "rests";
        }
        revision = revision.but(manners.get(random.nextInt(manners.size())));
        images.put(site.workload().image(), revision);
        gke.kubelet().image(site.workload().image(), revision.app(random));
        lastSilentChange = gke.timeline().instant();
        return "switches its pods to " + revision.manner();
    }

    /** A slow GKE keeps the check through the gap, and a quick one makes it anew. */
    private String replaceIngress() {
        Key key = new Key(Kind.INGRESS, "shop", name);
        ObjectNode ingress = gke.store().get(key);
        // A shadow check that passes by chance would give the referee nothing to hold the product to.
        if (ingress == null || images.values().stream().anyMatch(r -> r.manner() == Revision.Manner.FLAKY)) {
            return "rests";
        }
        ObjectNode again = Kind.INGRESS.object("shop", name).set("spec", ingress.get("spec"));
        again.withObjectProperty("metadata").set("annotations", Json.obj("kubernetes.io/ingress.class", "gce"));
        gke.store().delete(key);
        gke.timeline().timer(Duration.ofSeconds(3), () -> gke.put("shop", again));
        return "replaces the Ingress";
    }

    void calmDown() {
        if (revision.manner() == Revision.Manner.CRASHING) {
            rollOut(revision.but(Revision.Manner.PLAIN));
        }
        if (paused) {
            pause();
        }
        scale(2);
    }

    boolean rolledOut() {
        return site.workload().rolledOut();
    }

    @Override
    public String toString() {
        return name + ":" + frontend + ":" + site.workload().key().kind().name() + ":" + revision
                + (declaresPort ? "" : ":undeclared");
    }
}
