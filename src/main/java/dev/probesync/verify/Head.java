package dev.probesync.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.CapacityChannel;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.reactor.IOSession;
import org.jspecify.annotations.Nullable;

/** Takes the head of a reply and never asks for its body, which may be endless or secret. */
final class Head implements AsyncResponseConsumer<HttpResponse> {
    private static final int MOST_INTERIM = 10;
    private static final Duration GLANCE = Duration.ofMillis(50);

    private final CompletableFuture<HttpResponse> response = new CompletableFuture<>();
    private int interim;

    /** HttpCore tells nobody of a request whose connection closes before it is sent, so the session is watched too. */
    HttpResponse await(IOSession session, Duration timeout) throws ExecutionException, TimeoutException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (true) {
            boolean closed = !session.isOpen();
            try {
                return requireNonNull(Uninterruptibles.getUninterruptibly(response, GLANCE));
            } catch (TimeoutException e) {
                if (closed) {
                    releaseResources();
                } else if (System.nanoTime() - deadline >= 0) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void consumeResponse(
            HttpResponse head, @Nullable EntityDetails body, HttpContext context, FutureCallback<HttpResponse> done) {
        response.complete(head);
    }

    @Override
    public void informationResponse(HttpResponse head, HttpContext context) throws IOException {
        if (++interim > MOST_INTERIM) {
            IOException endless = new IOException("endless interim replies");
failed(endless);
throw endless;
        }
    }

    @Override
    public void failed(Exception cause) {
        response.completeExceptionally(cause);
    }

    @Override
    public void updateCapacity(CapacityChannel channel) {}

    @Override
    public void consume(ByteBuffer data) throws IOException {
        throw new IOException("the body is not wanted");
    }

    @Override
    public void streamEnd(@Nullable List<? extends Header> trailers) {}

    @Override
    public void releaseResources() {
        failed(new IOException("closed before a reply"));
    }
}
