package dev.probesync.bench;

import static dev.probesync.sim.base.Json.obj;

import dev.probesync.sim.Jar;
import dev.probesync.sim.apiserver.ApiServer;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.base.Timeline;
import dev.probesync.sim.compute.Checks;
import dev.probesync.sim.compute.Compute;
import dev.probesync.sim.compute.ComputeApi;
import dev.probesync.sim.compute.ComputeServer;
import dev.probesync.sim.compute.Firewalls;
import dev.probesync.sim.compute.Ref;
import dev.probesync.sim.ingress.Names;
import dev.probesync.sim.kube.Key;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Reply;
import dev.probesync.sim.pod.SocketNetwork;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A cluster, its project and its pods, with no controller, kubelet or prober: nothing runs unless it is asked, so the
 * product has the machine to itself. Health is worked out when it is read.
 */
final class Stage implements AutoCloseable {
    static final List<String> NODES = List.of("gke-bench-node-a", "gke-bench-node-b");
    /** Further backends share these ones' addresses, or the sockets would run out. */
    private static final int MOST_WITH_OWN_SOCKETS = 1000;

    /** What the product has asked for. */
    record Traffic(int kubernetes, int writes, int compute, int pods) {
        Traffic since(Traffic start) {
            return new Traffic(
                    kubernetes - start.kubernetes, writes - start.writes, compute - start.compute, pods - start.pods);
        }
    }

    final Bench.Setup setup;
    final List<Application> apps;
    final Workloads workloads;
    final ApiServer server;
    final ComputeApi computeApi;
    final ComputeServer computeServer;
    private final Timeline timeline = Timeline.wall(1);
    private final Compute compute = new Compute(timeline);
    private final SocketNetwork network = new SocketNetwork(timeline);
    private final Map<String, Application> byCheck = new HashMap<>();
    private final AtomicInteger podRequests = new AtomicInteger();
    private final ExecutorService threads = Executors.newFixedThreadPool(12);
    private final List<Jar> jars = new ArrayList<>();
    private int taken;

    Stage(Bench.Setup setup) {
        this.setup = setup;
        apps = IntStream.range(0, setup.backends())
                .mapToObj(i -> new Application(i, setup))
                .toList();
        apps.forEach(app -> byCheck.put(app.check().name(), app));
        workloads = new Workloads(setup.lean());
        server = setup.mock() ? ApiServer.startMock() : ApiServer.startPrivate();
        computeApi = new ComputeApi(compute, timeline, this::health);
        computeApi.operations().take(Duration.ofSeconds(1));
        computeServer = new ComputeServer(computeApi);
    }

    void load() {
        server.crds().install(Path.of("deploy/helm/probesync/crds/healthchecksyncs.yaml"));
        create(Kind.CONFIG_MAP.object("kube-system", "ingress-uid").set("data", obj("uid", Names.CLUSTER_UID)));
        NODES.forEach(node -> create(Kind.NODE.object("", node)));
        apps.stream().map(app -> app.namespace).distinct().forEach(name -> create(Kind.NAMESPACE.object("", name)));
        apps.forEach(this::listen);
        Instant longAgo = Instant.now().minus(Duration.ofHours(1));
        each(apps, app -> {
            Frontends.of(app).forEach(this::create);
            for (int i = 0; i < Application.PODS; i++) {
                create(workloads.pod(app, i).set("status", workloads.readyStatus(app, i, longAgo)));
            }
            put(app.check(), Frontends.check(app));
            put(app.check().sibling(Ref.BACKENDS), Frontends.backendService(app));
        });
        apps.stream()
                .filter(app -> app.gateway)
                .collect(Collectors.groupingBy(app -> app.namespace))
                .values()
                .forEach(group -> create(Frontends.gateway(group)));
        put(
                new Ref(Ref.PROJECT, Ref.GLOBAL, Ref.FIREWALLS, Names.FIREWALL),
                Firewalls.rule(Ref.PROJECT, "GCE L7 firewall rule", Firewalls.PROBER_RANGES, List.of("0-65535")));
        for (int i = 0; i < setup.foreign(); i++) {
            put(Ref.check(Ref.GLOBAL, "k8s1-0f0f0f0f-other-web-80-%08x".formatted(i)), Frontends.check(apps.get(0)));
        }
        // Now, and not in the middle of a measurement.
        System.gc();
    }

    private void listen(Application app) {
        if (app.number >= MOST_WITH_OWN_SOCKETS) {
            app.addresses = apps.get(app.number % MOST_WITH_OWN_SOCKETS).addresses;
            return;
        }
        app.addresses =
                Stream.generate(network::newAddress).limit(Application.PODS).toList();
        App program = App.serving(app.port, ask -> {
            podRequests.incrementAndGet();
            return ask.path().matches("/ready/\\d+/\\d+")
                            && apps.get(Application.numberIn(ask.path())).serves(ask.path())
                    ? Reply.OK
                    : Reply.NOT_FOUND;
        });
        app.addresses.forEach(address -> network.serve(address, program));
    }

