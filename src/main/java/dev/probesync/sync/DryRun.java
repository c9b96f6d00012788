package dev.probesync.sync;

import dev.probesync.kube.RecordStore;
import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.Ref;
import java.util.List;

/** Reports through status alone. It leaves the records of earlier writes as they are. */
public final class DryRun implements Reconciler {
    private final Observer observer;

    public DryRun(Observer observer) {
        this.observer = observer;
    }

    @Override
    public Outcome sync(Ref service) {
        try {
            List<Finding> findings = observer.assess(service);
            store(service, findings);
            return new Outcome(service, findings, List.of(), null);
        } catch (Failure failure) {
            return new Outcome(service, observer.unknown(service, failure), List.of(), failure);
        }
    }

    private void store(Ref service, List<Finding> findings) {
        RecordStore recordStore = observer.live().recordStore();
        RecordStore.Entry entry = recordStore.get(service);
        try {
            if (findings.isEmpty() && entry.checks().isEmpty()) {
                recordStore.recordWriter().remove(entry);
            } else if (Summaries.wanted(service)) {
                recordStore.recordWriter().save(entry, entry.checks(), Summaries.of(findings), observer.now());
            }
        } catch (Failure failure) {
            // Whoever wrote first has the newer view, and the next pass will look again.
            if (failure.kind() != Failure.Kind.CONFLICT && failure.kind() != Failure.Kind.NOT_FOUND) {
                throw failure;
            }
        }
    }
}
