package dev.probesync.compute;

import static java.util.Objects.requireNonNullElse;

import com.google.api.client.http.HttpResponseException;
import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StatusCode;
import dev.probesync.model.Calls;
import dev.probesync.model.Failure;
import dev.probesync.model.Text;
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
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Every call to Compute goes through here: one rate limit, jittered retries, one breaker, and errors in plain words. */
final class Guard {
    private static final Set<String> PASSING =
            Set.of("rateLimitExceeded", "userRateLimitExceeded", "quotaExceeded", "resourceNotReady");
    private static final Pattern PERMISSION = Pattern.compile("compute\\.\\w+\\.\\w+(?=' permission)");

    private final RateLimiter limiter;
    private final CircuitBreaker breaker;
    private final Retry retry;
    private final Calls calls;
    private volatile String lastFailure = "";

    Guard(GoogleCompute.Limits limits, Calls calls) {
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
                        .build());
        retry = Retry.of(
                "compute",
                RetryConfig.custom()
                        .maxAttempts(5)
                        .intervalFunction(IntervalFunction.ofExponentialRandomBackoff(limits.backoff(), 2, 0.5))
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
                    Failure failure = e instanceof ApiException api ? explain(api, permission, project) : (Failure) e;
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

    /** A quota 403 and a permission 403 are the same exception. Only the body of its cause tells them apart. */
    private static Failure explain(ApiException e, String permission, String project) {
        HttpResponseException response = null;
        for (Throwable cause = e; cause != null; cause = cause.getCause()) {
            response = cause instanceof HttpResponseException http ? http : response;
        }
        if (e.getStatusCode().getCode() == StatusCode.Code.UNAUTHENTICATED) {
            return Tokens.rejected(e);
        }
        if (response == null) {
            return new Failure(
                    Failure.Kind.TRANSIENT,
                    "Cannot reach the Compute API (" + Failure.rootCause(e)
                            + "). Check the network, and --compute-endpoint if it is set.",
                    e);
        }
        int code = response.getStatusCode();
        JsonNode error =
                Resources.json(requireNonNullElse(response.getContent(), "")).path("error");
        String said = Text.shorten(error.path("message").asString(""), 300);
        String reason = error.at("/errors/0/reason").asString("");
        if (code == 403 && !PASSING.contains(reason)) {
            Matcher named = PERMISSION.matcher(said);
            boolean found = named.find();
            return new Failure(
                    Failure.Kind.SETUP,
                    !found && !reason.isEmpty() && !reason.equals("forbidden")
                            ? "Compute denied access to project %s: %s".formatted(project, said)
                            : "Compute denied access: grant the IAM permission %s in project %s."
                                    .formatted(found ? named.group() : permission, project),
                    e);
        }
        if (code == 404 && said.contains("'projects/" + project + "'")) {
            return new Failure(Failure.Kind.SETUP, "Compute knows no project " + project + ". Check --project.", e);
        }
        return new Failure(
                PASSING.contains(reason) ? Failure.Kind.TRANSIENT : kind(code),
                "Compute answered %d%s".formatted(code, said.isEmpty() ? "." : ": " + said),
                e);
    }

    static Failure.Kind kind(int status) {
        return status == 404 ? Failure.Kind.NOT_FOUND : status == 400 ? Failure.Kind.REFUSED : Failure.Kind.TRANSIENT;
    }
}
