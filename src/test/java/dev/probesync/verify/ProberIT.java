package dev.probesync.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.probesync.model.Check;
import dev.probesync.model.Meta;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.Protocol;
import dev.probesync.model.Ref;
import dev.probesync.model.Timings;
import dev.probesync.sim.base.Machine;
import dev.probesync.sim.base.Timeline;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.SocketNetwork;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The prober against pods that behave, and pods that do not. */
class ProberIT {
    private static final Prober PROBER = new Prober();
    private static final String OK = "HTTP/1.1 200 OK\r\n";

    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final AtomicInteger connections = new AtomicInteger();
    private final CountDownLatch hungUp = new CountDownLatch(1);

    /** Sends {@code first} after a delay, and then {@code again} with pauses until the caller hangs up. */
    private record Script(int delayMillis, String first, String again, int pauseMillis) {}

    private static Pod pod(String ip) {
        Meta meta = new Meta(new Ref("shop", "web"), "", "", Instant.EPOCH, null);
        return new Pod(meta, Map.of(), ip, Instant.EPOCH, new Pod.Owner("Pod", "web"), "", List.of());
    }

    private static Check check(Protocol type, int timeout) {
        return new Check(type, null, "/ready?deep=1", null, new Timings(timeout, timeout, 1, 2));
    }

