package dev.probesync.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.probesync.model.Calls;
import dev.probesync.model.Failure;
import dev.probesync.sim.base.Machine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class HttpApiIT {
    @Test
    @Timeout(60)
    void aListWhosePagesGoRoundInACircleFails(@TempDir Path folder) throws IOException {
        AtomicInteger pages = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody()
                    .write("{\"metadata\": {\"continue\": \"page-%d\"}, \"items\": []}"
                            .formatted(pages.getAndIncrement() % 2)
                            .getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        try {
            Path kubeconfig = Machine.write(folder.resolve("config"), """
                    apiVersion: v1
                    kind: Config
                    current-context: local
                    contexts: [{name: local, context: {cluster: local}}]
                    clusters: [{name: local, cluster: {server: "http://%s:%d"}}]
                    """.formatted(
                            Machine.LOOPBACK, server.getAddress().getPort()));
            Api api = new HttpApi(Connection.open(kubeconfig, null), Calls.UNCOUNTED);

            assertThatThrownBy(() -> api.list(Kind.POD, null, Map.of(), pod -> {}))
                    .isInstanceOf(Failure.class)
                    .hasMessageContaining("the same page of pods twice");
            assertThat(pages).hasValue(3);
        } finally {
            server.stop(0);
        }
    }
}
