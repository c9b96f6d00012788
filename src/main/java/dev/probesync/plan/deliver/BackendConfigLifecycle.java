package dev.probesync.plan.deliver;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.BackendService;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Names;
import dev.probesync.model.Ownership;
import dev.probesync.model.Ref;
import dev.probesync.model.Service;
import dev.probesync.model.Write;
import dev.probesync.plan.deliver.Next.Action;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.resolve.Frontends;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Writes a BackendConfig without ever leaving a name dangling. A generated one stays, on the serving port if need be,
 * until the user removes its name or adds their own: without it, GKE may reset the check at any later sync.
 */
public record BackendConfigLifecycle(
        Snapshot snapshot, Backend backend, List<Backend> group, Optional<CheckHistory.LastWrite> last) {
    /** GKE's caches could otherwise see a deletion before the Service's change, and so a dangling name. */
    private static final Duration CACHE_LAG = Duration.ofSeconds(3);

    static Check declared(Backend backend, CheckSpec spec) {
        return backend.normal(spec.over(backend.live().on(backend.protocol(), null)));
    }

    /** The one that governs the check. */
    Optional<BackendConfig> config() {
        return ConfigObjects.backendConfig(snapshot.cluster(), backend);
    }

    /** This port's generated one, named or not. */
    Optional<BackendConfig> generated() {
        return sameName().filter(config -> ConfigObjects.generated(backend, config));
    }

    private Optional<BackendConfig> sameName() {
        return Optional.ofNullable(snapshot.cluster().get(BackendConfig.class, ConfigObjects.generatedName(backend)));
    }

    /** The name of a generated one that is gone. */
    Optional<Ref> dangling() {
        return ConfigObjects.name(backend.service(), backend.port())
                .filter(ref -> config().isEmpty() && Names.generatedFor(ref) != null);
    }

    /** The user has added the beta spelling. Ours hides it, and with it their IAP and Cloud Armor. */
    boolean hidesUsersAnnotation() {
        return annotationOfUsers().isPresent() && !usersAnnotationBroken();
    }

    private Optional<Service.BackendConfigAnnotation> annotationOfUsers() {
        return Optional.ofNullable(backend.service().betaNaming())
                .filter(theirs -> ConfigObjects.annotatedByUs(backend.service()));
    }

    private boolean usersAnnotationBroken() {
        return annotationOfUsers()
                .filter(theirs -> !theirs.valid()
                        || theirs.names().anyMatch(name -> named(name).isEmpty()))
                .isPresent();
    }

    private Optional<BackendConfig> named(String name) {
        return Optional.ofNullable(
                snapshot.cluster().get(BackendConfig.class, backend.ref().sibling(name)));
    }

    /** The custom response headers of the port's backend services, which GKE wipes unless the BackendConfig has them. */
    public static List<List<String>> responseHeaders(List<Backend> group) {
        return group.stream()
                .flatMap(member -> Stream.ofNullable(member.backendService()))
                .map(BackendService::responseHeaders)
                .distinct()
                .toList();
    }

    /** Makes the port's BackendConfig say this, if that is ours to do. */
    public Next write(CheckSpec block, boolean pinned) {
        Optional<BackendConfig> config = config();
        boolean needsName = config.isEmpty() && dangling().isEmpty();
        if (config.filter(c -> !ConfigObjects.writable(backend, c)).isPresent()) {
            return Next.of(pinned ? Action.PINNED_BY_USER : Action.CONFIG_IS_USERS);
        } else if (needsName && !ServiceAnnotations.free(backend.service())) {
            return Next.of(Action.ANNOTATION_IS_USERS);
        } else if (needsName && !sameName().equals(generated())) {
            return Next.of(Action.NAME_TAKEN);
        } else if (!snapshot.mayWriteObjects()) {
            return Next.of(Action.MODE_FORBIDS);
        } else if (config.filter(c -> ConfigObjects.shared(snapshot.cluster(), backend, c))
                .isPresent()) {
            return Next.of(Action.CONFIG_SHARED);
        } else if (needsName && responseHeaders(group).size() > 1) {
            return Next.of(Action.HEADERS_DIFFER);
        }
        return Next.of(Action.APPLY, writes(block));
    }

    /** The object first and then its name: a name without an object stops the whole Ingress. */
    private List<Write> writes(CheckSpec block) {
        Optional<BackendConfig> named = config();
        Ref ref = ConfigObjects.name(backend.service(), backend.port()).orElse(ConfigObjects.generatedName(backend));
        Optional<BackendConfig> existing = named(ref.name());
        // Back on the serving port there is no touch: it would close the firewall before the check has moved.
        boolean touch = named.filter(c ->
                        block.port() == null || block.port().equals(c.check().port()))
                .isEmpty();
        BackendConfig.Marks marks = new BackendConfig.Marks(
                touch ? nextStamp(existing) : named.orElseThrow().marks().stamp(),
                existing.map(c -> c.marks().servingPath()).orElseGet(this::servingPath));
        List<String> headers = named.map(BackendConfig::responseHeaders)
                .or(() -> responseHeaders(group).stream().findFirst())
                .orElse(List.of());
        Write apply = new Write.ApplyBackendConfig(ref, existing.orElse(null), block, headers, marks);
        if (!touch) {
            return List.of(apply);
        }
        ServiceAnnotations annotations =
                new ServiceAnnotations(backend.service()).touch(backend.port(), token(existing, block, marks));
        return List.of(
                apply,
                (named.isEmpty() && ServiceAnnotations.free(backend.service())
                                ? annotations.name(backend.port())
                                : annotations)
                        .write());
    }

    /** What the Service shows once it has been touched for this BackendConfig. An adopted one carries no stamp of ours. */
    private static String token(Optional<BackendConfig> config, CheckSpec block, BackendConfig.Marks marks) {
        return config.filter(c -> c.ownership() == Ownership.ADOPTED).isPresent()
                ? "port-" + block.port()
                : Long.toString(marks.stamp().getEpochSecond());
    }

    private Instant nextStamp(Optional<BackendConfig> existing) {
        Instant now = snapshot.now().truncatedTo(ChronoUnit.SECONDS);
        return existing.filter(c -> c.marks().stamp().equals(now)).isPresent() ? now.plusSeconds(1) : now;
    }

    private String servingPath() {
        return Stream.concat(
                        Stream.ofNullable(backend.healthCheck()).map(HealthCheck::check),
                        last.stream().map(CheckHistory.LastWrite::from))
                .filter(check -> check.port() == null
                        && check.wellFormed()
                        && check.type().http())
                .map(Check::path)
                .findFirst()
                .orElse("/");
    }

    Optional<Next> recreation(Optional<Check> target) {
        return dangling()
                .filter(ref -> snapshot.mayWriteObjects())
                .map(ref -> Next.of(
                        Action.RECREATE,
                        writes(target.map(CheckSpec.NONE::aimedAt).orElse(CheckSpec.NONE))));
    }

    /** The one order that never pairs a path with the wrong port: serving port, wait for GKE, take the name away. */
    Optional<Next> withdrawal(Optional<Check> onServingPort) {
        return annotationOfUsers().map(theirs -> {
            if (usersAnnotationBroken() || !snapshot.mayWriteObjects()) {
                return Next.of(Action.WAY_BLOCKED);
            }
            ServiceAnnotations rest = new ServiceAnnotations(backend.service())
                    .keep(port -> Frontends.behindIngress(snapshot.cluster(), backend.service(), port))
                    .forget(backend.port());
            Next detach = Next.of(Action.MAKE_WAY, rest.write());
            if (config().isEmpty()) {
                return rest.namesNothing() ? detach : Next.of(Action.AWAIT_WAY);
            }
            // Theirs takes effect only when our last name is gone.
            boolean takesOver = rest.namesNothing()
                    && Optional.ofNullable(theirs.configFor(backend.port()))
                            .flatMap(this::named)
                            .map(c -> c.check().path())
                            .isPresent();
            if (takesOver || onServingPort.isEmpty()) {
                return detach;
            }
            CheckSpec spec = config().orElseThrow().check();
            if (!spec.aimedAt(onServingPort.get()).equals(spec) && (spec.port() != null || spec.path() != null)) {
                return Next.of(Action.MAKE_WAY, writes(spec.aimedAt(onServingPort.get())));
            }
            return applied()
                    ? new Next(
                            Action.MAKE_WAY,
                            Stream.concat(releases(), detach.writes().stream()).toList(),
                            List.of())
                    : Next.of(Action.AWAIT_WAY);
        });
    }

    /** GKE resets a check whose description says that a BackendConfig set it, once that is gone. */
    private Stream<Write> releases() {
        return group.stream()
                .flatMap(member -> Stream.ofNullable(member.healthCheck()))
                .filter(check -> check.describesConfig() && snapshot.mayPatch())
                .map(check -> new Write.PatchHealthCheck(check.id(), check.check(), check.check(), null, true));
    }

    /** GKE opens the firewall for a new port only when the Service changes. This finishes a touch that was lost. */
    Optional<Next> touch() {
        ServiceAnnotations annotations = new ServiceAnnotations(backend.service());
        boolean interrupted =
                last.filter(w -> w.phase() == CheckHistory.Phase.WRITING).isPresent();
        return config().filter(c -> interrupted
                        && snapshot.mayWriteObjects()
                        && ConfigObjects.writable(backend, c)
                        && c.check().port() != null)
                .map(c -> token(Optional.of(c), c.check(), c.marks()))
                .filter(token -> !annotations.token(backend.port()).equals(Optional.of(token)))
                .map(token -> Next.of(
                        Action.TOUCH, annotations.touch(backend.port(), token).write()));
    }

    /** For a generated one that nothing names, once GKE has let go of it. */
    Optional<Next> deletion() {
        return generated()
                .filter(c -> !snapshot.files()
                        && snapshot.mayWriteObjects()
                        && snapshot.cluster()
                                .referringTo(Service.class, c.ref())
                                .isEmpty())
                .map(orphan -> {
                    boolean justDetached =
                            last.filter(w -> snapshot.within(w.at(), CACHE_LAG)).isPresent();
                    if (justDetached
                            || !applied()
                            || (Orphans.young(snapshot, orphan) && ServiceAnnotations.free(backend.service()))) {
                        return Next.of(Action.AWAIT_DELETION);
                    }
                    ServiceAnnotations annotations = new ServiceAnnotations(backend.service());
                    Write delete = new Write.DeleteBackendConfig(orphan.meta());
                    boolean leftOver = annotations.token(backend.port()).isPresent()
                            && config().filter(c -> ConfigObjects.writable(backend, c))
                                    .isEmpty();
                    return leftOver
                            ? Next.of(
                                    Action.DELETE,
                                    annotations.forget(backend.port()).write(),
                                    delete)
                            : Next.of(Action.DELETE, delete);
                });
    }

    /** Whether GKE has nothing left to do to any live check of the group. */
    private boolean applied() {
        CheckSpec spec = ConfigObjects.spec(snapshot.cluster(), backend);
        return group.stream()
                .filter(member -> member.healthCheck() != null)
                .allMatch(member -> member.live().equals(declared(member, spec)));
    }
}
