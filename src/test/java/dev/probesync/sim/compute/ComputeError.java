package dev.probesync.sim.compute;

import static dev.probesync.sim.base.Json.obj;

import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** An error as Google words it. Status 0 stands for a call that is never answered. */
public final class ComputeError extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String reason;
    private final String errorInfo;

    public ComputeError(int status, String reason, String message) {
        this(status, reason, message, "");
    }

    /** {@code errorInfo} is the reason given in the error's details, if it has any. */
    ComputeError(int status, String reason, String message, String errorInfo) {
        super(message, null, false, false);
        this.errorInfo = errorInfo;
        this.status = status;
        this.reason = reason;
    }

    static ComputeError invalid(String field, Object value, String why) {
        return new ComputeError(400, "invalid", "Invalid value for field '" + field + "': '" + value + "'. " + why);
    }

    static ComputeError notFound(String path) {
        return new ComputeError(404, "notFound", "The resource '" + path + "' was not found");
    }

    public int status() {
        return status;
    }

    public String reason() {
        return reason;
    }

    public ObjectNode body() {
        String domain = reason.equals("rateLimitExceeded") ? "usageLimits" : "global";
        ObjectNode detail = obj("message", getMessage(), "domain", domain, "reason", reason);
        ObjectNode error = obj("code", status, "message", getMessage(), "errors", List.of(detail));
        if (!errorInfo.isEmpty()) {
            error.putArray("details")
                    .add(obj("@type", "type.googleapis.com/google.rpc.ErrorInfo", "reason", errorInfo));
        }
        return obj("error", error);
    }
}
