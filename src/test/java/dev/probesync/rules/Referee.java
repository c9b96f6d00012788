package dev.probesync.rules;

import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.model.Failure;
import dev.probesync.plan.observe.Settings;
import dev.probesync.sim.Gke;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute.Author;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sync.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Judges every write of the agent's, and every second, by the simulated world alone. It uses none of the product's rules or words. */
final class Referee extends Hooks {
    /** Faults that are put in on purpose, to show that the referee can catch them. */
    enum Sabotage {
        NONE,
        NO_VERIFICATION,
        /** A new BackendConfig lands only after the annotation that names it. */
        NAME_BEFORE_CREATING,
        /** A move back to the serving port just drops the name of the BackendConfig. */
        UNNAME_FIRST
    }

    /** After a kill or a refusal, another process's claim must lapse and Compute be listed again. */
    private static final Duration RECOVERY = Duration.ofSeconds(70);

    final Map<String, String> broken = new LinkedHashMap<>();
    final List<String> log = new ArrayList<>();
    /** Happens between the agent's last read and its next write. */
    Runnable race;

    BooleanSupplier flaky = () -> false;
    Instant lastPodChange = Instant.EPOCH;
    Settings.Mode mode;
    boolean surge;

    private final Gke gke;
    private final Tenant tenant;
    private final Sabotage sabotage;
    private final Map<Ref, Promise> promises = new LinkedHashMap<>();
    private final Map<Ref, Aim> inferred = new HashMap<>();
    private Truth known;
    private final Map<Ref, List<Aim>> checks = new HashMap<>();
    private Instant lastHindrance = Instant.EPOCH;
    private Instant lastRace = Instant.EPOCH;
    private Instant lastOthersWrite = Instant.EPOCH;
    private boolean agentWriting;
    private String lastSaid = "";

    private Supplier<JsonNode> deferred;

    Referee(Gke gke, Tenant tenant, Sabotage sabotage) {
        this.gke = gke;
        this.tenant = tenant;
        this.sabotage = sabotage;
        fault = call -> flaky.getAsBoolean() ? new Failure(Failure.Kind.TRANSIENT, call + " failed") : null;
    }

    /** Call once the tenant is deployed. */
    void start() {
        tenant.site.backends(80).forEach(backend -> inferred.put(backend, truth().live(backend)));
        gke.store().listen(change -> {
            if (!change.key().kind().name().equals("HealthCheckSync") && !change.is(Kind.EVENT)) {
                forget();
                lastPodChange = change.is(Kind.POD) ? now() : lastPodChange;
                lastOthersWrite = agentWriting || change.is(Kind.POD) ? lastOthersWrite : now();
            }
        });
        gke.compute().listen(this::written);
        tick();
    }

    private void written(dev.probesync.sim.compute.Compute.Write write) {
        forget();
        Ref backend = write.ref().sibling(Ref.BACKENDS);
        if (!write.ref().collection().equals(Ref.CHECKS)) {
            return;
        }
        if (write.before() == null) {
            inferred.put(backend, truth().inferred(now()));
            tenant.lastSilentChange = now();
        } else if (write.after() == null) {
            promises.remove(backend);
        } else if (write.author() == Author.INGRESS_CONTROLLER
                && text(write.before(), "description").contains("BackendConfig")
                && !text(write.after(), "description").contains("BackendConfig")) {
            // GKE's reset of a check whose BackendConfig the user has taken away.
            tenant.lastSilentChange = now();
        } else if (write.author() == Author.AGENT && promises.containsKey(backend)) {
            promises.get(backend).patched();
        } else if (write.author() == Author.PERSON && promises.containsKey(backend)) {
            lastOthersWrite = now();
            promises.get(backend).editedByHand(text(Checks.block(write.after()), "requestPath"));
        }
    }

    private void tick() {
        gke.timeline().timer(Duration.ofSeconds(1), this::tick);
        if (recently(tenant.lastSilentChange, Duration.ofSeconds(2))) {
            forget();
            lastPodChange = now();
        }
        Truth truth = truth();
        promises().forEach((backend, promise) -> {
            List<Aim> aims =
                    checks.computeIfAbsent(backend, _ -> List.of(truth.live(backend), truth.declared(backend)));
            promise.tick(truth, aims.get(0), aims.get(1));
        });
    }

