package dev.probesync.kube;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;

/** Passes TCP on to a port on loopback, and can lose its connections as a NAT does: without a word to either end. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private volatile Set<Socket> lost = Set.of();

    Relay(int target) throws IOException {
        this(target, false);
    }

    /** An HTTP proxy whose every tunnel leads to the target. */
    public static Relay proxy(int target) throws IOException {
        return new Relay(target, true);
    }

    private Relay(int target, boolean proxy) throws IOException {
        var _ = threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                if (proxy) {
                    grantTunnel(client);
                }
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
                sockets.addAll(List.of(client, server));
                pass(client, server);
                pass(server, client);
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The CONNECT requests, with their headers. */
    public List<String> requests() {
        return List.copyOf(requests);
    }

    private void grantTunnel(Socket client) throws IOException {
        BufferedReader head = new BufferedReader(new InputStreamReader(client.getInputStream(), US_ASCII));
        requests.add(head.lines().takeWhile(line -> !line.isEmpty()).collect(Collectors.joining("\n")));
        client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
    }

    /** New connections still work. */
    void loseConnections() {
        lost = Set.copyOf(sockets);
    }

    private void pass(Socket from, Socket to) {
        var _ = threads.submit(() -> {
            byte[] buffer = new byte[16_384];
            int count;
            while ((count = from.getInputStream().read(buffer)) >= 0 && !lost.contains(from)) {
                to.getOutputStream().write(buffer, 0, count);
            }
            if (!lost.contains(from)) {
                to.shutdownOutput();
            }
            return null;
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdownNow();
    }
}
