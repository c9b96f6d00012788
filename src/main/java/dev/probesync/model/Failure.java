package dev.probesync.model;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Something could not be read or written. The message is one line that names the cause and, if known, the fix. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Kind {
        /** Credentials, permissions or settings: only a person can help. */
        SETUP,
        /** The API understood the write and will not have it. */
        REFUSED,
        /** Someone else wrote first. */
        CONFLICT,
        /** The object, or its whole kind, does not exist. */
        NOT_FOUND,
        /** This replica is no longer the leader, and must not write. */
        STANDBY,
        /** Worth another try. */
        TRANSIENT
    }

    private final Kind kind;

    public Failure(Kind kind, String message) {
        this(kind, message, null);
    }

    public Failure(Kind kind, String message, @Nullable Throwable cause) {
        super(Text.plain(message), cause);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    /** The innermost message, which is usually the one that names the cause. */
    public static String rootCause(Throwable error) {
        String message = error.getClass().getSimpleName();
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (cause.getMessage() != null && !cause.getMessage().isBlank()) {
                message = cause.getMessage();
            }
        }
        return Text.shorten(message.strip().lines().findFirst().orElse(""), 300);
    }

    /** Waits for work on another thread, and throws what it threw. */
    public static <T extends @Nullable Object> T join(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