    private void forget() {
        known = null;
        checks.clear();
    }

    private Truth truth() {
        known = known == null ? new Truth(gke, tenant) : known;
        return known;
    }

    private Map<Ref, Promise> promises() {
        Map<Ref, Promise> found = new LinkedHashMap<>();
        for (Ref backend : tenant.site.backends(80)) {
            if (promises.containsKey(backend) || gke.compute().get(backend.sibling(Ref.CHECKS)) != null) {
                found.put(
                        backend,
                        promises.computeIfAbsent(
                                backend, _ -> new Promise(gke, tenant, backend, this, inferred.get(backend))));
            }
        }
        return found;
    }

    /** The user runs undo or repair --force. */
    void pinned() {
        promises().values().forEach(promise -> promise.pinned(truth()));
    }

    boolean mayRetry() {
        return promises().values().stream().anyMatch(promise -> promise.mayRetry(truth()));
    }

    boolean agentCanWork() {
        return !recently(lastHindrance, RECOVERY);
    }

    boolean othersJustWrote() {
        return recently(lastOthersWrite, Duration.ofSeconds(2));
    }

    boolean recently(Instant then, Duration span) {
        return now().isBefore(then.plus(span));
    }

    private Instant now() {
        return gke.timeline().instant();
    }

    void require(boolean kept, String rule, String detail) {
        if (!kept) {
            broken.putIfAbsent(rule, rule + " at " + gke.timeline().stamp().substring(11) + ": " + detail);
        }
    }

    /** For whoever reads the story of a broken rule. No verdict rests on it. */
    @Override
    void synced(Outcome outcome) {
        String said = outcome.findings().stream()
                .map(f -> f.reason()
                        + (Boolean.getBoolean("verbose") ? " " + f.diagnosis().cause() : ""))
                .toList()
                .toString();
        if (!said.equals(lastSaid)) {
            lastSaid = said;
            log.add(gke.timeline().stamp().substring(11) + "   says " + said + " of "
                    + truth().pods.stream()
                            .map(pod -> pod.revision().manner() + pod.revision().path() + (pod.canServe() ? "" : "-"))
                            .toList());
        }
    }

    @Override
    void call(String name) {
        try {
            super.call(name);
        } catch (Failure | Killed e) {
            lastHindrance = now();
            throw e;
        }
        if (name.equals("healthChecks.list") || name.equals("healthChecks.get")) {
            promises().values().forEach(promise -> promise.checkWasRead(truth()));
        }
        if (race != null && name.matches("healthChecks.patch|APPLY .*")) {
            Runnable change = race;
            race = null;
            lastRace = now();
            change.run();
        }
    }

    @Override
    void computeWrite(Ref check, Runnable write) {
        require(check.name().contains("7a9137a8") && !check.name().startsWith("gkegw"), "OURS", "patched " + check);
        require(mode != Settings.Mode.BACKENDCONFIG, "MODE", "patched " + check);
        judged(
                () -> "patch " + Checks.summary(gke.compute().get(check)).split(" interval", -1)[0] + " "
                        + check.scope() + " " + check.name(),
                () -> {
                    super.computeWrite(check, write);
                    return null;
                });
    }

    @Override
    JsonNode kubernetesWrite(Key key, JsonNode body, Supplier<JsonNode> write) {
        if (key.kind().name().equals("HealthCheckSync")) {
            return lossy(super.kubernetesWrite(key, body, write));
        }
        require(key.kind().equals(Kind.DEPLOYMENT) ? surge : mode != Settings.Mode.COMPUTE, "MODE", "wrote " + key);
        JsonNode before = gke.store().get(key);
        Supplier<JsonNode> sabotaged = sabotaged(key, before, body, write);
        JsonNode result = judged(
                () -> key.name() + " "
                        + (key.kind().equals(Kind.SERVICE)
                                ? at(body, "metadata", "annotations")
                                : body.has("spec") ? body.get("spec") : "deleted"),
                () -> {
                    JsonNode written = super.kubernetesWrite(key, body, sabotaged);
                    requireUsersFields(key, before, gke.store().get(key));
                    return written;
                });
        if (deferred != null && key.kind().equals(Kind.SERVICE)) {
            var _ = deferred.get();
            deferred = null;
        }
        return result;
    }

