package dev.probesync.kube;

import dev.probesync.model.NotExamined;
import dev.probesync.model.Pod;
import dev.probesync.model.Ref;
import dev.probesync.model.Workload;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Where objects come from: a cluster, or manifests. */
public interface ObjectSource {
    Store store();

    Scope scope();

    /** The object as its author would recognise it. */
    @Nullable
    JsonNode whole(Kind kind, Ref ref);

    default @Nullable Workload workload(String namespace, Pod.Owner owner) {
        Kind kind = Kind.rollingOut(owner.kind());
        JsonNode json = kind == null ? null : whole(kind, new Ref(namespace, owner.name()));
        return kind == null || json == null ? null : Pods.workload(kind, json);
    }

    /** Those that may have no pods. Empty if they cannot be listed. */
    Optional<List<Workload>> workloads(String namespace);

    /** What was passed over before it reached the store. */
    List<NotExamined> notExamined();

    default List<Ref> services() {
        return store().subjects().stream()
                .filter(ref -> scope().includes(store(), ref))
                .toList();
    }
}
