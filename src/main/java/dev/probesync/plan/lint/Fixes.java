package dev.probesync.plan.lint;

import dev.probesync.model.Backend;
import dev.probesync.model.Names;
import java.util.Map;
import java.util.stream.Collectors;

/** Edits to a manifest, in the words that several diagnoses share. */
public final class Fixes {
    private Fixes() {}

    /** How to make the load balancer speak another protocol to the serving port. */
    public static String speak(Backend backend, String protocol) {
        if (backend.gateway()) {
            return "Set appProtocol: %s on port %d of the Service."
                    .formatted(protocol, backend.port().number());
        }
        String name = backend.port().name();
        return "%s with %s: '{\"%s\":\"%s\"}'."
                .formatted(
                        name.isEmpty()
                                ? "Name the Service's port web, and annotate the Service"
                                : "Annotate the Service",
                        Names.APP_PROTOCOLS,
                        name.isEmpty() ? "web" : name,
                        protocol);
    }

    /** Such as <code>{port: 9000, requestPath: /ready}</code>. */
    public static String flow(Object value) {
        if (value instanceof Map<?, ?> fields) {
            return fields.entrySet().stream()
                    .map(e -> e.getKey() + ": " + flow(e.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        String text = value.toString();
        return text.matches("[-\\w/.]+") ? text : "'" + text.replace("'", "''") + "'";
    }
}
