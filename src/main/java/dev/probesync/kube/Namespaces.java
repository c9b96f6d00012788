package dev.probesync.kube;

import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import dev.probesync.model.Service;
import java.util.TreeSet;

/** Catches a mistyped namespace, which the API server lists as an empty one with nothing wrong in it. */
public final class Namespaces {
    private Namespaces() {}

    /** Asks only about those of the scope in which no Service was found. */
    public static void requireExisting(Api api, ObjectSource listed) {
        for (String namespace : new TreeSet<>(listed.scope().namespaces())) {
            if (listed.store().inNamespace(Service.class, namespace).isEmpty() && isMissing(api, namespace)) {
                throw new Failure(
                        Failure.Kind.SETUP, "There is no namespace " + namespace + ". See kubectl get namespaces.");
            }
        }
    }

    private static boolean isMissing(Api api, String namespace) {
        try {
            return api.get(Kind.NAMESPACE, new Ref("", namespace)) == null;
        } catch (Failure failure) {
            // An account that may not read namespaces was usually given a Role in this one, so it exists.
            if (failure.kind() == Failure.Kind.SETUP) {
                return false;
            }
            throw failure;
        }
    }
}
