package dev.probesync.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A change for users to commit to their own manifests. */
public sealed interface Edit {

    /**
     * A BackendConfig's health-check block.
     *
     * @param base the user's object that it starts from, which is {@code ref} itself when that is edited in place
     */
    record Config(Ref ref, @Nullable Ref base, CheckSpec check, List<String> responseHeaders) implements Edit {}

    /** The Service's BackendConfig annotation. */
    record Naming(Ref service, Service.BackendConfigAnnotation naming) implements Edit {}

    record Policy(Ref ref, boolean exists, Ref service, CheckSpec check) implements Edit {}

    /** Something that the reader should know, such as why a backend got no edit. */
    record Note(String backend, String text) implements Edit {}
}
