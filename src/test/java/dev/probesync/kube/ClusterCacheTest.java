package dev.probesync.kube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.probesync.model.Ref;
import dev.probesync.model.Selector;
import dev.probesync.model.Service;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Lists, watch events and single reads arrive in any order. */
class ClusterCacheTest {
    private static final Ref WEB = new Ref("shop", "web");

    private final ClusterCache mirror = new ClusterCache(null, new Scope(Set.of(), Selector.ALL, Set.of()));

    private static JsonNode service(int version) {
        return Json.parse("""
                {"metadata": {"namespace": "shop", "name": "web", "resourceVersion": "%d"}}
                """.formatted(version));
    }

    private String version() {
        Service service = mirror.store().get(Service.class, WEB);
        return service == null ? "gone" : service.meta().version();
    }

    private void listed(int version) {
        mirror.store()
                .replace(
                        Service.class,
                        mirror.store().list(Service.class),
                        List.of(Mapping.read(Kind.SERVICE, service(version))));
    }

    @BeforeEach
    void read() {
        mirror.keep(Kind.SERVICE, WEB, () -> service(10));
    }

    @Test
    void onlyANewerListReplacesARead() {
        listed(9);
        assertThat(version()).isEqualTo("10");
        listed(11);
        assertThat(version()).isEqualTo("11");
    }

    @Test
    void onlyANewerEventReplacesARead() {
        mirror.observe(Kind.SERVICE, service(9), false);
        assertThat(version()).isEqualTo("10");
        mirror.observe(Kind.SERVICE, service(11), false);
        assertThat(version()).isEqualTo("11");
    }

    @Test
    void theDeletionOfAnEarlierObjectOfTheNameRemovesNothing() {
        mirror.observe(Kind.SERVICE, service(9), true);
        assertThat(version()).isEqualTo("10");
        mirror.observe(Kind.SERVICE, service(11), true);
        assertThat(version()).isEqualTo("gone");
    }
}
