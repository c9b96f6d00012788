package dev.probesync.cli;

import dev.probesync.kube.Scope;
import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import dev.probesync.model.Selector;
import dev.probesync.plan.observe.Settings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every command has: which cluster and project, which part of them, and by which rules. */
final class Options {
    enum Verify {
        AUTO,
        DIRECT,
        OFF
    }

    @Option(
            names = {"-n", "--namespace"},
            split = "(?<=[^,]),",
            splitSynopsisLabel = ",",
            paramLabel = "NS",
            converter = Values.Namespace.class,
            description = "Only this namespace; repeatable. Default: all.")
    List<String> namespaces = new ArrayList<>();

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Every namespace, which is the default.")
    boolean allNamespaces;

    @Option(
            names = {"-l", "--selector"},
            paramLabel = "LABELS",
            description = "Only Services with these labels.")
    Selector selector = Selector.ALL;

    @Option(names = "--only-failing", description = "Leave working backends alone.")
    boolean onlyFailing;

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            description =
                    "auto (default): the smallest write that sticks. backendconfig: never write to Compute. compute: never write to Kubernetes objects.")
    Settings.Mode mode = Settings.Mode.AUTO;

    @Option(
            names = "--verify",
            paramLabel = "HOW",
            description =
                    "How to ask pods. auto (default): directly inside a cluster, by port-forward outside. direct: dial pod addresses. off: ask none.")
    Verify verify = Verify.AUTO;

    @Option(names = "--allow-unverified", description = "Change a working check even if the pods cannot be asked.")
    boolean allowUnverified;

    @Option(
            names = "--prober-delay",
            paramLabel = "TIME",
            description = "How late Google's probers may take up a changed check or a new endpoint. Default: 2m.")
    Duration proberDelay = Settings.PROBER_DELAY;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The kubeconfig. Default: $KUBECONFIG, ~/.kube/config, or the pod's account.")
    @Nullable
    Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", description = "The kubeconfig's context.")
    @Nullable
    String context;

    @Option(
            names = "--project",
            paramLabel = "ID",
            converter = Values.Project.class,
            description = "The Google Cloud project. Default: that of the nodes, or $GOOGLE_CLOUD_PROJECT.")
    @Nullable
    String project;

    @Option(
            names = "--network-project",
            paramLabel = "ID",
            converter = Values.Project.class,
            description = "On Shared VPC, the host project, to read its firewall rules.")
    @Nullable
    String networkProject;

    @Option(
            names = "--cluster-id",
            paramLabel = "UID",
            description =
                    "The id in the names of this cluster's checks. Default: read from ConfigMap kube-system/ingress-uid.")
    @Nullable
    String clusterId;

    @Option(
            names = "--compute-endpoint",
            paramLabel = "URL",
            description = "Another Compute endpoint. http:// gets no credentials.")
    @Nullable
    URI computeEndpoint;

    @Option(
            names = "--compute-rate",
            paramLabel = "N",
            converter = Values.Positive.class,
            description = "At most N Compute calls a minute. Default: 500.")
    Integer computeRate = 500;

    @Option(
            names = "--journal",
            paramLabel = "DIR",
            description =
                    "Where writes are recorded if the cluster has no HealthCheckSync CRD. Default: under ~/.local/state/probesync.")
    @Nullable
    Path journal;

    Scope scope(Collection<Ref> named) {
        if (allNamespaces && !namespaces.isEmpty()) {
            throw new Failure(Failure.Kind.SETUP, "Give either --all-namespaces or --namespace, not both.");
        }
        List<Ref> services = named.stream().map(this::qualified).toList();
        return new Scope(
                Set.copyOf(
                        !namespaces.isEmpty()
                                ? namespaces
                                : services.stream().map(Ref::namespace).toList()),
                selector,
                Set.copyOf(services));
    }

    /** With -n, a Service may be named as kubectl names it: grafana, or svc/grafana. */
    private Ref qualified(Ref service) {
        boolean bare = service.namespace().isEmpty();
        if (!bare && (namespaces.isEmpty() || namespaces.contains(service.namespace()))) {
            return service;
        }
        if (!bare && !Set.of("svc", "service", "services").contains(service.namespace())) {
            throw new Failure(Failure.Kind.SETUP, service + " is outside the namespaces given with -n.");
        }
        if (Set.copyOf(namespaces).size() != 1) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    "Say which namespace %1$s is in: write NAMESPACE/%1$s, or give one namespace with -n."
                            .formatted(service.name()));
        }
        return new Ref(namespaces.getFirst(), service.name());
    }

    Settings settings(Settings.Task task, boolean force, String writer) {
        return new Settings(task, mode, onlyFailing, allowUnverified, force, writer, proberDelay, false);
    }
}
