package dev.probesync.verify;

import com.google.common.base.Suppliers;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.nio.ssl.TlsStrategy;
import org.apache.hc.core5.http2.ssl.H2ClientTlsStrategy;
import org.apache.hc.core5.net.NamedEndpoint;
import org.apache.hc.core5.reactor.ssl.TransportSecurityLayer;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** TLS as Google's prober does it, with no look at the certificate. It is used for pods alone, and sends no secret. */
final class AnyCertificate implements TlsStrategy {
    private final Supplier<TlsStrategy> tls = Suppliers.memoize(AnyCertificate::strategy);

    /** A JVM's first handshake can take longer than a check's timeout, and the pod would be blamed. */
    void warmUp() {
        var _ = tls.get();
    }

    @Override
    public void upgrade(
            TransportSecurityLayer session,
            NamedEndpoint endpoint,
            Object attachment,
            Timeout timeout,
            @Nullable FutureCallback<TransportSecurityLayer> callback) {
        tls.get().upgrade(session, endpoint, attachment, timeout, callback);
    }

    @Override
    @SuppressWarnings("deprecation") // The interface still demands it.
    public boolean upgrade(
            TransportSecurityLayer session,
            HttpHost host,
            SocketAddress local,
            SocketAddress remote,
            Object attachment,
            Timeout timeout) {
        upgrade(session, host, attachment, timeout, null);
        return true;
    }

    private static TlsStrategy strategy() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {new Trusting()}, null);
            SSLEngine rehearsal = context.createSSLEngine();
            rehearsal.setUseClientMode(true);
            rehearsal.wrap(
                    ByteBuffer.allocate(0),
                    ByteBuffer.allocate(rehearsal.getSession().getPacketBufferSize()));
            return new H2ClientTlsStrategy(context);
        } catch (GeneralSecurityException | SSLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static final class Trusting extends X509ExtendedTrustManager {
        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
