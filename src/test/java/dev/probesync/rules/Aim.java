package dev.probesync.rules;

/** Where a check asks a pod. */
record Aim(int port, String path) {
    static final int SERVING = 8080;

    /** A management path on the serving port, or the reverse. */
    boolean mismatched() {
        return path.startsWith("/m") == (port == SERVING);
    }

    @Override
    public String toString() {
        return ":" + port + path;
    }
}