    private ProbeResult ask(Check check, Script script) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            Thread pod = new Thread(() -> serve(server, check.type(), script));
            pod.setDaemon(true);
            pod.start();
            return PROBER.ask(pod(Machine.LOOPBACK), server.getLocalPort(), check);
        }
    }

    private void serve(ServerSocket server, Protocol type, Script script) {
        try (Socket socket = server.accept()) {
            connections.incrementAndGet();
            if (type == Protocol.HTTP) {
                new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .forEach(heard::add);
            }
            Machine.sleep(Duration.ofMillis(script.delayMillis()));
            socket.getOutputStream().write(script.first().getBytes(ISO_8859_1));
            while (!script.again().isEmpty()) {
                socket.getOutputStream().write(script.again().getBytes(ISO_8859_1));
                Machine.sleep(Duration.ofMillis(script.pauseMillis()));
            }
            socket.getInputStream().readAllBytes();
            hungUp.countDown();
        } catch (IOException reset) {
            hungUp.countDown();
        }
    }

    @Test
    void sendsOnlyWhatGooglesProberWould() throws IOException {
        ProbeResult answer = ask(
                check(Protocol.HTTP, 10).withHost("shop.example.com"),
                new Script(0, OK + "Content-Length: 0\r\n\r\n", "", 0));

        assertThat(answer.passed()).isTrue();
        assertThat(heard)
                .containsExactlyInAnyOrder(
                        "GET /ready?deep=1 HTTP/1.1",
                        "Host: shop.example.com",
                        "User-Agent: GoogleHC/1.0",
                        "Connection: close");
    }

    @Test
    void aSlowPodHasTheWholeOfTheChecksTimeout() throws IOException {
        ProbeResult answer = ask(check(Protocol.HTTP, 10), new Script(4000, OK + "\r\n", "", 0));

        assertThat(answer.detail()).isEqualTo("answer 200");
    }

    @Test
    void aRedirectIsNotFollowedAndItsSecretsAreNotRepeated() throws IOException {
        String location = "http://user:secret@127.0.0.1:1/log\u001bin;secret?token=secret#secret";
        ProbeResult answer = ask(
                check(Protocol.HTTP, 10),
                new Script(0, "HTTP/1.1 302 Found\r\nLocation: " + location + "\r\n\r\nsecret", "", 0));

        assertThat(answer.outcome()).isEqualTo(ProbeResult.Outcome.STATUS);
        assertThat(answer.detail())
                .startsWith("answer 302, a redirect to http://127.0.0.1:1/log")
                .doesNotContain("secret", "\u001b");
    }

    enum Hostile {
        HANGS(Protocol.HTTP, "", "", 0, ProbeResult.Outcome.SILENT),
        DRIPS_ITS_HEAD(Protocol.HTTP, OK + "X: ", "x", 50, ProbeResult.Outcome.SILENT),
        DRIPS_ITS_BODY(Protocol.HTTP, OK + "\r\n", "x", 50, ProbeResult.Outcome.PASS),
        ENDLESS_BODY(Protocol.HTTP, OK + "\r\n", "x".repeat(65_536), 0, ProbeResult.Outcome.PASS),
        ENDLESS_HEADERS(Protocol.HTTP, OK, "X: y\r\n".repeat(100), 0, ProbeResult.Outcome.BROKEN),
        ENDLESS_LINE(Protocol.HTTP, OK, "x".repeat(4096), 0, ProbeResult.Outcome.BROKEN),
        HINTS_AND_THEN_ANSWERS(
                Protocol.HTTP,
                "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\n\r\n",
                "",
                0,
                ProbeResult.Outcome.PASS),
        ENDLESS_INTERIM_REPLIES(Protocol.HTTP, "", "HTTP/1.1 103 Early Hints\r\n\r\n", 0, ProbeResult.Outcome.SILENT),
        SILENT_IN_TLS(Protocol.HTTPS, "", "", 0, ProbeResult.Outcome.SILENT),
        DRIPS_ITS_HANDSHAKE(Protocol.HTTP2, "\u0016\u0003\u0003@\u0000", "x", 50, ProbeResult.Outcome.SILENT),
        DOES_NOT_SPEAK_TLS(Protocol.HTTPS, "HTTP/1.1 400 Bad Request\r\n\r\n", "", 0, ProbeResult.Outcome.BROKEN);

        final Protocol type;
        final String first;
        final String again;
        final int pauseMillis;
        final ProbeResult.Outcome outcome;

        Hostile(Protocol type, String first, String again, int pauseMillis, ProbeResult.Outcome outcome) {
            this.type = type;
            this.first = first;
            this.again = again;
            this.pauseMillis = pauseMillis;
            this.outcome = outcome;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aHostilePodCostsOneBoundedRequest(Hostile pod) throws IOException, InterruptedException {
        long start = System.nanoTime();

        ProbeResult answer = ask(check(pod.type, 2), new Script(0, pod.first, pod.again, pod.pauseMillis));

        assertThat(answer.outcome()).as(answer.detail()).isEqualTo(pod.outcome);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(9));
        assertThat(hungUp.await(3, TimeUnit.SECONDS)).as("the prober hung up").isTrue();
        assertThat(connections).hasValue(1);
    }

    @Test
    void speaksEveryProtocolAndLeavesNoSocketOpen() {
        try (Timeline timeline = Timeline.wall(1);
                SocketNetwork network = new SocketNetwork(timeline)) {
            Pod pod = pod(network.newAddress());
            network.serve(
                    pod.ip(),
                    App.of("8080/ready?deep=1 h2:8443/ready?deep=1 9443/ready?deep=1")
                            .speaking(9443, App.Wire.TLS));
            Supplier<List<ProbeResult.Outcome>> round = () -> Stream.of(
                            PROBER.ask(pod, 8080, check(Protocol.HTTP, 10)),
                            PROBER.ask(pod, 8080, check(Protocol.TCP, 10)),
                            PROBER.ask(pod, 8443, check(Protocol.HTTPS, 10)),
                            PROBER.ask(pod, 8443, check(Protocol.HTTP2, 10)),
                            PROBER.ask(pod, 9443, check(Protocol.HTTP2, 10)),
                            PROBER.ask(pod, 8443, check(Protocol.HTTP, 10)))
                    .map(ProbeResult::outcome)
                    .toList();
            List<ProbeResult.Outcome> first = round.get();
            assertThat(first).map(Enum::name).containsExactly("PASS", "PASS", "PASS", "PASS", "BROKEN", "BROKEN");
            long before = openFiles();

            IntStream.range(0, 20).forEach(i -> assertThat(round.get()).isEqualTo(first));

            Machine.await("the sockets to close", Duration.ofSeconds(5), () -> openFiles() < before + 10);
        }
    }

    private static long openFiles() {
        return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getOpenFileDescriptorCount();
    }

    @Test
    void aRefusalIsThePodsAnswerButABlackHoleIsNot() {
        try (Timeline timeline = Timeline.wall(1);
                SocketNetwork network = new SocketNetwork(timeline)) {
            Pod blind = pod(network.newAddress());
            network.serve(blind.ip(), App.of("8080/").blind());

            assertThat(PROBER.ask(blind, 8080, check(Protocol.HTTP, 10)).outcome())
                    .isEqualTo(ProbeResult.Outcome.UNREACHABLE);
            assertThat(PROBER.ask(pod(Machine.LOOPBACK), Machine.freePort(), check(Protocol.HTTP, 10))
                            .detail())
                    .isEqualTo("refuse the connection");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a\r\nX: y", "//127.0.0.1/", "/@127.0.0.1", "/a b"})
    void aMalformedPathIsNeverSent(String path) throws IOException {
        ProbeResult answer = ask(check(Protocol.HTTP, 1).withPath(path), new Script(0, OK + "\r\n", "", 0));

        assertThat(answer.outcome()).isEqualTo(ProbeResult.Outcome.UNREACHABLE);
        assertThat(connections).hasValue(0);
    }
}
