package dev.probesync.compute;

import static java.util.Objects.requireNonNullElse;

import com.google.api.client.http.HttpResponseException;
import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StatusCode;
import com.google.common.base.Throwables;
import dev.probesync.model.Failure;
import dev.probesync.model.Text;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Reads Compute's errors. A quota 403 and a permission 403 are the same exception; only the body tells them apart. */
final class Errors {
    private static final Set<String> RATE_LIMITED = Set.of("rateLimitExceeded", "userRateLimitExceeded");
    private static final Set<String> PASSING = Set.of("quotaExceeded", "resourceNotReady");
    private static final Pattern PERMISSION = Pattern.compile("compute\\.\\w+\\.\\w+(?=' permission)");

    private Errors() {}

    private record Response(int code, JsonNode error) {
        static Optional<Response> behind(Throwable e) {
            return Throwables.getCausalChain(e).stream()
                    .filter(HttpResponseException.class::isInstance)
                    .map(HttpResponseException.class::cast)
                    .findFirst()
                    .map(http -> new Response(
                            http.getStatusCode(),
                            Resources.json(requireNonNullElse(http.getContent(), ""))
                                    .path("error")));
        }

        String message() {
            return Text.shorten(error.path("message").asString(""), 600);
        }

        String reason() {
            return error.at("/errors/0/reason").asString("");
        }

        /** Such as " (USER_PROJECT_DENIED)", which is what Google's documentation is searched by. */
        String details() {
            String reasons = error.path("details")
                    .valueStream()
                    .map(detail -> detail.path("reason").asString(""))
                    .filter(reason -> !reason.isEmpty())
                    .collect(Collectors.joining(", "));
            return reasons.isEmpty() ? "" : " (" + Text.shorten(reasons, 100) + ")";
        }

        boolean rateLimited() {
            return code == 429 || RATE_LIMITED.contains(reason());
        }

        boolean passing() {
            return rateLimited() || PASSING.contains(reason());
        }
    }

    static boolean rateLimited(Throwable e) {
        return Response.behind(e).filter(Response::rateLimited).isPresent();
    }

    static Failure explain(ApiException e, String permission, String project) {
        if (e.getStatusCode().getCode() == StatusCode.Code.UNAUTHENTICATED) {
            return Tokens.rejected(e);
        }
        Response response = Response.behind(e).orElse(null);
        if (response == null) {
            return new Failure(
                    Failure.Kind.TRANSIENT,
                    "Cannot reach the Compute API (" + Failure.rootCause(e)
                            + "). Check the network, and --compute-endpoint if it is set.",
                    e);
        }
        String said = response.message();
        if (response.code() == 403 && !response.passing()) {
            return new Failure(Failure.Kind.SETUP, denial(response, permission, project), e);
        }
        if (response.code() == 404 && said.contains("'projects/" + project + "'")) {
            return new Failure(Failure.Kind.SETUP, "Compute knows no project " + project + ". Check --project.", e);
        }
        return new Failure(
                response.passing() ? Failure.Kind.TRANSIENT : kind(response.code()),
                "Compute answered %d%s".formatted(response.code(), said.isEmpty() ? "." : ": " + said),
                e);
    }

    /** A quota project, VPC Service Controls and a location policy give the same reason as IAM, and no role cures them. */
    private static String denial(Response response, String permission, String project) {
        Matcher named = PERMISSION.matcher(response.message());
        if (named.find()) {
            return "Compute denied access: grant the IAM permission %s in project %s."
                    .formatted(named.group(), project);
        }
        return response.message().isEmpty()
                ? "Compute denied access to project %s and gave no reason. The call needs the IAM permission %s."
                        .formatted(project, permission)
                : "Compute denied access to project %s%s: %s"
                        .formatted(project, response.details(), response.message());
    }

    static Failure.Kind kind(int status) {
        return status == 404 ? Failure.Kind.NOT_FOUND : status == 400 ? Failure.Kind.REFUSED : Failure.Kind.TRANSIENT;
    }
}
