package dev.probesync.sim.pod;

import dev.probesync.sim.compute.Checks;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The program in a pod: which ports it opens, and what it answers there. Immutable. */
public final class App {
    /** What a port speaks. */
    public enum Wire {
        PLAIN,
        TLS,
        /** TLS that offers h2 as well as HTTP/1.1. */
        H2,
        /** Passes a gRPC check. Only a flag: over a socket it is plain HTTP. */
        GRPC,
        /** Resets every connection, as a sidecar under strict mutual TLS does. */
        RESET
    }

    /** What the kubelet makes of it. {@code first} runs for the length of the warm-up, if there is one. */
    private record Readiness(boolean ready, boolean crashing, Duration warmUp, App first) {
        static final Readiness READY = new Readiness(true, false, Duration.ZERO, null);
        static final Readiness UNREADY = new Readiness(false, false, Duration.ZERO, null);
        static final Readiness CRASHING = new Readiness(false, true, Duration.ZERO, null);
    }

    /** Opens no port. */
    public static final App SILENT = new App(Map.of(), ask -> Reply.NOT_FOUND, null, false, Readiness.READY);

    /** Opens no port and never becomes ready. */
    public static final App CRASHING = new App(Map.of(), ask -> Reply.NOT_FOUND, null, false, Readiness.CRASHING);

    private static final Pattern ANSWER = Pattern.compile(
            "(?:(?<workload>[\\w-]+)>)?(?:(?<wire>tls|h2):)?(?<port>\\d+)(?<path>/.*?)(?:@(?<host>[^=]+))?(?:=>(?<status>\\d+))?");

    private final Map<Integer, Wire> ports;
    private final Function<Ask, Reply> answers;
    private final App forGoogle;
    private final boolean blind;
    private final Readiness readiness;

    private App(
            Map<Integer, Wire> ports, Function<Ask, Reply> answers, App forGoogle, boolean blind, Readiness readiness) {
        this.ports = ports;
        this.answers = answers;
        this.forGoogle = forGoogle;
        this.blind = blind;
        this.readiness = readiness;
    }

    /**
     * Answers such as {@code "8080/=>302 8080/login tls:8443/ready@example.com"}: 200 or the status given, and 404 for
     * every other path on a port that is mentioned. Both {@code tls:} and {@code h2:} offer HTTP/2.
     */
    public static App of(String answers) {
        return of(answers, "");
    }

    /** Leaves out the answers that are marked {@code WORKLOAD>} for other workloads. */
    public static App of(String answers, String workload) {
        App app = SILENT;
        for (String word : answers.strip().split("\\s+", -1)) {
            Matcher answer = ANSWER.matcher(word);
            if (!answer.matches()) {
                throw new IllegalArgumentException("Not an answer: '" + word + "'");
            }
            if (answer.group("workload") != null && !answer.group("workload").equals(workload)) {
                continue;
            }
            int port = Integer.parseInt(answer.group("port"));
            int status = answer.group("status") == null ? 200 : Integer.parseInt(answer.group("status"));
            Reply reply = status / 100 == 3 ? Reply.redirect(status, "/login") : Reply.status(status);
            app = app.on(port, answer.group("path"), answer.group("host"), reply);
            app = answer.group("wire") == null ? app : app.speaking(port, Wire.H2);
        }
        return app;
    }

    public static App serving(int port, Function<Ask, Reply> answers) {
        return SILENT.on(port, answers);
    }

    /** The function answers everything on this port. */
    public App on(int port, Function<Ask, Reply> handler) {
        Function<Ask, Reply> next = ask -> ask.port() == port ? handler.apply(ask) : answers.apply(ask);
        return new App(opened(port, ports.getOrDefault(port, Wire.PLAIN)), next, forGoogle, blind, readiness);
    }

    public App on(int port, String path, Reply reply) {
        return on(port, path, null, reply);
    }

    private App on(int port, String path, String host, Reply reply) {
        return on(
                port,
                ask -> ask.path().equals(path) && (host == null || host.equals(ask.host()))
                        ? reply
                        : answers.apply(ask));
    }

    public App speaking(int port, Wire wire) {
        return new App(opened(port, wire), answers, forGoogle, blind, readiness);
    }

    /** The agent's connections time out, as behind a NetworkPolicy that admits only Google. */
    public App blind() {
        return new App(ports, answers, forGoogle, true, readiness);
    }

    /** Google's probers meet the other app, so that verification by the agent misleads. */
    public App toGoogle(App other) {
        return new App(ports, answers, other, blind, readiness);
    }

    /** It runs, and the kubelet finds its containers not ready. */
    public App unready() {
        return new App(ports, answers, forGoogle, blind, Readiness.UNREADY);
    }

    /** A new pod first answers as the other app does, and is not ready meanwhile. */
    public App warmingUp(Duration length, App meanwhile) {
        return new App(ports, answers, forGoogle, blind, new Readiness(true, false, length, meanwhile.unready()));
    }

    public Duration warmUp() {
        return readiness.warmUp();
    }

    public App whileWarmingUp() {
        return readiness.first() == null ? this : readiness.first();
    }

    public boolean ready() {
        return readiness.ready();
    }

    public boolean crashes() {
        return readiness.crashing();
    }

    /** The outcome of a request, without a socket. */
    public Reply reply(Ask ask) {
        if (ask.caller() == Ask.Caller.GOOGLE && forGoogle != null) {
            return forGoogle.reply(ask);
        }
        if (ask.caller() == Ask.Caller.AGENT && blind) {
            return Reply.none(Reply.Manner.UNREACHABLE);
        }
        Wire wire = ports.get(ask.port());
        if (wire == null) {
            return Reply.none(Reply.Manner.REFUSED);
        }
        if (ask.type().equals("TCP")) {
            return Reply.OK;
        }
        if (wire == Wire.RESET) {
            return Reply.none(Reply.Manner.RESET);
        }
        boolean understood = switch (ask.type()) {
            case "HTTP" -> wire == Wire.PLAIN || wire == Wire.GRPC;
            case "HTTP2" -> wire == Wire.H2;
            case "GRPC" -> wire == Wire.GRPC;
            default -> wire == Wire.TLS || wire == Wire.H2;
        };
        if (!understood) {
            return Reply.none(Reply.Manner.WRONG_PROTOCOL);
        }
        return Checks.speaksHttp(ask.type()) ? answers.apply(ask) : Reply.OK;
    }

    Map<Integer, Wire> ports() {
        return ports;
    }

    boolean isBlind() {
        return blind;
    }

    /** What Google meets where that differs from what the agent does, else null. */
    App googleSide() {
        return forGoogle != null ? forGoogle : blind ? this : null;
    }

    private Map<Integer, Wire> opened(int port, Wire wire) {
        Map<Integer, Wire> next = new TreeMap<>(ports);
        next.put(port, wire);
        return next;
    }
}
