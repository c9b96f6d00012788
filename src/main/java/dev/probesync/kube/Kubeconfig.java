package dev.probesync.kube;

import dev.probesync.model.Failure;
import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The client's settings: the kubeconfig as kubectl understands it, or else the pod's own service account. */
final class Kubeconfig extends Config {
    private final @Nullable Path named;

    private Kubeconfig(Config settings, @Nullable Path named) {
        super(settings, false);
        this.named = named;
    }

    static Kubeconfig load(@Nullable Path named, @Nullable String context) {
        if (named != null && !named.toFile().canRead()) {
            throw unusable("Cannot read the kubeconfig " + named + ". Check --kubeconfig.");
        }
        boolean pod = named == null && System.getenv(KUBERNETES_SERVICE_HOST_PROPERTY) != null;
        Config settings = read(named, context);
        if (settings.getCurrentContext() == null && !pod) {
            throw unusable(
                    "No cluster to talk to: there is no kubeconfig with a current context, and this is not a pod. Give --kubeconfig or --context, or read manifests with -f.");
        }
        return new Kubeconfig(settings, named);
    }

    /** The client calls this once a minute, and when its token is rejected. */
    @Override
    public Config refresh() {
        try {
            return read(
                    named,
                    getCurrentContext() == null ? null : getCurrentContext().getName());
        } catch (Failure failure) {
            LoggerFactory.getLogger(Kubeconfig.class).warn("Keeping the old credentials. {}", failure.getMessage());
            return this;
        }
    }

    private static Config read(@Nullable Path named, @Nullable String context) {
        try {
            List<File> files = (named != null
                            ? Stream.of(named.toFile())
                            : getKubeconfigFilenames().stream().map(File::new))
                    .filter(file -> file.isFile() && file.length() > 0)
                    .toList();
            Config settings = named == null && files.isEmpty() ? autoConfigure(null) : merge(files, context);
            if (context != null
                    && (settings.getCurrentContext() == null
                            || !context.equals(settings.getCurrentContext().getName()))) {
                throw unusable("The kubeconfig has no context named " + context + ". See kubectl config get-contexts.");
            }
            settings.setAutoConfigure(false);
            settings.setMasterUrl(withoutUserInfo(settings.getMasterUrl()));
            if (settings.getAutoOAuthToken() != null) {
                settings.setAutoOAuthToken(bearerToken(settings.getAutoOAuthToken()));
            }
            return settings;
        } catch (Failure failure) {
            throw failure;
        } catch (RuntimeException e) {
            throw unusable(e);
        }
    }

    private static Config merge(List<File> files, @Nullable String context) {
        var parsed = files.stream().map(KubeConfigUtils::parseConfig).toList();
        // The client would run a plugin itself, and read its warnings as part of its answer.
        Map<String, ExecConfig> plugins = new HashMap<>();
        Map<String, NamedAuthInfo> users = new HashMap<>();
        for (NamedAuthInfo user :
                parsed.stream().flatMap(file -> each(file.getUsers())).toList()) {
            AuthInfo login = user.getUser();
            if (login != null && users.putIfAbsent(user.getName(), user) == null) {
                plugins.put(user.getName(), login.getExec());
                login.setExec(null);
            }
        }
        Config settings = empty();
        KubeConfigUtils.merge(settings, context, parsed.toArray(io.fabric8.kubernetes.api.model.Config[]::new));
        configFromSysPropsOrEnvVars(settings);
        if (settings.getCurrentContext() == null) {
            return settings;
        }
        Context current = settings.getCurrentContext().getContext();
        Cluster cluster = parsed.stream()
                .flatMap(file -> each(file.getClusters()))
                .filter(named -> Objects.equals(named.getName(), current.getCluster()))
                .map(NamedCluster::getCluster)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> unusable("The kubeconfig has no cluster named " + current.getCluster()
                        + ". See kubectl config get-clusters."));
        if (cluster.getProxyUrl() != null && !cluster.getProxyUrl().isEmpty()) {
            useProxy(settings, URI.create(cluster.getProxyUrl()));
        }
        ExecConfig plugin = plugins.get(current.getUser());
        if (plugin != null) {
            new AuthPlugin(plugin, settings.getFileWithAuthInfo().toPath()).logIn(settings, cluster);
        }
        return settings;
    }

    /** The client takes a proxy's scheme for that of the servers to use it for. To kubectl it serves the cluster. */
    private static void useProxy(Config settings, URI proxy) {
        if (!"http".equals(proxy.getScheme()) || proxy.getHost() == null) {
            throw unusable(
                    "The kubeconfig's proxy-url must start with http://, because Java's HTTP client cannot use a SOCKS or HTTPS proxy.");
        }
        String url = "http://" + proxy.getRawAuthority() + (proxy.getPort() < 0 ? ":80" : "");
        settings.setHttpProxy(url);
        settings.setHttpsProxy(url);
        settings.setNoProxy(new String[0]);
        if (proxy.getUserInfo() != null) {
            // Java would otherwise withhold the password from the proxy when it asks for a tunnel.
            System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
        }
    }

    /** Messages name the server, and the API server has no use for a password. */
    private static String withoutUserInfo(String server) {
        return URI.create(server.replaceFirst("(?s)//.*@", "//")).toString();
    }

    /** The HTTP client quotes a header that it refuses, so it must never be given such a token. */
    private static String bearerToken(String written) {
        String token = written.strip();
        if (!token.matches("[ -~]*")) {
            throw unusable(
                    "The kubeconfig's token has a line break or another character that no token has. Put it on one line.");
        }
        return token;
    }

    private static <T> Stream<T> each(@Nullable List<T> list) {
        return list == null ? Stream.empty() : list.stream();
    }

    /** A library's message can quote the file, which holds credentials, so neither it nor the cause is kept. */
    static Failure unusable(RuntimeException e) {
        return unusable(
                "Cannot use the kubeconfig (" + e.getClass().getSimpleName() + "). Check it with kubectl config view.");
    }

    private static Failure unusable(String message) {
        return new Failure(Failure.Kind.SETUP, message);
    }
}
