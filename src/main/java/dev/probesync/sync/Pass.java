package dev.probesync.sync;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Cluster;
import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.Health;
import dev.probesync.model.Ingress;
import dev.probesync.model.Ref;
import dev.probesync.model.Results;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One read-only pass over every Service in scope. */
public final class Pass {
    /** A count costs a call for each backend and zone, which for more would take minutes of the quota. */
    private static final int MOST_COUNTED = 50;

    private Pass() {}

    public static Results report(Observer observer, boolean fromFiles, Executor executor) {
        return new Results(
                findings(observer, observer.origin().services(), executor),
                observer.lints(),
                observer.notExamined(),
                fromFiles);
    }

    public static List<Finding> findings(Observer observer, List<Ref> services, Executor executor) {
        if (services.size() <= MOST_COUNTED) {
            observer.countEndpoints();
        }
        return each(services, observer::assess, executor).stream()
                .flatMap(List::stream)
                .toList();
    }

    /** Side by side, so that a slow pod holds up no other Service. The results are in the order of the Services. */
    public static <T> List<T> each(List<Ref> services, Function<Ref, T> work, Executor executor) {
        return services.stream()
                .map(service -> CompletableFuture.supplyAsync(() -> work.apply(service), executor))
                .toList()
                .stream()
                .map(Failure::join)
                .toList();
    }

    /** The Services in scope, those that are known to be down first. */
    public static List<Ref> failingFirst(Observer observer) {
        Cluster cluster = observer.origin().store();
        Map<Boolean, List<Ref>> byHealth = observer.origin().services().stream()
                .collect(Collectors.partitioningBy(service -> cluster.referringTo(Ingress.class, service).stream()
                        .anyMatch(ingress -> ingress.health().containsValue(Health.UNHEALTHY))));
        return Stream.of(true, false)
                .flatMap(failing -> requireNonNull(byHealth.get(failing)).stream())
                .toList();
    }
}
