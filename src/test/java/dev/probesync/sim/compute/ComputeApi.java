package dev.probesync.sim.compute;

import static dev.probesync.sim.base.Json.at;
import static dev.probesync.sim.base.Json.obj;
import static dev.probesync.sim.base.Json.text;

import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.base.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The REST API without a socket: routes, IAM, injected faults and the log of calls. Thread-safe. */
public final class ComputeApi {
    /** {@code method} is Google's name for it, such as {@code regionHealthChecks.patch}. Status 0 is a hang. */
    public record Call(Instant time, String method, String permission, String resource, String requestId, int status) {}

    private static final Pattern URL = Pattern.compile(
            "(?:/compute/v1/)?projects/([^/]+)/(global|aggregated|regions/[^/]+)/(\\w+)(?:/([^/]+)(?:/(\\w+))?)?");
    private static final Set<String> SERVED = Set.of(
            "healthChecks.list",
            "healthChecks.aggregatedList",
            "healthChecks.get",
            "healthChecks.patch",
            "backendServices.list",
            "backendServices.aggregatedList",
            "backendServices.get",
            "backendServices.getHealth",
            "firewalls.list",
            "firewalls.get",
            "operations.get",
            "operations.wait");

    private final Compute compute;
    private final Timeline timeline;
    private final Operations operations;
    private final BiFunction<Ref, String, List<ObjectNode>> health;
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private final List<Injection> injections = new CopyOnWriteArrayList<>();
    private final Map<String, Set<String>> allowed = new ConcurrentHashMap<>();
    private volatile Set<String> unreachable = Set.of();

    private volatile boolean repeatPages;
    private volatile Quota quota;

    private record Quota(int calls, Duration period, Map<Long, AtomicInteger> used) {
        boolean admits(Instant now) {
            return used.computeIfAbsent(now.toEpochMilli() / period.toMillis(), _ -> new AtomicInteger())
                            .incrementAndGet()
                    <= calls;
        }
    }

    private record Injection(Pattern methods, Fault fault, AtomicInteger left) {}

    public ComputeApi(Compute compute, Timeline timeline, BiFunction<Ref, String, List<ObjectNode>> health) {
        this.compute = compute;
        this.timeline = timeline;
        this.health = health;
        this.operations = new Operations(compute, timeline);
    }

    public Operations operations() {
        return operations;
    }

    /** For the next calls whose method's name contains a match, such as {@code "patch"} or {@code "[lL]ist"}. */
    public void failNext(int count, String methodRegex, Fault fault) {
        injections.add(new Injection(Pattern.compile(methodRegex), fault, new AtomicInteger(count)));
    }

    /** Aggregated lists leave these scopes out if they may be partial, and fail if not. */
    public void unreachable(String... scopes) {
        unreachable = Set.of(scopes);
    }

    /** A rate quota, which refills when the clock passes a multiple of the period: at Google, on the minute. */
    public void quota(int callsInPeriod, Duration period) {
        quota = new Quota(callsInPeriod, period, new ConcurrentHashMap<>());
    }

    /** Every page of a list names the same next page. */
    public void repeatPages() {
        repeatPages = true;
    }

    /** Ends all injected faults and partial lists. */
    public void heal() {
        injections.clear();
        repeatPages = false;
        quota = null;
        unreachable = Set.of();
        operations.failNext(0, "", 0);
    }

    /** A call to this project that needs another permission is refused. */
    public void allowOnly(String project, Set<String> permissions) {
        allowed.put(project, Set.copyOf(permissions));
    }

    public void allowAll() {
        allowed.clear();
    }

    public List<Call> calls() {
        return List.copyOf(calls);
    }

    public void clearCalls() {
        calls.clear();
    }

