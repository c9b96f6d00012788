package dev.probesync.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The annotations that GKE and probesync read, and the names of generated objects. */
public final class Names {
    public static final String BACKEND_CONFIG = "cloud.google.com/backend-config";
    public static final String BETA_BACKEND_CONFIG = "beta.cloud.google.com/backend-config";
    public static final String NEG = "cloud.google.com/neg";
    public static final String APP_PROTOCOLS = "cloud.google.com/app-protocols";
    public static final String INGRESS_CLASS = "kubernetes.io/ingress.class";
    public static final String ALLOW_HTTP = "kubernetes.io/ingress.allow-http";
    public static final String FRONTEND_CONFIG = "networking.gke.io/v1beta1.FrontendConfig";
    public static final String TRANSPARENT_CHECKER = "networking.gke.io/transparent-health-checker";

    public static final String MANAGER = "probesync";
    public static final String PREFIX = "probesync.dev/";
    public static final String ADOPT = PREFIX + "adopt";
    public static final String TOUCHED = PREFIX + "touched";
    public static final String STAMP = PREFIX + "stamp";
    public static final String SERVING_PATH = PREFIX + "serving-path";

    public static final String MANAGED_BY = "app.kubernetes.io/managed-by";

    public static final Ref DEFAULT_BACKEND = new Ref("kube-system", "default-http-backend");

    private static final Pattern CONFIG = Pattern.compile("probesync-(.+)-([1-9][0-9]{0,4})");

    private Names() {}

    public static String config(String service, int port) {
        return "probesync-" + service + "-" + port;
    }

    public static String policy(String service) {
        return "probesync-" + service;
    }

    /** The Service port that a generated BackendConfig of this name is for. */
    public static @Nullable PortOf generatedFor(Ref config) {
        Matcher name = CONFIG.matcher(config.name());
        return name.matches() ? new PortOf(config.sibling(name.group(1)), PortRef.of(name.group(2))) : null;
    }
}
