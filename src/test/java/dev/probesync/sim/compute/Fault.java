package dev.probesync.sim.compute;

/** What a call can get instead of its answer. */
public enum Fault {
    QUOTA(
            403,
            "rateLimitExceeded",
            "Quota exceeded for quota metric 'Queries' and limit 'Queries per minute' of service 'compute.googleapis.com'."),
    TOO_MANY_REQUESTS(429, "rateLimitExceeded", "Rate Limit Exceeded"),
    INTERNAL(500, "backendError", "Internal error. Please try again or contact Google Support."),
    UNAVAILABLE(503, "backendError", "The service is currently unavailable."),
    NOT_READY(400, "resourceNotReady", "The resource is not ready"),
    INVALID(400, "invalid", "Invalid value for field 'resource'."),
    QUOTA_PROJECT(
            403,
            "forbidden",
            "Caller does not have required permission to use project billing-project.",
            "USER_PROJECT_DENIED"),
    SERVICE_CONTROLS(
            403,
            "forbidden",
            "Request is prohibited by organization's policy. vpcServiceControlsUniqueIdentifier: 4f2a",
            "SECURITY_POLICY_VIOLATED"),
    HANG(0, "hang", "No answer"),
    /** The call takes effect, and only its answer is lost. */
    LOST_ANSWER(503, "backendError", "The service is currently unavailable.");

    private final int status;
    private final String reason;
    private final String message;
    private final String errorInfo;

    Fault(int status, String reason, String message) {
        this(status, reason, message, "");
    }

    Fault(int status, String reason, String message, String errorInfo) {
        this.errorInfo = errorInfo;
        this.status = status;
        this.reason = reason;
        this.message = message;
    }

    ComputeError error() {
        return new ComputeError(status, reason, message, errorInfo);
    }
}
