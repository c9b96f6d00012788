package dev.probesync.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.probesync.model.Check;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.Protocol;
import dev.probesync.model.Text;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.bootstrap.HttpAsyncRequester;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.nio.command.RequestExecutionCommand;
import org.apache.hc.core5.http.nio.support.BasicClientExchangeHandler;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http2.HttpVersionPolicy;
import org.apache.hc.core5.http2.impl.nio.bootstrap.H2RequesterBootstrap;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.net.URIAuthority;
import org.apache.hc.core5.reactor.Command;
import org.apache.hc.core5.reactor.EndpointParameters;
import org.apache.hc.core5.reactor.IOReactorConfig;
import org.apache.hc.core5.reactor.IOSession;
import org.apache.hc.core5.util.Timeout;

/**
 * One request as Google's prober makes it: no header but Host, no redirect, no proxy, no retry, any certificate. It
 * hangs up after the reply's head, and at the check's timeout whatever the pod is doing.
 */
public final class Prober {
    /** A NetworkPolicy drops packets, and inside a cluster a handshake takes milliseconds. */
    private static final Duration CONNECT = Duration.ofSeconds(2);

    /** For the API server, the kubelet and the distance to them. */
    private static final Duration DETOUR = Duration.ofSeconds(10);

    private final AnyCertificate tls = new AnyCertificate();
    private final Supplier<HttpAsyncRequester> http1 =
            Suppliers.memoize(() -> requester(HttpVersionPolicy.FORCE_HTTP_1));
    private final Supplier<HttpAsyncRequester> http2 =
            Suppliers.memoize(() -> requester(HttpVersionPolicy.FORCE_HTTP_2));

    private HttpAsyncRequester requester(HttpVersionPolicy version) {
        HttpAsyncRequester requester = H2RequesterBootstrap.bootstrap()
                .setVersionPolicy(version)
                .setTlsStrategy(tls)
                .setIOReactorConfig(IOReactorConfig.custom()
                        .setIoThreadCount(1)
                        .setTcpNoDelay(true)
                        .setSoTimeout(Timeout.DISABLED)
                        .build())
                .setHttp1Config(Http1Config.custom()
                        .setMaxLineLength(16_384)
                        .setMaxHeaderCount(200)
                        .build())
                .create();
        requester.start();
        return requester;
    }

    /** Dials the pod's own address, which is never looked up by name. */
    public ProbeResult ask(Pod pod, int port, Check check) {
        InetAddress address = InetAddresses.isInetAddress(pod.ip()) ? InetAddresses.forString(pod.ip()) : null;
        // Link-local is where the metadata server lives, and where no pod does.
        if (address == null
                || address.isLinkLocalAddress()
                || address.isAnyLocalAddress()
                || port < 1
                || port > 65535) {
            return new ProbeResult(pod, ProbeResult.Outcome.UNREACHABLE, "have no usable address");
        }
        InetSocketAddress target = new InetSocketAddress(address, port);
        return check.type() == Protocol.TCP ? connect(pod, target) : ask(pod, target, check, Duration.ZERO);
    }

    /** Asks at the near end of a tunnel to the pod, whose own delay must not count against the pod. */
    public ProbeResult ask(Pod pod, InetSocketAddress tunnel, Check check) {
        return ask(pod, tunnel, check, DETOUR);
    }

    private ProbeResult ask(Pod pod, InetSocketAddress target, Check check, Duration extra) {
        if (!check.type().http() || !check.wellFormed()) {
            return new ProbeResult(
                    pod, ProbeResult.Outcome.UNREACHABLE, "cannot be asked a check of type " + check.type());
        }
        HttpAsyncRequester requester = (check.type() == Protocol.HTTP2 ? http2 : http1).get();
        HttpHost host = new HttpHost(
                check.type().tls() ? "https" : "http",
                target.getAddress(),
                target.getAddress().getHostAddress(),
                target.getPort());
        if (check.type().tls()) {
            tls.warmUp();
        }
        // A bare session: the pool's would time out with the connect timeout, and close only as fast as the pod likes.
        IOSession session;
        try {
            session = requireNonNull(Uninterruptibles.getUninterruptibly(
                    requester.requestSession(host, Timeout.of(CONNECT), new EndpointParameters(host, null), null)));
        } catch (ExecutionException | CancellationException e) {
            return notConnected(pod, e);
        }
        try {
            return exchange(session, request(host, pod, check), pod, check, extra);
        } finally {
            session.close(CloseMode.IMMEDIATE);
        }
    }

