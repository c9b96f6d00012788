package dev.probesync.verify;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.CapacityChannel;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Takes the head of a reply and never asks for its body, which may be endless or secret. */
final class Head implements AsyncResponseConsumer<HttpResponse> {

    final CompletableFuture<HttpResponse> response = new CompletableFuture<>();

    /** The exchange tells its consumer nothing until a reply has come, so an earlier failure arrives here. */
    final FutureCallback<HttpResponse> outcome = new FutureCallback<>() {
        @Override
        public void completed(HttpResponse head) {}

        @Override
        public void failed(Exception cause) {
            Head.this.failed(cause);
        }

        @Override
        public void cancelled() {
            releaseResources();
        }
    };

    @Override
    public void consumeResponse(
            HttpResponse head, @Nullable EntityDetails body, HttpContext context, FutureCallback<HttpResponse> done) {
        response.complete(head);
    }

    @Override
    public void informationResponse(HttpResponse head, HttpContext context) {}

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
