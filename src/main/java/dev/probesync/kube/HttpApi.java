package dev.probesync.kube;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import dev.probesync.model.Calls;
import dev.probesync.model.Failure;
import dev.probesync.model.Names;
import dev.probesync.model.Ref;
import dev.probesync.model.Text;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URLEncoder;
import java.nio.channels.UnresolvedAddressException;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/** The API server over HTTP. Lists are paged, compressed and parsed as they stream, with the next page on its way. */
public final class HttpApi implements Api {
    private static final int PAGE = 1000;
    private static final Pattern DENIED =
            Pattern.compile("User \"(.*)\" cannot (\\w+) resource \"([^\"]+)\" in API group \"([^\"]*)\"");

    private final Connection connection;
    private final Calls calls;

    public HttpApi(Connection connection, Calls calls) {
        this.connection = connection;
        this.calls = calls;
    }

    private record Call(
            String verb, Kind kind, @Nullable String namespace, CompletableFuture<HttpResponse<byte[]>> response) {}

    @Override
    public @Nullable JsonNode get(Kind kind, Ref ref) {
        try {
            return tree(start(
                    "get", kind, ref.namespace(), request(kind.path(ref.namespace()) + "/" + encode(ref.name()))));
        } catch (Failure failure) {
            if (failure.kind() == Failure.Kind.NOT_FOUND) {
                return null;
            }
            throw failure;
        }
    }

    @Override
    public String list(Kind kind, @Nullable String namespace, Map<String, String> labels, Consumer<JsonNode> each) {
        // One node is enough to name the project.
        boolean firstOnly = kind == Kind.NODE;
        String path = query(kind, namespace) + "limit=" + (firstOnly ? 1 : PAGE)
                + (labels.isEmpty()
                        ? ""
                        : "&labelSelector="
                                + encode(labels.entrySet().stream()
                                        .map(e -> e.getKey() + "=" + e.getValue())
                                        .collect(Collectors.joining(","))));
        String version = "";
        Set<String> tokens = new HashSet<>();
        Call page = start("list", kind, namespace, request(path));
        while (page != null) {
            Call current = page;
            page = null;
            try (JsonParser parser = Json.parser(body(current))) {
                parser.nextToken();
                for (String field = parser.nextName(); field != null; field = parser.nextName()) {
                    if (parser.nextToken() == JsonToken.START_ARRAY && field.equals("items")) {
                        while (parser.nextToken() != JsonToken.END_ARRAY) {
                            each.accept(Json.read(parser, Mapping.shape(kind), null));
                        }
                    } else if (field.equals("metadata")) {
                        JsonNode metadata = Json.read(parser, Json.Shape.ALL, null);
                        version = Json.text(metadata, "resourceVersion");
                        String more = Json.text(metadata, "continue");
                        if (!tokens.add(more)) {
                            throw new Failure(
                                    Failure.Kind.TRANSIENT,
                                    "Kubernetes sent the same page of %s twice, so the list would never end. Check any proxy before %s."
                                            .formatted(kind.resource(), connection.server()));
                        }
                        page = more.isEmpty() || firstOnly
                                ? null
                                : start("list", kind, namespace, request(path + "&continue=" + encode(more)));
                    } else {
                        parser.skipChildren();
                    }
                }
            } catch (JacksonException | IOException e) {
                throw garbled(e);
            }
        }
        return version;
    }

    @Override
    public JsonNode write(Verb verb, Kind kind, Ref ref, JsonNode body, boolean dryRun) {
        String path = kind.path(ref.namespace())
                + (verb == Verb.CREATE ? "" : "/" + encode(ref.name()))
                + (verb == Verb.UPDATE_STATUS ? "/status" : "");
        HttpRequest.Builder request = request(path + "?fieldManager=" + Names.MANAGER + (dryRun ? "&dryRun=All" : ""));
        String json = body.toString();
        return tree(
                switch (verb) {
                    case CREATE -> start("create", kind, ref.namespace(), request.post("application/json", json));
                    case APPLY ->
                        start("patch", kind, ref.namespace(), request.patch("application/apply-patch+yaml", json));
                    case MERGE ->
                        start("patch", kind, ref.namespace(), request.patch("application/merge-patch+json", json));
                    case UPDATE_STATUS -> start("update", kind, ref.namespace(), request.put("application/json", json));
                    case DELETE -> start("delete", kind, ref.namespace(), request.delete("application/json", json));
                });
    }

    /** The path of a list or watch, ready for one more parameter. */
    static String query(Kind kind, @Nullable String namespace) {
        return kind.path(namespace) + "?" + (kind == Kind.EVENT ? "fieldSelector=involvedObject.kind%3DIngress&" : "");
    }

