package dev.probesync.compute;

import dev.probesync.model.BackendService;
import dev.probesync.model.Failure;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a partial list leaves unknown. A regional load balancer is in its cluster's region, so no other region matters.
 *
 * @param scopes the unreachable ones that could hold this cluster's resources, such as {@code regions/us-central1}
 */
record Outage(List<String> scopes) {
    private static final Pattern REGION = Pattern.compile("(?:^|/)(?:regions|zones)/([a-z]+-[a-z]+[0-9]+)");

    /**
     * The cluster's NEGs and instance groups show its region. If none was listed, it could be any.
     *
     * @param shortClusterId the part of the id that the names of both have
     * @throws Failure if more than regions is missing
     */
    static Outage of(Collection<String> unreachable, Collection<BackendService> listed, String shortClusterId) {
        if (unreachable.isEmpty()) {
            return new Outage(List.of());
        }
        if (unreachable.stream().anyMatch(scope -> region(scope) == null)) {
            throw failure(unreachable);
        }
        Set<String> ours = listed.stream()
                .flatMap(service -> service.groups().stream())
                .filter(group ->
                        group.contains("/k8s1-" + shortClusterId + "-") || group.contains("/k8s-ig--" + shortClusterId))
                .flatMap(group -> Stream.ofNullable(region(group)))
                .collect(Collectors.toSet());
        return new Outage(unreachable.stream()
                .filter(scope -> ours.isEmpty() || ours.contains(region(scope)))
                .toList());
    }

    boolean hidesRegionalResources() {
        return !scopes.isEmpty();
    }

    static Failure failure(Collection<String> unreachable) {
        return new Failure(
                Failure.Kind.TRANSIENT,
                "Compute's list is partial: it could not reach " + String.join(", ", new TreeSet<>(unreachable))
                        + ". Nothing is written to a backend that could be there until it can.");
    }

    private static @Nullable String region(String link) {
        Matcher region = REGION.matcher(link);
        return region.find() ? region.group(1) : null;
    }
}
