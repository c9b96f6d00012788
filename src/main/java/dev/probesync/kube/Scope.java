package dev.probesync.kube;

import dev.probesync.model.Cluster;
import dev.probesync.model.Ref;
import dev.probesync.model.Selector;
import dev.probesync.model.Service;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The part of the cluster that a run looks at.
 *
 * @param namespaces empty for all
 * @param services empty for all
 */
public record Scope(Set<String> namespaces, Selector selector, Set<Ref> services) {

    public boolean reads(String namespace) {
        return namespaces.isEmpty() || namespaces.contains(namespace);
    }

    /** Whether the Service is in scope, whatever its labels. */
    public boolean names(Ref ref) {
        return reads(ref.namespace()) && (services.isEmpty() || services.contains(ref));
    }

    public boolean includes(Cluster cluster, Ref ref) {
        if (!names(ref)) {
            return false;
        }
        Service service = cluster.get(Service.class, ref);
        return service == null ? selector.terms().isEmpty() : selector.matches(service.labels());
    }

    /** The namespaces to list one by one; null stands for the whole cluster. */
    List<@Nullable String> lists() {
        return namespaces.isEmpty() ? Collections.singletonList(null) : new ArrayList<>(new TreeSet<>(namespaces));
    }
}
