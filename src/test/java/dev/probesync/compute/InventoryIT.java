package dev.probesync.compute;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.Calls;
import dev.probesync.model.ComputeId;
import dev.probesync.sim.Gke;
import dev.probesync.sim.Site;
import dev.probesync.sim.compute.ComputeServer;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.ingress.Names;
import java.net.URI;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class InventoryIT {
    @AutoClose
    private final Gke gke = Gke.inMemory();

    @AutoClose
    private final ComputeServer server = new ComputeServer(gke.computeApi());

    @Test
    void anOlderListDoesNotOverwriteAFresherRead() {
        Site web =
                gke.site("shop", "web").probe("/old", 8080).answers("8080/old").deploy();
        ComputeId id = new ComputeId(null, web.backend().name());
        Compute compute = new GoogleCompute.Client(
                        URI.create(server.endpoint()), GoogleCompute.Limits.of(100), Calls.UNCOUNTED)
                .in(Ref.PROJECT, Ref.PROJECT);
        Inventory inventory = new Inventory(compute, Names.CLUSTER_UID, service -> false);
        inventory.relist(Set.of(), Runnable::run);

        inventory.relist(Set.of(), listChecks -> {
            listChecks.run();
            web.editCheck("httpHealthCheck: {requestPath: /new}");
            inventory.refreshCheck(id);
        });
        assertThat(inventory.check(id).check().path()).isEqualTo("/new");

        web.editCheck("httpHealthCheck: {requestPath: /newest}");
        inventory.relist(Set.of(), Runnable::run);
        assertThat(inventory.check(id).check().path())
                .as("after a list that began later")
                .isEqualTo("/newest");
    }
}
