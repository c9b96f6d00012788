package dev.probesync.sync;

import dev.probesync.compute.Compute;
import dev.probesync.kube.KubeWriter;
import dev.probesync.model.Failure;
import dev.probesync.model.Write;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/** The only holder of the means to change a check or an object. Read-only commands are never given one. */
public final class Applier {
    private final KubeWriter kubernetes;
    private final Compute compute;
    private final BooleanSupplier allowed;
    private final BiConsumer<Write, Boolean> counted;

    /** {@code allowed} turns false when this replica is no longer the leader. */
    public Applier(
            KubeWriter kubernetes, Compute compute, BooleanSupplier allowed, BiConsumer<Write, Boolean> counted) {
        this.kubernetes = kubernetes;
        this.compute = compute;
        this.allowed = allowed;
        this.counted = counted;
    }

    /** Has the API server try the later writes of a step, so that a missing permission leaves nothing half done. */
    void rehearse(List<Write> writes) {
        requireLeader();
        writes.stream()
                .skip(1)
                .filter(write -> !(write instanceof Write.PatchHealthCheck))
                .forEach(write -> kubernetes.write(write, true));
    }

    private void requireLeader() {
        if (!allowed.getAsBoolean()) {
            throw new Failure(Failure.Kind.STANDBY, "This replica is not the leader.");
        }
    }

    void make(Write write) {
        boolean succeeded = false;
        try {
            if (write instanceof Write.PatchHealthCheck patch) {
                compute.patch(patch, this::requireLeader);
            } else {
                requireLeader();
                kubernetes.write(write, false);
            }
            succeeded = true;
        } finally {
            counted.accept(write, succeeded);
        }
    }
}
