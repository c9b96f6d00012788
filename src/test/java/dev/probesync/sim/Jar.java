package dev.probesync.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.probesync.sim.base.Json;
import dev.probesync.sim.base.Machine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Runs the packaged product with an environment built from nothing, so that it can find no real credentials or
 * cluster. All runs of one instance share a home folder.
 */
public final class Jar implements AutoCloseable {
    private final Path home = Machine.temporaryFolder("home");
    private final Map<String, String> environment = new TreeMap<>();
    private final List<Running> started = new CopyOnWriteArrayList<>();
    private final List<String> metadataRequests = new CopyOnWriteArrayList<>();
    private final HttpServer metadata;
    private List<String> command = List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            // The JVM takes the home folder from the password file, not from HOME.
            "-Duser.home=" + home,
            "-jar",
            Path.of("target", "probesync.jar").toAbsolutePath().toString());
    private String input = "";

    public record Result(int exitCode, String stdout, String stderr) {
        public JsonNode json() {
            return Json.parse(stdout);
        }
    }

    public Jar() {
        try {
            metadata = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // Without Google's Metadata-Flavor header, so the library concludes that it is not on Google Cloud.
        metadata.createContext("/", exchange -> {
            metadataRequests.add(exchange.getRequestURI().toString());
            exchange.sendResponseHeaders(404, -1);
            exchange.close();
        });
        metadata.start();
        environment.put(
                "GCE_METADATA_HOST",
                Machine.LOOPBACK + ":" + metadata.getAddress().getPort());
        environment.put("HOME", home.toString());
        for (String kind : List.of("CONFIG", "CACHE", "DATA", "STATE")) {
            environment.put(
                    "XDG_" + kind + "_HOME",
                    home.resolve(kind.toLowerCase(Locale.ROOT)).toString());
        }
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("PATH", Path.of(System.getProperty("java.home"), "bin") + ":/usr/bin:/bin");
        environment.put("LANG", "C.UTF-8");
    }

    /** A null value unsets the variable. The metadata host stays ours. */
    public Jar env(String name, String value) {
        if (name.equals("GCE_METADATA_HOST")) {
            throw new IllegalArgumentException("GCE_METADATA_HOST keeps tests away from a real metadata server");
        }
        environment.compute(name, (_, old) -> value);
        return this;
    }

    /** Runs this instead of {@code java -jar}: the launcher, say, or an image's entry point. */
    public Jar command(String... words) {
        command = List.of(words);
        return this;
    }

    /** Runs the command through another program, such as {@code env}. */
    public Jar under(String... words) {
        command = Stream.concat(Stream.of(words), command.stream()).toList();
        return this;
    }

    public Jar stdin(String content) {
        input = content;
        return this;
    }

    public Path home() {
        return home;
    }

    /** Makes the stand-in on loopback answer as the metadata server that a pod on GKE has. */
    public Jar onGoogleCloud(HttpHandler tokens) {
        metadata.removeContext("/");
        metadata.createContext("/", exchange -> {
            exchange.getResponseHeaders().set("Metadata-Flavor", "Google");
            if (exchange.getRequestURI().getPath().endsWith("/token")) {
                tokens.handle(exchange);
            } else {
                exchange.sendResponseHeaders(exchange.getRequestURI().getPath().equals("/") ? 200 : 404, -1);
                exchange.close();
            }
        });
        return this;
    }

    public List<String> metadataRequests() {
        return List.copyOf(metadataRequests);
    }

    public Result run(String... arguments) {
        return start(arguments).await();
    }

    public synchronized Running start(String... arguments) {
        String prefix = ".run-" + started.size();
        Path out = home.resolve(prefix + ".out");
        Path err = home.resolve(prefix + ".err");
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(command.stream(), Stream.of(arguments)).toList())
                .redirectInput(
                        Machine.write(home.resolve(prefix + ".in"), input).toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        try {
            Running running = new Running(builder.start(), out, err);
            started.add(running);
            return running;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        started.forEach(Running::close);
        metadata.stop(0);
        if (Files.exists(home)) {
            Machine.deleteFolder(home);
        }
    }

    /** A process that was started and may not have ended. */
    public static final class Running implements AutoCloseable {
        private static final Duration LIMIT = Duration.ofMinutes(3);

        private final Process process;
        private final Path out;
        private final Path err;

        private Running(Process process, Path out, Path err) {
            this.process = process;
            this.out = out;
            this.err = err;
        }

        public long pid() {
            return process.pid();
        }

        public boolean alive() {
            return process.isAlive();
        }

        public String stdout() {
            return soFar(out);
        }

        public String stderr() {
            return soFar(err);
        }

        /** Waits for this text on either stream, and fails if the process ends without it. */
        public Running awaitOutput(String expected) {
            waitFor("'" + expected + "'", () -> !alive() || (stdout() + stderr()).contains(expected));
            if (!(stdout() + stderr()).contains(expected)) {
                throw new AssertionError("Ended without printing '" + expected + "':\n" + stderr());
            }
            return this;
        }

        public Result await() {
            waitFor("the process to end", () -> !alive());
            return new Result(process.exitValue(), stdout(), stderr());
        }

        /** SIGTERM. */
        public Result terminate() {
            process.destroy();
            return await();
        }

        /** STOP freezes the process, and CONT lets it go on. */
        public void signal(String name) {
            try {
                new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid())
                        .start()
                        .onExit()
                        .join();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** SIGKILL. */
        public Result kill() {
            close();
            return await();
        }

        @Override
        public void close() {
            process.destroyForcibly().onExit().join();
        }

        private void waitFor(String what, BooleanSupplier condition) {
            try {
                Machine.await(what, LIMIT, condition);
            } catch (AssertionError e) {
                throw new AssertionError(e.getMessage() + ":\n" + stderr(), e);
            }
        }

        /** Tolerates a character that is only half written. */
        private static String soFar(Path file) {
            try {
                return UTF_8.decode(ByteBuffer.wrap(Files.readAllBytes(file))).toString();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
