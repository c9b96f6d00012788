package dev.probesync.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class DemoIT {
    @Test
    void tellsItsStory() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();

        Demo.play(new PrintStream(out, true, UTF_8));

        assertThat(out.toString(UTF_8))
                .startsWith("probesync, the real jar, against a simulated GKE")
                .containsSubsequence(
                        "answers 502",
                        "$ probesync report",
                        "PortNotDeclared",
                        "$ probesync repair",
                        "answers 200   health check: /login",
                        "$ probesync run",
                        "answers 200   health check: /api/health",
                        "Without probesync:",
                        "answers 502   health check: /healthz",
                        "With probesync run --surge:",
                        "answers 200   health check: /ready",
                        "Set maxSurge to 100%",
                        "Changed /healthz → /ready",
                        "maxSurge is 25% again")
                .containsPattern("Without probesync:\\R +█+[▁-▇]+·+  from 8, fewest 0\\R +0 +\\d+ min")
                .containsPattern("--surge:\\R +█{60}  from 8, fewest 8\\R +0 +\\d+ (s|min)");
    }
}
