package dev.probesync.plan.deliver;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.Names;
import dev.probesync.model.Ownership;
import dev.probesync.model.Protocol;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Timings;
import dev.probesync.model.Write;
import dev.probesync.plan.deliver.Next.Action;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.ConfigObjects;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Behind a Gateway: one HealthCheckPolicy for the whole Service, and never a patch, which GKE would revert. */
public record GatewayDelivery(Snapshot snapshot, Backend backend) implements Delivery {
    // What the policy's schema accepts.
    private static final Pattern HOST =
            Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");
    private static final Pattern PATH = Pattern.compile(".*/[-A-Za-z0-9._~%!?$&'()*+,;=:]*");

    private Optional<HealthCheckPolicy> policy() {
        return ConfigObjects.policy(snapshot.cluster(), backend);
    }

    private boolean policyIs(Ownership ownership) {
        return policy().filter(p -> p.ownership() == ownership).isPresent();
    }

    private Check withoutPolicy() {
        return new Check(backend.protocol(), null, "/", null, backend.live().timings());
    }

    @Override
    public Check declared() {
        CheckSpec spec = ConfigObjects.spec(snapshot.cluster(), backend);
        Check check = spec.over(withoutPolicy());
        return backend.normal(check.type().http() || spec.path() != null ? check : check.withPath(""));
    }

    @Override
    public Check original() {
        return policyIs(Ownership.GENERATED) ? withoutPolicy() : declared();
    }

    /** GKE takes back every edit by hand, so only an adopted policy has a past. */
    @Override
    public Check shadow(Check recorded) {
        return policyIs(Ownership.ADOPTED)
                ? recorded
                : policyIs(Ownership.GENERATED) ? withoutPolicy().withTimings(recorded.timings()) : declared();
    }

    @Override
    public Check writable(Check check) {
        Timings declared = declared().timings();
        boolean follow = backend.flag("sync-timings") && !policyIs(Ownership.USER);
        return expressible(check).withTimings(follow || !declared.valid() ? check.timings() : declared);
    }

    /** A policy takes a lower-case host name without a port, or none. */
    public static Check expressible(Check check) {
        String host = check.host() == null ? "" : check.host().toLowerCase(Locale.ROOT);
        return check.withHost(HOST.matcher(host).matches() ? host : null);
    }

    public static boolean pathFits(Check check) {
        return !check.type().http() || PATH.matcher(check.path()).matches();
    }

    @Override
    public Check underObjectFor(Check target) {
        return backend.normal(target);
    }

    @Override
    public Next toward(Check target) {
        if (target.equals(declared())) {
            return Next.of(target.equals(backend.live()) ? Action.DONE : Action.WAIT);
        }
        Ref ref = policy().map(Resource::ref)
                .orElse(backend.ref().sibling(Names.policy(backend.ref().name())));
        if (!target.wellFormed() || !target.timings().valid() || target.type() == Protocol.OTHER) {
            return Next.of(Action.MALFORMED);
        } else if (policyIs(Ownership.USER)) {
            return Next.of(Action.PINNED_BY_USER);
        } else if (!pathFits(target)) {
            return Next.of(Action.PATH_UNFIT);
        } else if (policy().isEmpty() && snapshot.cluster().get(HealthCheckPolicy.class, ref) != null) {
            return Next.of(Action.NAME_TAKEN);
        } else if (!snapshot.mayWriteObjects()) {
            return Next.of(Action.MODE_FORBIDS);
        }
        return Next.of(
                Action.APPLY,
                new Write.ApplyHealthCheckPolicy(ref, policy().orElse(null), backend.ref(), block(target)));
    }

    /** A policy of our making keeps the logging that the check has. In the user's, logging is theirs to set. */
    public CheckSpec block(Check target) {
        HealthCheck live = backend.healthCheck();
        boolean ours = policy().isEmpty() || policyIs(Ownership.GENERATED);
        return CheckSpec.of(target).withLogs(ours && live != null && live.logs());
    }

    @Override
    public Next next(Check target) {
        return urgent(Optional.of(target)).orElseGet(() -> toward(target));
    }

    /** The oldest policy wins, so ours would hide one that the user adds. */
    @Override
    public Optional<Next> urgent(Optional<Check> target) {
        List<HealthCheckPolicy> policies = snapshot.cluster().referringTo(HealthCheckPolicy.class, backend.ref());
        return policies.stream()
                .filter(p -> p.ownership() == Ownership.GENERATED && policies.size() > 1 && snapshot.mayWriteObjects())
                .findFirst()
                .map(ours -> Next.of(Action.WITHDRAW_POLICY, new Write.DeleteHealthCheckPolicy(ours.meta())));
    }
}