    /**
     * Serves a request such as {@code call("GET", "projects/demo-project/aggregated/healthChecks", null)}, or throws
     * {@link ComputeError}. A wait answers at once, with the operation as it stands.
     */
    public ObjectNode call(String httpMethod, String target, JsonNode body) {
        String path = target.split("\\?", 2)[0];
        Matcher url = URL.matcher(path);
        if (!url.matches()) {
            calls.add(new Call(timeline.instant(), httpMethod, "", path, "", 404));
            throw ComputeError.notFound(path);
        }
        Ref ref = new Ref(url.group(1), url.group(2), url.group(3), Objects.requireNonNullElse(url.group(4), ""));
        String action = action(httpMethod, ref, url.group(5));
        String method = service(ref) + "." + action;
        String permission = "compute." + service(ref) + "." + permissionVerb(action);
        String resource = ref.name().isEmpty() ? "projects/" + ref.project() : ref.path();
        Map<String, String> query = Machine.query(target);
        int status = 200;
        try {
            Fault fault = faultFor(method);
            if (fault != null && fault != Fault.LOST_ANSWER) {
                throw fault.error();
            }
            authorise(ref.project(), permission, resource);
            ObjectNode answer = serve(ref, action, query, body);
            if (fault != null) {
                throw fault.error();
            }
            return answer;
        } catch (ComputeError e) {
            status = e.status();
            throw e;
        } finally {
            calls.add(new Call(
                    timeline.instant(), method, permission, resource, query.getOrDefault("requestId", ""), status));
        }
    }

    private ObjectNode serve(Ref ref, String action, Map<String, String> query, JsonNode body) {
        if (!SERVED.contains(ref.collection() + "." + action)) {
            throw new ComputeError(405, "unsupported", "The emulator does not serve " + service(ref) + "." + action);
        }
        if (ref.collection().equals("operations")) {
            return operations.get(ref);
        }
        return switch (action) {
            case "get" -> existing(ref);
            case "patch" -> operations.start(ref, at(body), query.getOrDefault("requestId", ""));
            case "getHealth" -> groupHealth(ref, text(body, "group"));
            default -> {
                ObjectNode page = Listing.page(compute, ref, query, unreachable);
                yield repeatPages ? page.put("nextPageToken", "YWdhaW4") : page;
            }
        };
    }

    private ObjectNode groupHealth(Ref ref, String group) {
        if (Json.items(existing(ref), "backends").stream()
                .noneMatch(backend -> text(backend, "group").equals(group))) {
            throw ComputeError.invalid("resource.group", group, "It is not a backend of this backend service.");
        }
        List<ObjectNode> states = health.apply(ref, group);
        ObjectNode answer = obj("kind", "compute#backendServiceGroupHealth");
        return states.isEmpty() ? answer : answer.set("healthStatus", Json.tree(states));
    }

    private ObjectNode existing(Ref ref) {
        ObjectNode resource = compute.get(ref);
        if (resource == null) {
            throw ComputeError.notFound(ref.path());
        }
        return resource;
    }

    private void authorise(String project, String permission, String resource) {
        if (!project.equals(Ref.PROJECT) && !project.equals(compute.networkProject())) {
            throw ComputeError.notFound("projects/" + project);
        }
        Set<String> granted = allowed.get(project);
        if (granted != null && !granted.contains(permission)) {
            throw new ComputeError(403, "forbidden", "Required '" + permission + "' permission for '" + resource + "'");
        }
    }

    private Fault faultFor(String method) {
        Quota limit = quota;
        if (limit != null && !limit.admits(timeline.instant())) {
            return Fault.QUOTA;
        }
        for (Injection injection : injections) {
            if (injection.methods.matcher(method).find()
                    && injection.left.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                return injection.fault;
            }
        }
        return null;
    }

    private static String action(String httpMethod, Ref ref, String custom) {
        if (custom != null) {
            return custom;
        }
        return switch (httpMethod) {
            case "GET" -> !ref.name().isEmpty() ? "get" : ref.scope().equals("aggregated") ? "aggregatedList" : "list";
            case "POST" -> "insert";
            case "PUT" -> "update";
            default -> httpMethod.toLowerCase(Locale.ROOT);
        };
    }

    private static String service(Ref ref) {
        String capitalised = Character.toUpperCase(ref.collection().charAt(0))
                + ref.collection().substring(1);
        if (ref.scope().startsWith("regions/")) {
            return "region" + capitalised;
        }
        return ref.collection().equals("operations") ? "global" + capitalised : ref.collection();
    }

    private static String permissionVerb(String action) {
        return switch (action) {
            case "aggregatedList" -> "list";
            case "patch" -> "update";
            case "getHealth", "wait" -> "get";
            default -> action;
        };
    }
}
