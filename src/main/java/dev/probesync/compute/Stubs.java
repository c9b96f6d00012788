package dev.probesync.compute;

import com.google.api.gax.core.FixedCredentialsProvider;
import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.httpjson.HttpJsonCallContext;
import com.google.api.gax.retrying.RetrySettings;
import com.google.api.gax.rpc.ApiCallContext;
import com.google.api.gax.rpc.ClientContext;
import com.google.api.gax.rpc.UnaryCallable;
import com.google.cloud.compute.v1.stub.HealthChecksStubSettings;
import com.google.cloud.compute.v1.stub.HttpJsonBackendServicesStub;
import com.google.cloud.compute.v1.stub.HttpJsonFirewallsStub;
import com.google.cloud.compute.v1.stub.HttpJsonGlobalOperationsStub;
import com.google.cloud.compute.v1.stub.HttpJsonHealthChecksStub;
import com.google.cloud.compute.v1.stub.HttpJsonRegionBackendServicesStub;
import com.google.cloud.compute.v1.stub.HttpJsonRegionHealthChecksStub;
import com.google.cloud.compute.v1.stub.HttpJsonRegionOperationsStub;
import dev.probesync.model.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Google's generated clients. They share one transport, and each is built when it is first needed, which is slow. */
final class Stubs {
    private interface Factory<S> {
        S create(ClientContext context) throws IOException;
    }

    private final ClientContext context;
    private final @Nullable Tokens tokens;
    private final Duration timeout;
    private final Map<Class<?>, Object> built = new ConcurrentHashMap<>();

    Stubs(@Nullable URI endpoint, Duration timeout) {
        // The default executor leaves a thread behind for every call.
        Executor executor = Executors.newCachedThreadPool(task -> {
            Thread thread = new Thread(task, "compute");
            thread.setDaemon(true);
            return thread;
        });
        HealthChecksStubSettings.Builder settings = HealthChecksStubSettings.newBuilder()
                .setTransportChannelProvider(HealthChecksStubSettings.defaultHttpJsonTransportProviderBuilder()
                        .setExecutor(executor)
                        .build())
                .setStreamWatchdogProvider(null);
        boolean plain = endpoint != null && "http".equals(endpoint.getScheme());
        if (endpoint != null) {
            settings.setEndpoint("%s://%s:%d"
                    .formatted(
                            endpoint.getScheme(),
                            endpoint.getHost(),
                            endpoint.getPort() >= 0 ? endpoint.getPort() : plain ? 80 : 443));
        }
        // A token never travels over plain HTTP, and none is looked for.
        tokens = plain ? null : new Tokens();
        settings.setCredentialsProvider(
                tokens == null ? NoCredentialsProvider.create() : FixedCredentialsProvider.create(tokens.credentials));
        try {
            context = ClientContext.create(settings.build());
        } catch (IOException e) {
            throw new Failure(Failure.Kind.SETUP, "Cannot set up the Compute client: " + Failure.rootCause(e), e);
        }
        this.timeout = timeout;
    }

    HttpJsonBackendServicesStub backendServices() {
        return get(HttpJsonBackendServicesStub.class, HttpJsonBackendServicesStub::create);
    }

    HttpJsonRegionBackendServicesStub regionBackendServices() {
        return get(HttpJsonRegionBackendServicesStub.class, HttpJsonRegionBackendServicesStub::create);
    }

    HttpJsonHealthChecksStub healthChecks() {
        return get(HttpJsonHealthChecksStub.class, HttpJsonHealthChecksStub::create);
    }

    HttpJsonRegionHealthChecksStub regionHealthChecks() {
        return get(HttpJsonRegionHealthChecksStub.class, HttpJsonRegionHealthChecksStub::create);
    }

    HttpJsonFirewallsStub firewalls() {
        return get(HttpJsonFirewallsStub.class, HttpJsonFirewallsStub::create);
    }

    HttpJsonGlobalOperationsStub globalOperations() {
        return get(HttpJsonGlobalOperationsStub.class, HttpJsonGlobalOperationsStub::create);
    }

    HttpJsonRegionOperationsStub regionOperations() {
        return get(HttpJsonRegionOperationsStub.class, HttpJsonRegionOperationsStub::create);
    }

    private <S> S get(Class<S> type, Factory<S> factory) {
        return type.cast(built.computeIfAbsent(type, t -> {
            try {
                return factory.create(context);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }));
    }

    Duration timeout() {
        return timeout;
    }

    <Q, R> Supplier<R> request(UnaryCallable<Q, R> callable, Q request) {
        return request(callable, request, timeout);
    }

    <Q, R> Supplier<R> request(UnaryCallable<Q, R> callable, Q request, Duration limit) {
        // The library would retry a read for ten minutes by itself, underneath our own retries.
        ApiCallContext once = HttpJsonCallContext.createDefault()
                .withRetryableCodes(Set.of())
                .withRetrySettings(RetrySettings.newBuilder()
                        .setLogicalTimeout(limit)
                        .setMaxAttempts(1)
                        .build());
        return () -> {
            if (tokens != null) {
                tokens.renew();
            }
            return callable.call(request, once);
        };
    }
}
