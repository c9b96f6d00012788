package dev.probesync.plan.deliver;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.plan.observe.Snapshot;
import java.util.List;
import java.util.Optional;

/** All that differs between Ingress and Gateway: what a check is declared to be, and which write sticks. */
public sealed interface Delivery permits IngressDelivery, GatewayDelivery {
    /** {@code siblings} are all the Service's backends. */
    static Delivery of(
            Snapshot snapshot, Backend backend, List<Backend> siblings, Optional<CheckHistory.LastWrite> last) {
        return backend.gateway()
                ? new GatewayDelivery(snapshot, backend)
                : new IngressDelivery(
                        snapshot,
                        backend,
                        siblings.stream().filter(backend::sharesObjectWith).toList(),
                        last);
    }

    /** The check as GKE will leave it if nobody writes. */
    Check declared();

    /** The shadow check as the objects alone tell it, for a check of which nothing is on record. */
    Check original();

    /** The shadow check under the user's own objects, as they stand now. */
    Check shadow(Check recorded);

    /** The part of a check that can be written at all. */
    Check writable(Check check);

    /** What a write of the object for {@code target} makes of this backend's check. */
    Check underObjectFor(Check target);

    /** The next write toward the target, or why there can be none. */
    Next toward(Check target);

    /** Like {@link #toward}, with the upkeep of generated objects in its place before and after. */
    Next next(Check target);

    /** Only the upkeep that keeps our objects from harming a Service, which goes on when it has opted out. */
    Optional<Next> urgent(Optional<Check> target);
}
