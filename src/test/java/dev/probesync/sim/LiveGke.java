package dev.probesync.sim;

import dev.probesync.sim.apiserver.ApiServer;
import dev.probesync.sim.apiserver.ControllerManager;
import dev.probesync.sim.apiserver.Sweep;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.base.Timeline;
import dev.probesync.sim.compute.ComputeServer;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.kube.ApiStore;
import dev.probesync.sim.kube.Mirror;
import dev.probesync.sim.pod.SocketNetwork;
import dev.probesync.sim.workload.Admission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The simulation behind sockets, for a product that runs as another process. */
public final class LiveGke extends Gke {
    /** A check's 15 seconds take 150 ms, and the controller's 10 minutes take 6 seconds. */
    public static final double TIME_SCALE = 100;

    private final ApiServer server;
    private final Mirror mirror;
    private final SocketNetwork sockets;
    private final ComputeServer computeServer;
    private final Sweep sweep;
    private final int earlierRequests;
    private final List<Jar> jars = new ArrayList<>();
    private ControllerManager controllerManager;

    private LiveGke(ApiServer server, boolean own, Mirror mirror, Timeline timeline, SocketNetwork sockets) {
        super(ApiStore.fresh(server.admin(), mirror), ApiStore.cached(server.admin(), mirror), timeline, sockets);
        this.server = server;
        this.mirror = mirror;
        this.sockets = sockets;
        this.computeServer = new ComputeServer(computeApi());
        this.sweep = own ? null : new Sweep(server, store());
        this.earlierRequests = server.audit().size();
    }

    static LiveGke open(ApiServer server, boolean own) {
        Timeline timeline = Timeline.wall(TIME_SCALE);
        LiveGke gke = new LiveGke(server, own, new Mirror(server.admin()), timeline, new SocketNetwork(timeline));
        gke.bootstrap();
        gke.mirror.start();
        return gke;
    }

    /** Simulated seconds per real one. Restarts the controller's resync period, at 10 minutes. */
    public LiveGke timeScale(double scale) {
        timeline().scale(scale);
        ingress().resyncEvery(Duration.ofMinutes(10));
        return this;
    }

    /** Hands Deployments to the real kube-controller-manager, which {@link #settle} does not wait for. */
    public void useControllerManager() {
        workloads().leaveDeployments();
        controllerManager = new ControllerManager(server, Admission.onAnyNode(ApiStore.cached(server.admin(), mirror)));
        controllerManager.awaitReady();
    }

    public ApiServer apiServer() {
        return server;
    }

    public ComputeServer computeServer() {
        return computeServer;
    }

    @Override
    public SocketNetwork network() {
        return sockets;
    }

    /** The Kubernetes requests of anyone but the simulation and the test, since this cluster was opened. */
    public List<ApiServer.Request> audit() {
        List<ApiServer.Request> all = server.audit();
        return all.subList(earlierRequests, all.size());
    }

    /** The packaged product, pointed at this cluster, with a home folder of its own. Killed on close. */
    public Jar jar() {
        Jar jar = new Jar()
                .env("PROBESYNC_KUBECONFIG", server.agentKubeconfig().toString())
                .env("PROBESYNC_PROJECT", Ref.PROJECT)
                .env("PROBESYNC_COMPUTE_ENDPOINT", computeServer.endpoint())
                // The simulated probers take up an edit at once.
                .env("PROBESYNC_PROBER_DELAY", "3s")
                .env("PROBESYNC_VERIFY", "direct");
        jars.add(jar);
        return jar;
    }

    @Override
    public void settle() {
        mirror.catchUp();
        super.settle();
    }

    @Override
    public void nextSecond() {
        Machine.sleep(Duration.ofSeconds(1));
    }

    @Override
    public void close() {
        jars.forEach(Jar::close);
        try {
            if (controllerManager != null) {
                controllerManager.close();
            }
        } finally {
            closeSimulation();
        }
    }

    private void closeSimulation() {
        try {
            super.close();
        } finally {
            mirror.close();
            sockets.close();
            computeServer.close();
            if (sweep == null) {
                server.close();
            } else {
                sweep.run();
            }
        }
    }
}
