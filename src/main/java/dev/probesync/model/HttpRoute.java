package dev.probesync.model;

import java.util.List;

/** An HTTPRoute. */
public record HttpRoute(Meta meta, List<Parent> parents, List<PortOf> backends) implements Resource {

    /**
     * A Gateway that it asks for, and what its status says of that.
     *
     * @param stall why it is not {@code Reconciled}, or empty
     */
    public record Parent(Ref gateway, boolean acceptedByGke, boolean refused, String stall) {}
}
