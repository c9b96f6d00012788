package dev.probesync.kube;

import dev.probesync.model.Pod;
import dev.probesync.model.Text;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads a pod's conditions, and why it is not ready. */
final class PodStatus {
    private PodStatus() {}

    static JsonNode condition(JsonNode status, String type) {
        return Json.each(status, "conditions")
                .filter(condition -> Json.text(condition, "type").equals(type))
                .findFirst()
                .orElseGet(Json::object);
    }

    static boolean holds(JsonNode condition) {
        return Json.text(condition, "status").equals("True");
    }

    /** An init container that has not finished comes first, since the others only wait for it. */
    static Pod.@Nullable Waiting waiting(JsonNode status) {
        JsonNode scheduled = condition(status, "PodScheduled");
        if (Json.text(scheduled, "status").equals("False")) {
            return new Pod.Waiting("", Json.text(scheduled, "reason"), message(scheduled));
        }
        return Stream.concat(Json.each(status, "initContainerStatuses"), Json.each(status, "containerStatuses"))
                .filter(container -> !Json.text(container, "ready").equals("true"))
                .map(PodStatus::of)
                .min(Comparator.comparing(Pod.Waiting::usual))
                .orElse(null);
    }

    private static Pod.Waiting of(JsonNode container) {
        JsonNode state = container.path("state");
        JsonNode exit = (state.has("terminated") ? state : container.path("lastState")).path("terminated");
        String reason = Json.text(state.has("terminated") ? exit : state.path("waiting"), "reason");
        // A container's own last words, and the count of its back-off, are for kubectl logs to show.
        String message = reason.isEmpty() || exit.isMissingNode()
                ? message(state.path("waiting"))
                : "it last ended with %s, exit code %s"
                        .formatted(Json.text(exit, "reason"), Json.text(exit, "exitCode"));
        return new Pod.Waiting(Json.text(container, "name"), reason, message);
    }

    private static String message(JsonNode holder) {
        return Text.shorten(Json.text(holder, "message"), 200);
    }
}
