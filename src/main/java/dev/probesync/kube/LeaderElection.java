package dev.probesync.kube;

import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Leader election. A replica that loses the Lease stops writing and stands again, rather than exiting. fabric8's
 * elector would go on leading for as long as a renewal hangs, trust the other replica's clock, and keep a missing
 * permission to itself.
 */
public final class LeaderElection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderElection.class);

    /** How long others wait after the last renewal that they saw. */
    private static final int TERM_SECONDS = 15;

    /** How long the holder trusts a renewal. The rest of the term is for its writes to end. */
    private static final Duration TRUST = Duration.ofSeconds(10);

    private static final DateTimeFormatter MICRO_TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSSSS'Z'").withZone(ZoneOffset.UTC);

    private final Api api;
    private final Ref ref;
    private final String identity;
    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
    private volatile long trustedUntil = System.nanoTime();
    private boolean closed;
    private String seenVersion = "";
    private long seenAt;
    private String lastSaid = "";

    public LeaderElection(Api api, Ref ref, String identity) {
        this.api = api;
        this.ref = ref;
        this.identity = identity;
    }

    /** Stands for election, and keeps telling {@code leading} how it stands. A setup that cannot work is thrown. */
    public void start(Consumer<Boolean> leading) {
        rehearse();
        var unusedVotes = timer.scheduleWithFixedDelay(this::stand, 0, 2, TimeUnit.SECONDS);
        // On a thread of its own, since a renewal can hang for longer than the term.
        var unusedNews = timer.scheduleWithFixedDelay(() -> leading.accept(held()), 0, 100, TimeUnit.MILLISECONDS);
    }

    /** Goes by the clock, so it is right even in a process that has just been thawed. */
    public boolean held() {
        return trustedUntil - System.nanoTime() > 0;
    }

    private void rehearse() {
        boolean absent = api.get(Kind.LEASE, ref) == null;
        if (absent && !accepts(Api.Verb.CREATE)) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    "There is no namespace " + ref.namespace() + " to hold the Lease. Check --lease.");
        }
        // RBAC answers before the object is looked for, so this tells even if there is none.
        accepts(Api.Verb.MERGE);
    }

    private boolean accepts(Api.Verb verb) {
        try {
            api.write(verb, Kind.LEASE, ref, Kind.LEASE.object(ref), true);
            return true;
        } catch (Failure failure) {
            return switch (failure.kind()) {
                case NOT_FOUND -> false;
                case CONFLICT, TRANSIENT, STANDBY -> true;
                case SETUP, REFUSED -> throw failure;
            };
        }
    }

    private synchronized void stand() {
        if (closed) {
            return;
        }
        try {
            say("Lease " + ref + " is held by " + claim(), false);
        } catch (RuntimeException e) {
            // After a conflict the next read shows who was first.
            if (!(e instanceof Failure failure && failure.kind() == Failure.Kind.CONFLICT)) {
                say("Cannot hold the Lease " + ref + ": " + e.getMessage(), true);
            }
        }
    }

    /** Takes or renews the Lease if it may, and returns its holder. */
    private String claim() {
        long asked = System.nanoTime();
        JsonNode lease = api.get(Kind.LEASE, ref);
        String holder = lease == null ? "" : holder(lease);
        if (lease != null && !holder.isEmpty() && !holder.equals(identity)) {
            trustedUntil = asked;
            if (!expired(lease)) {
                return holder;
            }
        }
        String now = MICRO_TIME.format(Instant.now());
        ObjectNode spec = Json.object()
                .put("holderIdentity", identity)
                .put("leaseDurationSeconds", TERM_SECONDS)
                .put("renewTime", now);
        if (!holder.equals(identity)) {
            spec.put("acquireTime", now)
                    .put(
                            "leaseTransitions",
                            lease == null
                                    ? 0
                                    : lease.at("/spec/leaseTransitions").asInt(0) + 1);
        }
        write(lease, spec);
        trustedUntil = asked + TRUST.toNanos();
        return identity;
    }

    /** By our own clock alone: the Lease has not changed for a whole term. */
    private boolean expired(JsonNode lease) {
        if (!version(lease).equals(seenVersion)) {
            seenVersion = version(lease);
            seenAt = System.nanoTime();
        }
        return System.nanoTime() - seenAt
                > TimeUnit.SECONDS.toNanos(
                        lease.at("/spec/leaseDurationSeconds").asInt(TERM_SECONDS));
    }

    private void write(@Nullable JsonNode seen, ObjectNode spec) {
        ObjectNode lease = Kind.LEASE.object(ref).set("spec", spec);
        if (seen != null) {
            lease.withObjectProperty("metadata").put("resourceVersion", version(seen));
        }
        api.write(seen == null ? Api.Verb.CREATE : Api.Verb.MERGE, Kind.LEASE, ref, lease, false);
    }

    private static String holder(JsonNode lease) {
        return Json.text(lease.path("spec"), "holderIdentity");
    }

    private static String version(JsonNode lease) {
        return Json.text(lease.path("metadata"), "resourceVersion");
    }

    private void say(String news, boolean bad) {
        if (!news.equals(lastSaid)) {
            lastSaid = news;
            (bad ? LOG.atWarn() : LOG.atInfo()).log("{}", news);
        }
    }

    /** Hands the Lease over, so that the other replica need not wait for it to expire. */
    @Override
    public void close() {
        CompletableFuture.runAsync(this::release, timer)
                .orTimeout(5, TimeUnit.SECONDS)
                .exceptionally(e -> {
                    LOG.warn("The Lease {} is left to expire: {}", ref, Failure.rootCause(e));
                    return null;
                })
                .join();
        timer.shutdownNow();
    }

    private synchronized void release() {
        closed = true;
        trustedUntil = System.nanoTime();
        JsonNode lease = api.get(Kind.LEASE, ref);
        if (lease != null && holder(lease).equals(identity)) {
            write(lease, Json.object().putNull("holderIdentity"));
        }
    }
}
