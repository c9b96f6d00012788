package dev.probesync.explore;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.BackendConfig;
import dev.probesync.model.BackendService;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Cloud;
import dev.probesync.model.Cluster;
import dev.probesync.model.ComputeId;
import dev.probesync.model.Container;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Firewall;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Ingress;
import dev.probesync.model.Meta;
import dev.probesync.model.Names;
import dev.probesync.model.Ownership;
import dev.probesync.model.Pod;
import dev.probesync.model.PortOf;
import dev.probesync.model.PortRef;
import dev.probesync.model.Probe;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.Protocol;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.model.Timings;
import dev.probesync.model.Workload;
import dev.probesync.plan.Plan;
import dev.probesync.plan.Planner;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Settings;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.sim.health.Target;
import dev.probesync.sim.pod.Network;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One state of a world with one backend behind an Ingress, as values. It shows itself to the real planner as the
 * cluster, Compute and the evidence. There are two times only: just now, and long enough ago for health to have shown.
 *
 * @param revisions one pod each, the newest last
 * @param object the generated BackendConfig, if it exists
 * @param read the health-check block that GKE has read and not yet applied
 */
record Situation(
        List<Running> revisions,
        Check live,
        Check shadow,
        Optional<Generated> object,
        boolean named,
        Optional<CheckSpec> read,
        Optional<CheckHistory> history,
        boolean shown,
        int disturbances)
        implements Cluster, Cloud, Evidence {
    static final Instant NOW = Instant.parse("2027-02-01T00:10:00Z");
    static final Instant EARLIER = NOW.minusSeconds(400);
    static final Ref WEB = new Ref("shop", "web");

    private static final Timings TIMINGS = new Timings(15, 15, 1, 2);
    static final Check A = new Check(Protocol.HTTP, null, "/a", null, TIMINGS);
    static final Check B = A.withPath("/b");
    static final Check MANAGEMENT = A.withPath("/m").on(Protocol.HTTP, 9000);

    private static final ComputeId ID = new ComputeId(null, "k8s1-7a9137a8-shop-web-80-48630746");
    private static final BackendService BACKEND = new BackendService(ID, WEB, false, List.of("neg"), ID, List.of(), 30);
    private static final Ref CONFIG = WEB.sibling("probesync-web-80");
    private static final Ingress INGRESS = new Ingress(
            meta(WEB, EARLIER),
            Map.of(),
            null,
            List.of(),
            null,
            List.of(new PortOf(WEB, PortRef.of(80))),
            Set.of(),
            Map.of());

    /** A revision: its probe, and the checks that it passes for probesync and for Google. */
    record App(String name, Optional<Check> probe, Set<Check> forUs, Set<Check> forGoogle) {
        @Override
        public String toString() {
            return name;
        }
    }

    record Running(App app, boolean young, boolean healthy) {}

    record Generated(CheckSpec spec, BackendConfig.Marks marks, Map<String, String> annotations) {}

    boolean up(Check check) {
        return revisions.stream().anyMatch(pod -> pod.app().forGoogle().contains(check));
    }

    boolean passesForUs(Check check) {
        return revisions.stream().anyMatch(pod -> pod.app().forUs().contains(check));
    }

    boolean dangles() {
        return named && object.isEmpty();
    }

    CheckSpec spec() {
        return object.filter(o -> named).map(Generated::spec).orElse(CheckSpec.NONE);
    }

    Check under(CheckSpec spec) {
        return spec.over(live.on(Protocol.HTTP, null));
    }

    Check declared() {
        return dangles() ? live : under(spec());
    }

    Situation with(List<Running> other, boolean nowShown) {
        return new Situation(other, live, shadow, object, named, read, history, nowShown, disturbances);
    }

    Situation with(Check otherLive, Check otherShadow) {
        return new Situation(
                revisions,
                otherLive,
                otherShadow,
                object,
                named,
                read,
                history,
                shown && otherLive.equals(live),
                disturbances);
    }

    Situation with(Optional<Generated> other, boolean nowNamed) {
        return new Situation(revisions, live, shadow, other, nowNamed, read, history, shown, disturbances);
    }

    Situation reading(Optional<CheckSpec> other) {
        return new Situation(revisions, live, shadow, object, named, other, history, shown, disturbances);
    }

    Situation recording(Optional<CheckHistory> other) {
        return new Situation(revisions, live, shadow, object, named, read, other, shown, disturbances);
    }

    Situation disturbed() {
        return new Situation(revisions, live, shadow, object, named, read, history, shown, disturbances + 1);
    }

    Plan plan(Settings.Mode mode) {
        Settings settings =
                new Settings(Settings.Task.SYNC, mode, false, false, false, "explorer", Settings.PROBER_DELAY, false);
        return Planner.plan(
                new Snapshot(this, Optional.of(this), settings, NOW, Instant.MAX, true),
                this,
                WEB,
                history.stream().toList());
    }

    private static Meta meta(Ref ref, Instant created) {
        return new Meta(ref, "", "", created, null);
    }

    private Service service() {
        return new Service(
                meta(WEB, EARLIER),
                Map.of(),
                object.map(Generated::annotations).orElse(Map.of()),
                "ClusterIP",
                Map.of("app", "web"),
                List.of(new Service.Port("http", 80, PortRef.of(8080), null, "")),
                Service.Neg.ON,
                Map.of(),
                named
                        ? new Service.BackendConfigAnnotation(Names.BACKEND_CONFIG, null, Map.of("80", CONFIG.name()))
                        : null,
                null,
                false,
                false,
                false,
                false,
                Map.of());
    }

    private Optional<Resource> config() {
        return object.map(
                o -> new BackendConfig(meta(CONFIG, EARLIER), Ownership.GENERATED, o.spec(), List.of(), 30, o.marks()));
    }

    private static List<Container> containers(App app) {
        Probe probe = app.probe()
                .map(check -> new Probe(
                        Probe.Kind.HTTP,
                        PortRef.of(requireNonNullElse(check.port(), 8080)),
                        check.path(),
                        null,
                        List.of(),
                        "",
                        TIMINGS,
                        false,
                        false))
                .orElse(null);
        return List.of(new Container("app", List.of(PortRef.of(8080)), probe, List.of(), false, false, null));
    }

    private App appOf(Pod pod) {
        return revisions.stream()
                .map(Running::app)
                .filter(app -> app.name().equals(pod.revision()))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public <T extends Resource> T get(Class<T> type, Ref ref) {
        return type.cast(
                type == Service.class ? service() : type == BackendConfig.class ? config().orElse(null) : null);
    }

    @Override
    public <T extends Resource> List<T> inNamespace(Class<T> type, String namespace) {
        return List.of();
    }

    @Override
    public <T extends Resource> List<T> referringTo(Class<T> type, Ref ref) {
        Stream<Resource> found = ref.equals(WEB)
                ? Stream.concat(Stream.of(INGRESS), config().stream())
                : named ? Stream.of(service()) : Stream.empty();
        return found.filter(type::isInstance).map(type::cast).toList();
    }

    @Override
    public List<Pod> podsOf(Service service) {
        return revisions.stream()
                .map(pod -> {
                    String name = pod.app().name();
                    Instant since = pod.young() ? NOW : EARLIER;
                    return new Pod(
                            meta(WEB.sibling(name), since),
                            Map.of(),
                            name,
                            "",
                            name,
                            false,
                            since,
                            true,
                            null,
                            new Pod.Owner("Deployment", "web"),
                            name,
                            containers(pod.app()));
                })
                .toList();
    }

    @Override
    public List<Service> servicesOf(Pod pod) {
        return List.of(service());
    }

    @Override
    public String clusterId() {
        return "7a9137a85ee14c4d";
    }

    @Override
    public List<BackendService> describing(Ref service) {
        return List.of(BACKEND);
    }

    @Override
    public List<BackendService> withNeg(String hash) {
        return List.of();
    }

    @Override
    public HealthCheck check(ComputeId id) {
        return new HealthCheck(ID, "1", Instant.EPOCH, live, false, false, false);
    }

    @Override
    public ProbePath probePath() {
        return ProbePath.DIRECT;
    }

    @Override
    public boolean thorough() {
        return true;
    }

    @Override
    public List<ProbeResult> ask(Check check, List<Target> targets) {
        return targets.stream()
                .map(target -> {
                    App app = appOf(target.pod());
                    int status =
                            app.forUs().contains(check) ? 200 : app.forGoogle().contains(check) ? 403 : 404;
                    return new ProbeResult(
                            target.pod(),
                            status == 200 ? ProbeResult.Outcome.PASS : ProbeResult.Outcome.STATUS,
                            status,
                            "answer");
                })
                .toList();
    }

    @Override
    public List<ProbeResult> asked(Check check, List<Target> targets) {
        return ask(check, targets);
    }

    @Override
    public List<ProbeResult> sample(Check check, List<Target> targets) {
        return ask(check, targets);
    }

    @Override
    public boolean keepsPassing(Check check, List<Target> targets) {
        return ask(check, targets).stream().allMatch(ProbeResult::passed);
    }

    @Override
    public Optional<Instant> lastFailure(Check check, Pod pod) {
        return Optional.of(NOW).filter(now -> !appOf(pod).forUs().contains(check));
    }

    @Override
    public void compared(Check check, Pod pod, boolean agreed) {}

    @Override
    public boolean faithful(Check check, Pod pod) {
        return true;
    }

    @Override
    public EndpointHealth health(BackendService service) {
        Map<Boolean, Set<String>> names = revisions.stream()
                .collect(Collectors.partitioningBy(
                        Running::healthy, Collectors.mapping(pod -> pod.app().name(), Collectors.toSet())));
        return new EndpointHealth(names.get(true), names.get(false));
    }

    @Override
    public EndpointHealth routineHealth(BackendService service, boolean reported) {
        return health(service);
    }

    @Override
    public Duration unhealthyFor(BackendService service, String address) {
        return shown ? Duration.between(EARLIER, NOW) : Duration.ZERO;
    }

    @Override
    public Network network() {
        return new Network(
                List.of(new Firewall(
                        "open", "default", 1000, true, List.of("0.0.0.0/0"), List.of(), List.of(), List.of("0-65535"))),
                false);
    }

    @Override
    public List<BackendService> usersOf(ComputeId check) {
        return List.of(BACKEND);
    }

    @Override
    public Optional<Workload> workload(String namespace, Pod.Owner owner) {
        return Optional.of(new Workload(
                new Pod(
                        meta(WEB, EARLIER),
                        Map.of(),
                        "",
                        null,
                        owner,
                        "",
                        containers(revisions.getLast().app())),
                false,
                1,
                "1",
                ""));
    }

    @Override
    public Optional<List<Workload>> workloads(String namespace) {
        return Optional.empty();
    }

    @Override
    public boolean countsEndpoints() {
        return false;
    }

    @Override
    public Instant liveSince(HealthCheck check) {
        return Instant.EPOCH;
    }
}
