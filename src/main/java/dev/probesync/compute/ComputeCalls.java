package dev.probesync.compute;

import com.google.api.gax.rpc.ApiException;
import dev.probesync.model.Calls;
import dev.probesync.model.Failure;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.core.IntervalFunction;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.RequestNotPermitted;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Every call to Compute goes through here: one rate limit, jittered retries, one breaker, and errors in plain words. */
final class ComputeCalls {
    private static final int TRIES = 5;

    /** Two quick retries ride out a burst. Two more after the refill allow for a clock that is ahead of Google's. */
    private static final int LAST_TRY_BEFORE_REFILL = 3;

    private final RateLimiter limiter;
    private final CircuitBreaker breaker;
    private final Retry retry;
    private final Calls calls;
    private volatile String lastFailure = "";

    ComputeCalls(GoogleCompute.Limits limits, Calls calls) {
        this.calls = calls;
        Predicate<Throwable> passing = e -> e instanceof Failure failure && failure.kind() == Failure.Kind.TRANSIENT;
        limiter = RateLimiter.of(
                "compute",
                RateLimiterConfig.custom()
                        .limitForPeriod(limits.callsPerMinute())
                        .limitRefreshPeriod(Duration.ofMinutes(1))
                        .timeoutDuration(Duration.ofSeconds(61))
                        .build());
        breaker = CircuitBreaker.of(
                "compute",
                CircuitBreakerConfig.custom()
                        .slidingWindowSize(30)
                        .minimumNumberOfCalls(15)
                        .failureRateThreshold(80)
                        .permittedNumberOfCallsInHalfOpenState(3)
                        .slowCallDurationThreshold(Duration.ofDays(1))
                        .waitDurationInOpenState(limits.backoff().multipliedBy(40))
                        .recordException(passing)
                        // An open breaker would end the retries that are waiting for the quota.
                        .ignoreException(Errors::rateLimited)
                        .build());
        IntervalFunction backoff = IntervalFunction.ofExponentialRandomBackoff(limits.backoff(), 2, 0.5);
        retry = Retry.of(
                "compute",
                RetryConfig.custom()
                        .maxAttempts(TRIES)
                        .intervalBiFunction((tries, outcome) -> backoff.apply(tries)
                                + (tries == LAST_TRY_BEFORE_REFILL && Errors.rateLimited(outcome.getLeft())
                                        ? untilRefill(limits.quotaPeriod())
                                        : 0))
                        .retryOnException(passing)
                        .build());
    }

    /** The permission is named in the message if Compute denies the call without saying which one it wants. */
    <T> T call(String method, String permission, String project, Supplier<T> request) {
        try {
            return retry.executeSupplier(() -> breaker.executeSupplier(() -> limiter.executeSupplier(() -> {
                try {
                    T result = request.get();
                    calls.count("compute", method, true);
                    return result;
                } catch (ApiException | Failure e) {
                    calls.count("compute", method, false);
                    Failure failure =
                            e instanceof ApiException api ? Errors.explain(api, permission, project) : (Failure) e;
                    lastFailure = failure.getMessage();
                    throw failure;
                }
            })));
        } catch (CallNotPermittedException e) {
            throw new Failure(
                    Failure.Kind.TRANSIENT,
                    "Compute keeps failing, so probesync is pausing its calls. " + lastFailure,
                    e);
        } catch (RequestNotPermitted e) {
            throw new Failure(
                    Failure.Kind.TRANSIENT,
                    "probesync has used up its share of the Compute quota for now. Raise --compute-rate if the project has room.",
                    e);
        }
    }

    private static long untilRefill(Duration period) {
        return period.toMillis() - System.currentTimeMillis() % period.toMillis();
    }
}
