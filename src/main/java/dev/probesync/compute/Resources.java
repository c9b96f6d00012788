package dev.probesync.compute;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.probesync.model.BackendService;
import dev.probesync.model.Check;
import dev.probesync.model.ComputeId;
import dev.probesync.model.Firewall;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Protocol;
import dev.probesync.model.Ref;
import dev.probesync.model.Timings;
import dev.probesync.model.Write;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Between Compute's messages and the model. */
final class Resources {
    private Resources() {}

    static HealthCheck healthCheck(com.google.cloud.compute.v1.HealthCheck message) {
        Protocol type = Protocol.of(message.getType());
        Message block = switch (type) {
            case HTTP -> message.getHttpHealthCheck();
            case HTTPS -> message.getHttpsHealthCheck();
            case HTTP2 -> message.getHttp2HealthCheck();
            case SSL -> message.getSslHealthCheck();
            case GRPC -> message.getGrpcHealthCheck();
            case TCP, OTHER -> message.getTcpHealthCheck();
        };
        String path = field(block, type.http() ? "request_path" : "grpc_service_name");
        String host = field(block, "host");
        int port = Integer.parseInt(field(block, "port"));
        boolean serving = port == 0 || field(block, "port_specification").equals("USE_SERVING_PORT");
        Check check = new Check(
                type,
                serving ? null : port,
                type.http() && path.isEmpty() ? "/" : path,
                host.isEmpty() ? null : host,
                new Timings(
                        message.getCheckIntervalSec(),
                        message.getTimeoutSec(),
                        message.getHealthyThreshold(),
                        message.getUnhealthyThreshold()));
        return new HealthCheck(
                id(message.getRegion(), message.getName()),
                Long.toUnsignedString(message.getId()),
                message.getCreationTimestamp().isEmpty()
                        ? Instant.EPOCH
                        : OffsetDateTime.parse(message.getCreationTimestamp()).toInstant(),
                check,
                !field(block, "response").isEmpty()
                        || field(block, "proxy_header").equals("PROXY_V1"),
                message.getDescription().contains("\"config\":\"BackendConfig\""),
                message.getLogConfig().getEnable());
    }

    /** The protocols' blocks share field names but no Java type. */
    private static String field(Message block, String name) {
        FieldDescriptor field = block.getDescriptorForType().findFieldByName(name);
        return field == null ? "" : block.getField(field).toString();
    }

    /** Only what changes, since a patch is merged into the live check. An empty Host clears it. */
    static com.google.cloud.compute.v1.HealthCheck patch(Write.PatchHealthCheck patch) {
        Check from = patch.from();
        Check to = patch.to();
        var message = com.google.cloud.compute.v1.HealthCheck.newBuilder()
                .setType(to.type().name());
        Message.Builder block = switch (to.type()) {
            case HTTPS -> message.getHttpsHealthCheckBuilder();
            case HTTP2 -> message.getHttp2HealthCheckBuilder();
            default -> message.getHttpHealthCheckBuilder();
        };
        BiConsumer<String, Object> set =
                (name, value) -> block.setField(block.getDescriptorForType().findFieldByName(name), value);
        if (!to.path().equals(from.path())) {
            set.accept("request_path", to.path());
        }
        if (!Objects.equals(to.host(), from.host())) {
            set.accept("host", requireNonNullElse(to.host(), ""));
        }
        if (patch.nodePort() != null) {
            set.accept("port", patch.nodePort());
        }
        if (patch.release()) {
            message.setDescription("Kubernetes L7 health check.");
        }
        Timings timings = to.timings();
        if (!timings.equals(from.timings())) {
            message.setCheckIntervalSec(timings.interval())
                    .setTimeoutSec(timings.timeout())
                    .setHealthyThreshold(timings.healthy())
                    .setUnhealthyThreshold(timings.unhealthy());
        }
        return message.build();
    }

    static BackendService backendService(com.google.cloud.compute.v1.BackendService message) {
        String[] name = json(message.getDescription())
                .path("kubernetes.io/service-name")
                .asString("")
                .split("/", -1);
        ComputeId check = null;
        if (message.getHealthChecksCount() > 0) {
            String link = message.getHealthChecks(0);
            check = id(
                    link.contains("/regions/") ? link.substring(0, link.lastIndexOf("/healthChecks/")) : "",
                    last(link));
        }
        ComputeId id = id(message.getRegion(), message.getName());
        return new BackendService(
                id,
                name.length == 2 ? new Ref(name[0], name[1]) : null,
                message.getLoadBalancingScheme().startsWith("INTERNAL"),
                message.getBackendsList().stream()
                        .map(backend -> backend.getGroup())
                        .toList(),
                id.equals(check) ? id : check,
                List.copyOf(message.getCustomResponseHeadersList()),
                message.getTimeoutSec());
    }

    static @Nullable Firewall firewall(com.google.cloud.compute.v1.Firewall message) {
        if (message.getDisabled() || message.getDirection().equals("EGRESS")) {
            return null;
        }
        List<String> ports = Stream.concat(
                        message.getAllowedList().stream().flatMap(a -> tcp(a.getIPProtocol(), a.getPortsList())),
                        message.getDeniedList().stream().flatMap(d -> tcp(d.getIPProtocol(), d.getPortsList())))
                .toList();
        return new Firewall(
                message.getName(),
                last(message.getNetwork()),
                message.hasPriority() ? message.getPriority() : 1000,
                message.getDeniedCount() == 0,
                List.copyOf(message.getSourceRangesList()),
                List.copyOf(message.getDestinationRangesList()),
                Stream.concat(message.getTargetTagsList().stream(), message.getTargetServiceAccountsList().stream())
                        .toList(),
                ports);
    }

    private static Stream<String> tcp(String protocol, List<String> ports) {
        return !Set.of("tcp", "6", "all").contains(protocol.toLowerCase(Locale.ROOT))
                ? Stream.empty()
                : ports.isEmpty() ? Stream.of("0-65535") : ports.stream();
    }

    private static ComputeId id(String regionLink, String name) {
        return new ComputeId(regionLink.isEmpty() ? null : last(regionLink), name);
    }

    private static String last(String link) {
        return link.substring(link.lastIndexOf('/') + 1);
    }

    /** Missing unless the text is JSON. */
    static JsonNode json(String text) {
        try {
            return JsonMapper.shared().readTree(text);
        } catch (JacksonException e) {
            return MissingNode.getInstance();
        }
    }
}