    private static ProbeResult exchange(IOSession session, HttpRequest request, Pod pod, Check check, Duration extra) {
        Head head = new Head();
        session.enqueue(
                new RequestExecutionCommand(
                        new BasicClientExchangeHandler<>(new BasicRequestProducer(request, null), head, head.outcome),
                        HttpCoreContext.create()),
                Command.Priority.NORMAL);
        int timeout = check.timings().timeout();
        try {
            return judge(
                    pod,
                    requireNonNull(Uninterruptibles.getUninterruptibly(head.response, extra.plusSeconds(timeout))));
        } catch (TimeoutException e) {
            return new ProbeResult(pod, ProbeResult.Outcome.SILENT, "give no answer within " + timeout + " s");
        } catch (ExecutionException e) {
            return new ProbeResult(
                    pod, ProbeResult.Outcome.BROKEN, "close the connection or do not speak " + check.type());
        }
    }

    private static HttpRequest request(HttpHost host, Pod pod, Check check) {
        String name = requireNonNullElse(check.host(), pod.endpoint());
        int colon = check.host() == null ? -1 : name.indexOf(':');
        URIAuthority authority = colon < 0
                ? new URIAuthority(name)
                : new URIAuthority(
                        name.substring(0, colon), Math.min(65535, Integer.parseInt(name.substring(colon + 1))));
        HttpRequest request = new BasicHttpRequest("GET", host.getSchemeName(), authority, check.path());
        // Applications often treat the prober specially, and know it by this.
        request.setHeader("User-Agent", "GoogleHC/1.0");
        if (check.type() != Protocol.HTTP2) {
            request.setHeader("Connection", "close");
        }
        return request;
    }

    private static ProbeResult judge(Pod pod, HttpResponse response) {
        int status = response.getCode();
        String detail = "answer " + status;
        if (status / 100 == 3 && response.containsHeader("Location")) {
            // A query, a fragment, a session parameter or a user name may be a credential.
            String place = response.getFirstHeader("Location")
                    .getValue()
                    .replaceFirst("(?s)[?#;].*", "")
                    .replaceFirst("//[^/]*@", "//");
            detail += ", a redirect to " + Text.shorten(Text.plain(place), 100);
        }
        return new ProbeResult(
                pod, status == 200 ? ProbeResult.Outcome.PASS : ProbeResult.Outcome.STATUS, status, detail);
    }

    private static ProbeResult connect(Pod pod, InetSocketAddress target) {
        try (Socket socket = new Socket(java.net.Proxy.NO_PROXY)) {
            socket.connect(target, (int) CONNECT.toMillis());
            return new ProbeResult(pod, ProbeResult.Outcome.PASS, "accept the connection");
        } catch (IOException e) {
            return notConnected(pod, e);
        }
    }

    /** A refusal comes from the pod. Silence may be a NetworkPolicy that lets Google through and not us. */
    private static ProbeResult notConnected(Pod pod, Exception e) {
        Throwable cause = e instanceof ExecutionException ? e.getCause() : e;
        return cause instanceof ConnectException
                        && String.valueOf(cause.getMessage()).contains("refused")
                ? new ProbeResult(pod, ProbeResult.Outcome.REFUSED, "refuse the connection")
                : new ProbeResult(pod, ProbeResult.Outcome.UNREACHABLE, "cannot be reached");
    }
}
