package dev.probesync.daemon;

import dev.probesync.kube.KubeWriter;
import dev.probesync.model.Backend;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.Lint;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.model.State;
import dev.probesync.model.Step;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Tells people what happened, once: in the log, in Events on the Service, and in the metrics. */
public final class EventRecorder {
    private static final Logger LOG = LoggerFactory.getLogger(EventRecorder.class);

    private record Said(Metrics.Counted counted, @Nullable Instant driftedAt) {}

    private final Observer observer;
    private final Metrics metrics;
    private final @Nullable KubeWriter events;
    private final Map<Ref, Map<String, Said>> said = new ConcurrentHashMap<>();
    private Set<Lint> lints = Set.of();

    /** A dry run has no writer, and so raises no Events. */
    public EventRecorder(Observer observer, Metrics metrics, @Nullable KubeWriter events) {
        this.observer = observer;
        this.metrics = metrics;
        this.events = events;
    }

    void outcome(Outcome outcome) {
        outcome.done().forEach(this::step);
        Map<String, Said> before = said.getOrDefault(outcome.service(), Map.of());
        Map<String, Said> now = new HashMap<>();
        for (Finding finding : outcome.findings()) {
            String key = finding.port() + " "
                    + (finding.backend() == null
                            ? finding.frontends().size() + finding.reason().name()
                            : finding.backend().balancer()
                                    + Objects.toString(
                                            finding.healthCheck() == null
                                                    ? null
                                                    : finding.healthCheck().id().name(),
                                            ""));
            Said last = before.get(key);
            Instant driftedAt = last != null && last.driftedAt() != null
                    ? last.driftedAt()
                    : outcome.done().stream()
                            .flatMap(step -> step.records().stream())
                            .flatMap(record -> record.write().stream())
                            .map(CheckHistory.LastWrite::at)
                            .findFirst()
                            .orElse(null);
            if (driftedAt != null
                    && (finding.state().settled()
                            || finding.state() == State.BLOCKED
                            || finding.reason() == Reason.CONFIRMING)) {
                if (finding.state() == State.IN_SYNC || finding.reason() == Reason.CONFIRMING) {
                    metrics.repaired(Duration.between(driftedAt, observer.now()));
                }
                driftedAt = null;
            }
            Said current = new Said(Metrics.Counted.of(finding), driftedAt);
            now.put(key, current);
            if (last == null
                    || last.counted().state() != finding.state()
                    || last.counted().reason() != finding.reason()
                    || last.counted().blind() != finding.facts().blind()) {
                finding(finding, last == null && outcome.done().isEmpty());
            }
        }
        replace(outcome.service(), Map.copyOf(now));
    }

    private void replace(Ref service, Map<String, Said> now) {
        Map<String, Said> before = now.isEmpty() ? said.remove(service) : said.put(service, now);
        if (before != null) {
            before.values().forEach(s -> metrics.backends(s.counted(), -1));
        }
        now.values().forEach(s -> metrics.backends(s.counted(), 1));
    }

    void retain(Set<Ref> services) {
        said.keySet().stream()
                .filter(service -> !services.contains(service))
                .toList()
                .forEach(service -> replace(service, Map.of()));
    }

    void lints(List<Lint> found) {
        for (Lint lint : found) {
            if (lints.stream()
                    .noneMatch(old -> old.ingress().ref().equals(lint.ingress().ref())
                            && old.diagnosis().equals(lint.diagnosis()))) {
                LOG.atWarn()
                        .addKeyValue("reason", lint.diagnosis().reason())
                        .log(
                                "Ingress {}: {}",
                                lint.ingress().ref(),
                                lint.diagnosis().message());
            }
        }
        lints = Set.copyOf(found);
    }

    private void step(Step step) {
        Finding finding = step.finding();
        boolean restore = finding.reason() == Reason.RESTORED;
        if (restore) {
            metrics.restored();
        }
        String message = step.describe() + " " + finding.diagnosis().cause();
        log(restore ? Level.WARN : Level.INFO, finding, message);
        event(finding, restore, restore ? "HealthCheckRestored" : "HealthCheckUpdated", message);
    }

    private void finding(Finding finding, boolean first) {
        boolean bad = finding.state() == State.BLOCKED
                || finding.reason() == Reason.WRITE_FAILED
                || finding.reason() == Reason.ROLLOUT_STALLED;
        boolean blind = finding.facts().blind() && finding.state() == State.IN_SYNC;
        // A thousand lines that all is well, or that one list failed, would hide the ones that matter.
        Level level = bad || blind
                ? Level.WARN
                : (first && finding.state().settled())
                                || (finding.state() == State.UNKNOWN && !observer.computeListed())
                        ? Level.DEBUG
                        : Level.INFO;
        log(
                level,
                finding,
                finding.state() + " (" + finding.reason() + "): "
                        + finding.diagnosis().message());
        if (bad || blind) {
            event(
                    finding,
                    true,
                    (blind ? Reason.CANNOT_VERIFY : finding.reason()).toString(),
                    finding.diagnosis().message());
        }
    }

    private static void log(Level level, Finding finding, String message) {
        LOG.atLevel(level)
                .addKeyValue("namespace", finding.service().namespace())
                .addKeyValue("service", finding.service().name())
                .addKeyValue("state", finding.state())
                .addKeyValue("reason", finding.reason())
                .log("{} {}", finding.label(), message);
    }

    private void event(Finding finding, boolean warning, String reason, String message) {
        Backend backend = finding.backend();
        if (events != null && backend != null) {
            try {
                events.event(
                        backend.service(), warning, reason, "Port " + finding.port() + ": " + message, observer.now());
            } catch (Failure failure) {
                LOG.warn("No Event for {}: {}", finding.label(), failure.getMessage());
            }
        }
    }
}