    private Supplier<JsonNode> sabotaged(Key key, JsonNode before, JsonNode body, Supplier<JsonNode> write) {
        if (sabotage == Sabotage.NAME_BEFORE_CREATING && key.kind().equals(Kind.BACKEND_CONFIG) && before == null) {
            deferred = write;
            return () -> body;
        }
        if (sabotage == Sabotage.UNNAME_FIRST
                && key.kind().equals(Kind.BACKEND_CONFIG)
                && at(before, "spec", "healthCheck").has("port")
                && at(body, "spec", "healthCheck").has("requestPath")
                && !at(body, "spec", "healthCheck").has("port")) {
            return () -> {
                gke.store()
                        .annotate(
                                new Key(
                                        Kind.SERVICE,
                                        key.namespace(),
                                        key.name().split("-", -1)[1]),
                                World.NAMING,
                                null);
                return before;
            };
        }
        return write;
    }

    /** The write has landed, and its answer may yet be lost. */
    private JsonNode lossy(JsonNode result) {
        if (flaky.getAsBoolean()) {
            lastHindrance = now();
            throw new Failure(Failure.Kind.TRANSIENT, "the answer was lost");
        }
        return result;
    }

    private JsonNode judged(Supplier<String> what, Supplier<JsonNode> write) {
        forget();
        Map<Ref, Aim> declared = new HashMap<>();
        boolean dangled = truth().dangles();
        promises().keySet().forEach(backend -> declared.put(backend, truth().declared(backend)));
        JsonNode result;
        agentWriting = true;
        try {
            result = write.get();
        } finally {
            agentWriting = false;
        }
        log.add(gke.timeline().stamp().substring(11) + " agent: " + what.get());
        Truth truth = truth();
        require(dangled || !truth.dangles(), "DANGLING", tenant.name + " names a BackendConfig that does not exist");
        promises().forEach((backend, promise) -> {
            if (!truth.declared(backend).equals(declared.get(backend))) {
                // The agent cannot have seen what happened in the same instant.
                boolean raced =
                        recently(lastRace, Duration.ofMillis(100)) || recently(lastPodChange, Duration.ofMillis(5));
                promise.moved(truth, declared.get(backend), truth.declared(backend), raced);
            }
        });
        return lossy(result);
    }

    private void requireUsersFields(Key key, JsonNode before, JsonNode after) {
        if (key.kind().equals(Kind.DEPLOYMENT)) {
            JsonNode withoutSurge =
                    Json.yaml("strategy: {rollingUpdate: {maxSurge: null}}").get(0);
            require(
                    Json.merged(before.get("spec"), withoutSurge).equals(Json.merged(after.get("spec"), withoutSurge)),
                    "USERS_FIELDS",
                    "changed " + key);
            return;
        }
        if (!key.kind().equals(Kind.SERVICE)) {
            require(key.name().startsWith("probesync-"), "USERS_FIELDS", "wrote " + key);
            return;
        }
        Function<JsonNode, Object> users = service -> List.of(
                service.get("spec"),
                at(service, "metadata", "labels"),
                at(service, "metadata", "annotations").properties().stream()
                        .filter(e -> !e.getKey().equals("probesync.dev/touched")
                                && !(e.getKey().equals(World.NAMING)
                                        && e.getValue().asString().contains("probesync-")))
                        .map(Object::toString)
                        .sorted()
                        .toList());
        require(users.apply(before).equals(users.apply(after)), "USERS_FIELDS", "changed " + key);
        boolean hides = at(after, "metadata", "annotations").has(World.BETA_NAMING)
                && at(after, "metadata", "annotations").has(World.NAMING);
        require(
                !hides || at(before, "metadata", "annotations").has(World.NAMING),
                "USERS_FIELDS",
                "hid the beta annotation of " + key);
    }

    void requireNothingLeftOver() {
        require(
                !at(gke.store().get(tenant.site.workload().key()), "spec", "strategy")
                        .toString()
                        .contains("100%"),
                "SURGE",
                "maxSurge was not put back");
        require(!truth().dangles(), "DANGLING", tenant.name + " ends with a dangling name");
    }
}