    private List<ObjectNode> health(Ref backendService, String group) {
        Application app = byCheck.get(backendService.name());
        String state = app.serves(checkPath(app)) ? "HEALTHY" : "UNHEALTHY";
        return IntStream.range(0, app.readyPods)
                .filter(i -> group.contains(Names.ZONES.get(i % Names.ZONES.size())))
                .mapToObj(i -> obj("healthState", state, "ipAddress", app.addresses.get(i), "port", app.port))
                .toList();
    }

    String checkPath(Application app) {
        return Json.text(Checks.block(compute.get(app.check())), "requestPath");
    }

    /** Ingress backends, each in its turn, so that one is used again as late as can be. */
    List<Application> take(int most) {
        List<Application> pool = apps.stream().filter(app -> !app.gateway).toList();
        return Stream.generate(() -> pool.get(taken++ % pool.size()))
                .limit(Math.min(most, pool.size()))
                .toList();
    }

    /** Replaces the pods with a release that no longer answers the old path. None is ready yet. */
    void recreate(Application app) {
        IntStream.range(0, Application.PODS).forEach(i -> delete(app.pod(i)));
        app.readyPods = 0;
        app.oldestServed = app.release + 1;
        app.release = app.oldestServed;
        IntStream.range(0, Application.PODS).forEach(i -> create(workloads.pod(app, i)));
    }

    /** Makes pods ready, in order, until this many are. */
    void ready(Application app, int count) {
        for (int i = app.readyPods; i < count; i++) {
            app.readyPods = i + 1;
            patchStatus(app.pod(i), workloads.readyStatus(app, i, Instant.now()));
        }
    }

    /** Replaces one pod with another of the same release. */
    void restart(Application app, int index) {
        delete(app.pod(index));
        create(workloads.pod(app, index).set("status", workloads.readyStatus(app, index, Instant.now())));
    }

    void awaitChecks(List<Application> changed, Jar.Running product) {
        try {
            Machine.await(
                    "the checks to change",
                    Duration.ofMinutes(3),
                    () -> changed.stream().allMatch(app -> checkPath(app).equals(app.path())));
        } catch (AssertionError e) {
            throw new AssertionError(e.getMessage() + ":\n" + product.stderr() + product.stdout(), e);
        }
    }

    void patch(String path, JsonNode patch) {
        server.admin().send("PATCH", path, "application/merge-patch+json", patch);
    }

    private void patchStatus(Key key, JsonNode status) {
        patch(key.path() + "/status", obj("status", status));
    }

    private void create(ObjectNode object) {
        JsonNode status = object.remove("status");
        Key key = Key.of(object);
        server.admin().send("POST", key.kind().path(key.namespace()), object);
        if (status != null) {
            patchStatus(key, status);
        }
    }

    private void delete(Key pod) {
        server.admin().send("DELETE", pod.path(), obj("gracePeriodSeconds", 0));
    }

    private void put(Ref ref, ObjectNode resource) {
        compute.put(Compute.Author.PERSON, ref, resource);
    }

    <T> void each(Collection<T> items, Consumer<T> action) {
        CompletableFuture.allOf(items.stream()
                        .map(item -> CompletableFuture.runAsync(() -> action.accept(item), threads))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    /** Reads the whole audit log, so it is not for use while something is timed. */
    Traffic traffic() {
        List<ApiServer.Request> audit = server.audit();
        return new Traffic(
                audit.size(),
                (int) audit.stream().filter(ApiServer.Request::writes).count(),
                computeApi.calls().size(),
                podRequests.get());
    }

    /** The traffic so far, once there has been none for two seconds. */
    Traffic awaitQuiet() {
        Traffic last = traffic();
        for (int i = 0; i < 300; i++) {
            Machine.sleep(Duration.ofSeconds(2));
            Traffic now = traffic();
            if (now.equals(last)) {
                return now;
            }
            last = now;
        }
        throw new AssertionError("The product did not fall quiet in ten minutes");
    }

    Map<String, String> environment() {
        return new TreeMap<>(Map.of(
                "PROBESYNC_KUBECONFIG",
                server.agentKubeconfig().toString(),
                "PROBESYNC_PROJECT",
                Ref.PROJECT,
                "PROBESYNC_COMPUTE_ENDPOINT",
                computeServer.endpoint(),
                // The simulated probers take up an edit at once.
                "PROBESYNC_PROBER_DELAY",
                "3s",
                "PROBESYNC_VERIFY",
                "direct"));
    }

    /** Runs this command in an environment that points at the stage. */
    Jar jar(String... command) {
        Jar jar = new Jar().command(command);
        environment().forEach(jar::env);
        jars.add(jar);
        return jar;
    }

    @Override
    public void close() {
        jars.forEach(Jar::close);
        threads.shutdownNow();
        network.close();
        computeServer.close();
        server.close();
        timeline.close();
    }
}
