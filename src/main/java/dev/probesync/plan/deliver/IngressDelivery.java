package dev.probesync.plan.deliver;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Ownership;
import dev.probesync.model.Timings;
import dev.probesync.model.Write;
import dev.probesync.plan.deliver.Next.Action;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.resolve.GkeDefaults;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Behind an Ingress: patch what GKE leaves alone, and use a BackendConfig for what it reverts.
 *
 * @param group the backends, this one included, that one BackendConfig would govern
 */
record IngressDelivery(Snapshot snapshot, Backend backend, List<Backend> group, Optional<CheckHistory.LastWrite> last)
        implements Delivery {
    /** After this long, a path that we wrote into the object, and that the live check lacks, is patched in. */
    private static final Duration GKE_PATIENCE = Duration.ofSeconds(30);

    private BackendConfigLifecycle lifecycle() {
        return new BackendConfigLifecycle(snapshot, backend, group, last);
    }

    private CheckSpec spec() {
        return ConfigObjects.spec(snapshot.cluster(), backend);
    }

    @Override
    public Check declared() {
        Check live = backend.live();
        // GKE stops syncing while a name dangles, and then goes on with whatever the object is recreated to say.
        if (lifecycle().dangling().isPresent()) {
            return last.filter(w -> w.phase() != CheckHistory.Phase.REVERTED && wellFormed(w.to()))
                    .map(w -> underObjectFor(w.to()))
                    .orElse(live);
        }
        return strayNodePort() ? live : BackendConfigLifecycle.declared(backend, spec());
    }

    /** GKE never notices a bare port that was set by hand on an instance-group check. */
    private boolean strayNodePort() {
        return !backend.neg()
                && backend.live().port() != null
                && backend.live().type() == backend.protocol()
                && spec().port() == null
                && lifecycle().generated().isEmpty()
                && last.filter(w -> w.to().port() != null || w.from().port() != null)
                        .isEmpty();
    }

    @Override
    public Check original() {
        Check declared = declared();
        return lifecycle()
                .generated()
                .filter(config -> config.check().path() != null)
                .filter(config -> lifecycle().config().equals(Optional.of(config))
                        || declared.path().equals(config.check().path()))
                .map(config -> declared.on(backend.protocol(), null).withPath(pathWithout(config)))
                .orElse(declared);
    }

    /** A check that is younger than the object was made from it, and would otherwise have been inferred. */
    private String pathWithout(BackendConfig generated) {
        if (backend.live().port() == null
                && !backend.live().path().equals(generated.check().path())
                && backend.live().type().http()) {
            // The object has not set this path, so someone else has.
            return backend.live().path();
        }
        Instant created = requireNonNull(backend.healthCheck()).created();
        return created.isAfter(generated.meta().created())
                ? GkeDefaults.created(
                                backend.withPods(pod -> !pod.meta().created().isAfter(created)))
                        .path()
                : generated.marks().servingPath();
    }

    @Override
    public Check shadow(Check recorded) {
        Optional<BackendConfig> config = lifecycle().config();
        if (config.filter(c -> c.ownership() == Ownership.ADOPTED).isPresent()
                || (strayNodePort() && recorded.port() != null)) {
            return recorded;
        }
        CheckSpec theirs = config.filter(c -> !ConfigObjects.generated(backend, c))
                .map(BackendConfig::check)
                .orElse(CheckSpec.NONE);
        return backend.normal(theirs.over(recorded.on(backend.protocol(), null)));
    }

    @Override
    public Check writable(Check check) {
        Check possible =
                snapshot.mayPatch() ? check : check.withHost(backend.live().host());
        if (lifecycle()
                .config()
                .filter(c -> !ConfigObjects.writable(backend, c) || !backend.flag("sync-timings"))
                .isEmpty()) {
            return possible;
        }
        Timings pinned = spec().over(possible).timings();
        return possible.withTimings(pinned.valid() ? pinned : backend.live().timings());
    }

    @Override
    public Check underObjectFor(Check target) {
        return backend.live()
                .on(target.type(), target.port())
                .withPath(target.path())
                .withTimings(spec().over(backend.live()).timings());
    }

    @Override
    public Next toward(Check target) {
        Check live = backend.live();
        Check declared = declared();
        if (lifecycle().hidesUsersAnnotation() && target.port() != null) {
            return Next.of(Action.ANNOTATION_IS_USERS);
        }
        if (!target.equals(declared) && !wellFormed(target)) {
            return Next.of(Action.MALFORMED);
        }
        boolean home = strayNodePort() && target.port() == null && target.type() == live.type() && snapshot.mayPatch();
        boolean pinned = !backend.normal(spec().over(target)).equals(target);
        boolean needsObject = pinned
                || (!target.samePort(declared) && !home)
                || (!snapshot.mayPatch() && !target.withHost(declared.host()).equals(declared));
        if (needsObject && !target.equals(declared)) {
            return throughObject(target, pinned);
        }
        if (target.equals(live)) {
            return Next.of(Action.DONE);
        }
        boolean overdue = live.samePort(declared)
                && last.filter(w -> w.to().equals(target) && !snapshot.within(w.at(), GKE_PATIENCE))
                        .isPresent();
        if (!snapshot.mayPatch() || !wellFormed(target) || !(live.equals(declared) || overdue)) {
            return Next.of(Action.WAIT);
        }
        return Next.of(Action.PATCH, patch(live, target, home ? backend.port().nodePort() : null));
    }

    /** Tenants can edit a record, so what it holds gets the same scrutiny as an annotation. */
    private static boolean wellFormed(Check check) {
        return check.wellFormed() && check.timings().valid() && check.type().http();
    }

    private Next throughObject(Check target, boolean pinned) {
        CheckSpec block = spec().aimedAt(target);
        Next next = lifecycle()
                .write(
                        target.timings().equals(declared().timings()) ? block : block.withTimings(target.timings()),
                        pinned);
        // A BackendConfig cannot carry a Host.
        return next.refused()
                        || !snapshot.mayPatch()
                        || Objects.equals(target.host(), backend.live().host())
                ? next
                : new Next(
                        next.action(),
                        next.writes(),
                        List.of(patch(target.withHost(backend.live().host()), target, null)));
    }

    private Write patch(Check from, Check to, @Nullable Integer nodePort) {
        return new Write.PatchHealthCheck(requireNonNull(backend.healthCheck()).id(), from, to, nodePort, false);
    }

    @Override
    public Next next(Check target) {
        return urgent(Optional.of(target)).orElseGet(() -> {
            Next next = toward(target);
            return next.action() == Action.DONE ? lifecycle().deletion().orElse(next) : next;
        });
    }

    @Override
    public Optional<Next> urgent(Optional<Check> target) {
        BackendConfigLifecycle lifecycle = lifecycle();
        if (snapshot.files()) {
            return Optional.empty();
        }
        // A lost touch matters only while the object still says the target.
        boolean stands = target.filter(t -> !t.sameTarget(declared())).isEmpty();
        return lifecycle
                .recreation(target.filter(IngressDelivery::wellFormed))
                .or(() -> lifecycle.withdrawal(target.map(t -> t.port() == null ? t : original())))
                .or(() -> stands ? lifecycle.touch() : Optional.empty());
    }
}
