package dev.probesync.sim.pod;

import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Which app runs at which address. This one calls apps directly; {@link SocketNetwork} puts them behind sockets. */
public class Network {
    /** A request that reached a pod. Header names are in lower case, and only a socket sees any. */
    public record Hit(Instant time, String address, Ask ask, Map<String, String> headers) {}

    private static final int PROBER_HITS_KEPT = 10_000;

    private final Map<String, App> apps = new ConcurrentHashMap<>();
    private final List<Hit> agentHits = new ArrayList<>();
    private final Deque<Hit> proberHits = new ArrayDeque<>();
    private final InstantSource clock;
    private int addresses;

    public Network(InstantSource clock) {
        this.clock = clock;
    }

    public String newAddress() {
        return address(10, addresses++);
    }

    static String address(int block, int number) {
        return "127." + block + "." + (number / 250 % 256) + "." + (number % 250 + 2);
    }

    public void serve(String address, App app) {
        apps.put(address, app);
    }

    public void stop(String address) {
        apps.remove(address);
    }

    public App appAt(String address) {
        return apps.getOrDefault(address, App.SILENT);
    }

    /** What a request would get. Leaves no trace, so a test can use it to judge the product. */
    public Reply peek(String address, Ask ask) {
        return appAt(address).reply(ask);
    }

    /** A logged request without a socket, for an agent that runs in the simulation's own JVM. */
    public Reply ask(String address, Ask ask) {
        log(address, ask, Map.of());
        return peek(address, ask);
    }

    /** A request by Google's prober. The result arrives on the timeline. Direct ones are too many to log. */
    public void probe(String address, Ask ask, int timeoutSeconds, Consumer<Reply> result) {
        result.accept(peek(address, ask));
    }

    /** All of the agent's requests, or the prober's latest. */
    public synchronized List<Hit> hits(Ask.Caller caller) {
        return List.copyOf(caller == Ask.Caller.AGENT ? agentHits : proberHits);
    }

    synchronized void log(String address, Ask ask, Map<String, String> headers) {
        Hit hit = new Hit(clock.instant(), address, ask, headers);
        if (ask.caller() == Ask.Caller.AGENT) {
            agentHits.add(hit);
        } else {
            proberHits.add(hit);
            if (proberHits.size() > PROBER_HITS_KEPT) {
                proberHits.remove();
            }
        }
    }
}
