package dev.probesync.kube;

import dev.probesync.model.Failure;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.JsonNode;

/**
 * Keeps a mirror current. An informer would stop for good on a missing CRD or a lost permission, and would not say
 * that its cache had gone stale; these watches try again for ever and tell the mirror meanwhile.
 */
public final class Watches implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Watches.class);
    /** The server sends a bookmark every minute, so a longer silence may be a dead connection. */
    private static final Duration SILENCE = Duration.ofSeconds(90);

    private final HttpApi api;
    private final ClusterCache mirror;
    private final ScheduledExecutorService timer;
    private final Runnable recovered;
    private final Duration silence;
    private final List<Watch> watches = new ArrayList<>();
    private volatile boolean announcing;

    /** {@code recovered} runs when a broken watch is whole again, or a CRD has appeared. */
    public Watches(HttpApi api, ClusterCache mirror, ScheduledExecutorService timer, Runnable recovered) {
        this(api, mirror, timer, recovered, SILENCE);
    }

    Watches(HttpApi api, ClusterCache mirror, ScheduledExecutorService timer, Runnable recovered, Duration silence) {
        this.silence = silence;
        this.api = api;
        this.mirror = mirror;
        this.timer = timer;
        this.recovered = recovered;
    }

    /** Returns once everything is listed and watched. What fails this first time is thrown. */
    public void start() {
        Kind.MIRRORED.forEach(
                kind -> mirror.scope().lists().forEach(namespace -> watches.add(new Watch(kind, namespace))));
        watches.stream()
                .map(watch -> CompletableFuture.runAsync(watch::connect, timer))
                .toList()
                .forEach(Failure::join);
    }

    /** Says which kinds the cluster lacks. It is not part of {@link #start}, so that a failed start is one line. */
    public void announce() {
        announcing = true;
        Kind.MIRRORED.stream().filter(kind -> !mirror.has(kind)).forEach(this::announce);
    }

    private void announce(Kind kind) {
        if (announcing) {
            LOG.info(
                    mirror.has(kind) ? "Watching {}" : "The cluster has no {}; looking again every 10 s",
                    kind.resource());
        }
    }

    @Override
    public void close() {
        watches.forEach(Watch::hangUp);
    }

    private final class Watch {
        private final Kind kind;
        private final @Nullable String namespace;
        private volatile @Nullable String version;
        private volatile @Nullable Session session;
        private volatile int failures;

        Watch(Kind kind, @Nullable String namespace) {
            this.kind = kind;
            this.namespace = namespace;
        }

        void connect() {
            boolean had = mirror.has(kind);
            String from = version != null ? version : mirror.list(kind, namespace);
            version = from;
            if (from == null) {
                later(this::retry, Duration.ofSeconds(10));
            } else {
                open(from);
            }
            failures = 0;
            if (mirror.broken(kind, namespace, null) || had != mirror.has(kind)) {
                announce(kind);
                recovered.run();
            }
        }

        private void open(String from) {
            Session opened = new Session(this);
            session = opened;
            URI uri = URI.create(api.connection().server() + HttpApi.query(kind, namespace)
                    + "allowWatchBookmarks=true&resourceVersion=" + HttpApi.encode(from) + "&watch=true");
            try {
                opened.socket = api.connection()
                        .http()
                        .newWebSocketBuilder()
                        .uri(uri)
                        .header("Origin", api.connection().server())
                        .connectTimeout(20, TimeUnit.SECONDS)
                        .buildAsync(opened)
                        .join();
            } catch (CompletionException e) {
                opened.ended.set(true);
                throw e.getCause() instanceof WebSocketHandshakeException refused
                        ? HttpApi.refusal(refused.getResponse().code(), Json.object(), "watch", kind, namespace)
                        : api.unreachable(e);
            }
            later(opened::checkPulse, silence);
        }

        void retry() {
            try {
                connect();
            } catch (RuntimeException e) {
                // Whatever was missed meanwhile, a fresh list has it.
                version = null;
                Failure failure = e instanceof Failure known
                        ? known
                        : new Failure(Failure.Kind.TRANSIENT, "Cannot watch " + kind.resource() + ": " + e, e);
                if (mirror.broken(kind, namespace, failure)) {
                    LOG.warn("Not writing until {} can be watched again: {}", kind.resource(), failure.getMessage());
                }
                int attempt = failures;
                failures = attempt + 1;
                later(this::retry, Duration.ofMillis((long)
                        (Math.min(10_000, 500L << Math.min(attempt, 5)) * (0.5 + Math.random() / 2))));
            }
        }

        void hangUp() {
            Session current = session;
            if (current != null) {
                current.close();
            }
        }
    }

    private void later(Runnable task, Duration delay) {
        if (!timer.isShutdown()) {
            var _ = timer.schedule(task, delay.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private final class Session implements WebSocket.Listener {
        private final Watch watch;
        private final Json.Shape shape;
        private final AtomicBoolean ended = new AtomicBoolean();
        private final long opened = System.nanoTime();
        private volatile long heard = opened;
        private volatile @Nullable WebSocket socket;

        Session(Watch watch) {
            this.watch = watch;
            shape = new Json.Shape(Map.of("type", Json.Shape.ALL, "object", Mapping.shape(watch.kind)));
        }

        @Override
        public void onMessage(WebSocket from, String text) {
            heard = System.nanoTime();
            try (JsonParser parser = Json.parser(text)) {
                parser.nextToken();
                if (!ended.get()) {
                    take(Json.read(parser, shape, null));
                }
                from.request();
            } catch (RuntimeException e) {
                watch.version = null;
                end();
            }
        }

        private void take(JsonNode event) {
            String type = Json.text(event, "type");
            JsonNode object = event.path("object");
            if (type.equals("ERROR")) {
                // Usually our version has expired.
                watch.version = null;
                end();
                return;
            }
            if (!type.equals("BOOKMARK")) {
                mirror.observe(watch.kind, object, type.equals("DELETED"));
            }
            watch.version = Json.optional(object.path("metadata"), "resourceVersion");
        }

        @Override
        public void onMessage(WebSocket from, ByteBuffer bytes) {
            onMessage(from, StandardCharsets.UTF_8.decode(bytes).toString());
        }

        @Override
        public void onClose(WebSocket from, int code, String reason) {
            end();
        }

        @Override
        public void onError(WebSocket from, Throwable error) {
            end();
        }

        void checkPulse() {
            Duration left = silence.minusNanos(System.nanoTime() - heard);
            if (left.isNegative()) {
                end();
            } else if (!ended.get()) {
                later(this::checkPulse, left);
            }
        }

        private void end() {
            if (close()) {
                // A server that hangs up at once is not asked again at once.
                later(watch::retry, Duration.ofSeconds(1).minusNanos(System.nanoTime() - opened));
            }
        }

        boolean close() {
            boolean first = ended.compareAndSet(false, true);
            WebSocket open = socket;
            if (first && open != null) {
                open.sendClose(1000, "");
            }
            return first;
        }
    }
}