    static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }

    private HttpRequest.Builder request(String path) {
        return connection
                .http()
                .newHttpRequestBuilder()
                .uri(connection.server() + path)
                .header("Accept", "application/json")
                .header("Accept-Encoding", "gzip")
                .timeout(60, TimeUnit.SECONDS);
    }

    private Call start(String verb, Kind kind, @Nullable String namespace, HttpRequest.Builder request) {
        return new Call(
                verb,
                kind,
                namespace,
                connection.http().sendAsync(request.build(), byte[].class).orTimeout(2, TimeUnit.MINUTES));
    }

    private JsonNode tree(Call call) {
        try (JsonParser parser = Json.parser(body(call))) {
            return parser.nextToken() == null ? Json.object() : Json.read(parser, Json.Shape.ALL, null);
        } catch (JacksonException | IOException e) {
            throw garbled(e);
        }
    }

    private InputStream body(Call call) throws IOException {
        HttpResponse<byte[]> response;
        try {
            response = call.response().join();
        } catch (CompletionException e) {
            calls.count("kubernetes", call.verb(), false);
            throw unreachable(e);
        }
        calls.count(
                "kubernetes", call.verb(), response.isSuccessful() || response.code() == 404 || response.code() == 409);
        InputStream raw = new ByteArrayInputStream(requireNonNullElse(response.body(), new byte[0]));
        InputStream body = "gzip".equals(response.header("Content-Encoding")) ? new GZIPInputStream(raw, 1 << 16) : raw;
        if (response.isSuccessful()) {
            return body;
        }
        throw refusal(
                response.code(),
                Json.parse(new String(body.readAllBytes(), StandardCharsets.UTF_8)),
                call.verb(),
                call.kind(),
                call.namespace());
    }

    static Failure refusal(int code, JsonNode status, String verb, Kind kind, @Nullable String namespace) {
        String said = Text.shorten(Json.text(status, "message"), 400);
        Matcher denied = DENIED.matcher(said);
        boolean rbac = denied.find();
        if (code == 401) {
            return new Failure(
                    Failure.Kind.SETUP,
                    "Kubernetes rejected the credentials. Renew the kubeconfig's token or login, and check that its auth plugin is installed.");
        }
        if (code == 403 && rbac && denied.group(1).equals("system:anonymous")) {
            return new Failure(
                    Failure.Kind.SETUP,
                    "The kubeconfig's user has no credentials. Get them with gcloud container clusters get-credentials.");
        }
        if (code == 403 && (rbac || Set.of("get", "list", "watch").contains(verb))) {
            return new Failure(
                    Failure.Kind.SETUP,
                    "Kubernetes denied access: grant %s the RBAC verb \"%s\" on %s %s."
                            .formatted(
                                    rbac ? denied.group(1) : "this account",
                                    rbac ? denied.group(2) : verb,
                                    kind.resource() + (rbac && denied.group(3).endsWith("/status") ? "/status" : ""),
                                    namespace != null
                                            ? "in namespace " + namespace
                                            : kind == Kind.NODE
                                                    ? "cluster-wide"
                                                    : "cluster-wide, or narrow the run with -n"));
        }
        boolean fieldTaken = status.path("details")
                .path("causes")
                .valueStream()
                .anyMatch(cause -> Json.text(cause, "reason").equals("FieldManagerConflict"));
        Failure.Kind what = switch (code) {
            case 404 -> Failure.Kind.NOT_FOUND;
            case 409 -> fieldTaken ? Failure.Kind.REFUSED : Failure.Kind.CONFLICT;
            case 400, 403, 422 -> Failure.Kind.REFUSED;
            default -> Failure.Kind.TRANSIENT;
        };
        return new Failure(
                what,
                "Kubernetes answered %d to %s %s%s"
                        .formatted(code, verb, kind.resource(), said.isEmpty() ? "." : ": " + said));
    }

    Failure unreachable(Throwable e) {
        return new Failure(
                Failure.Kind.TRANSIENT,
                "Cannot reach the cluster at %s (%s). Check the context, and that this machine may connect to it."
                        .formatted(connection.server(), cause(e)),
                e);
    }

    /** The JDK's client has no words for the commonest failures. */
    private static String cause(Throwable e) {
        List<Throwable> chain = Throwables.getCausalChain(e);
        if (chain.stream().anyMatch(UnresolvedAddressException.class::isInstance)) {
            return "no such host";
        }
        if (chain.stream().anyMatch(ConnectException.class::isInstance)) {
            return "no connection";
        }
        return chain.stream().anyMatch(TimeoutException.class::isInstance) ? "no answer" : Failure.rootCause(e);
    }

    private Failure garbled(Exception e) {
        return new Failure(
                Failure.Kind.TRANSIENT,
                "The reply from " + connection.server()
                        + " is not what an API server sends. Check the context and any proxy.",
                e);
    }

    Connection connection() {
        return connection;
    }
}
