package dev.probesync.kube;

import dev.probesync.model.Names;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The way to an API server: the kubeconfig, or else the pod's own service account. */
public final class Connection {
    private final Config config;
    private final HttpClient http;
    private @Nullable KubernetesClient client;

    private Connection(Config config) {
        this.config = config;
        config.setUserAgent(Names.MANAGER);
        // Enough to ride out a moment's overload, and few enough to report a dead server at once.
        config.setRequestRetryBackoffLimit(3);
        // Watches use WebSockets, and the JDK's HTTP/2 client stalls on a connection that died silently.
        config.setHttp2Disable(true);
        http = new JdkHttpClientFactory().newBuilder(config).build();
    }

    public static Connection open(@Nullable Path kubeconfig, @Nullable String context) {
        Config config = Kubeconfig.load(kubeconfig, context);
        try {
            return new Connection(config);
        } catch (RuntimeException e) {
            throw Kubeconfig.unusable(e);
        }
    }

    /** Whether this process runs in the cluster that it talks to, and so shares a network with its pods. */
    public boolean inCluster() {
        return config.getCurrentContext() == null;
    }

    String server() {
        return config.getMasterUrl();
    }

    HttpClient http() {
        return http;
    }

    /** The typed client, which takes long to build and which only port-forward needs. */
    synchronized KubernetesClient client() {
        if (client == null) {
            client = new KubernetesClientBuilder()
                    .withConfig(config)
                    .withHttpClientFactory(new JdkHttpClientFactory())
                    .build();
        }
        return client;
    }
}
