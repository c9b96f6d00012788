package dev.probesync.model;

import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the load balancer asks of an endpoint.
 *
 * @param port null for the serving port; otherwise a container port behind a NEG, a nodePort behind instance groups
 * @param path for gRPC the service name; empty for TCP
 */
public record Check(
        Protocol type,
        @Nullable Integer port,
        String path,
        @Nullable String host,
        Timings timings) {
    private static final Pattern PATH = Pattern.compile("/(?![/@\\\\])[!\"$-~]{0,1023}");
    private static final Pattern OUTSIDE_RFC_3986 = Pattern.compile("[^-\\w.~!$&'()*+,;=:@/?%]|%(?!\\p{XDigit}{2})");
    private static final Pattern GRPC_SERVICE = Pattern.compile("[!-~]{0,1024}");
    private static final Pattern HOST = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9._-]{0,252}(:[0-9]{1,5})?");

    /** Whether this can go into a request as it is: nothing in it can end a line or name another address. */
    public boolean wellFormed() {
        return (type.http() ? PATH : GRPC_SERVICE).matcher(path).matches()
                && (host == null || HOST.matcher(host).matches())
                && (port == null || (port >= 1 && port <= 65535));
    }

    /** Whether Compute is documented to take it as a new check. One that it already has can still be asked and restored. */
    public boolean acceptable() {
        return wellFormed() && !(type.http() && OUTSIDE_RFC_3986.matcher(path).find());
    }

    public Check withPath(String other) {
        return new Check(type, port, other, host, timings);
    }

    public Check withHost(@Nullable String other) {
        return new Check(type, port, path, other, timings);
    }

    public Check withTimings(Timings other) {
        return new Check(type, port, path, host, other);
    }

    public Check on(Protocol otherType, @Nullable Integer otherPort) {
        return new Check(otherType, otherPort, path, host, timings);
    }

    public boolean samePort(Check other) {
        return type == other.type && Objects.equals(port, other.port);
    }

    public boolean sameHost(Check other) {
        return host == null ? other.host == null : host.equalsIgnoreCase(other.host);
    }

    public boolean sameTarget(Check other) {
        return samePort(other) && path.equals(other.path);
    }

    /** "old → new", with the timings where they differ. */
    public String changeTo(Check other) {
        return timings.equals(other.timings)
                ? this + " → " + other
                : "%s (%s) → %s (%s)".formatted(this, timings, other, other.timings);
    }

    @Override
    public String toString() {
        String target = (port == null ? "" : ":" + port) + (type.http() || path.isEmpty() ? "" : " ") + path;
        return ((type == Protocol.HTTP ? "" : type + " ") + target + (host == null ? "" : " (Host " + host + ")"))
                .strip();
    }
}
