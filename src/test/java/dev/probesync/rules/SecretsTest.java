package dev.probesync.rules;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.probesync.cli.Cli;
import dev.probesync.daemon.EventRecorder;
import dev.probesync.kube.ClusterCache;
import dev.probesync.kube.KubeWriter;
import dev.probesync.kube.Scope;
import dev.probesync.model.Failure;
import dev.probesync.model.Results;
import dev.probesync.model.Selector;
import dev.probesync.model.Text;
import dev.probesync.plan.observe.Settings;
import dev.probesync.report.Data;
import dev.probesync.report.Encoding;
import dev.probesync.report.Explanation;
import dev.probesync.report.Sarif;
import dev.probesync.report.Style;
import dev.probesync.report.Table;
import dev.probesync.sim.Jar;
import dev.probesync.sim.Site;
import dev.probesync.sim.kube.Kind;
import dev.probesync.sim.pod.App;
import dev.probesync.sim.pod.Reply;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** A credential in a probe's path goes to the load balancer and the record, and is shown nowhere. */
class SecretsTest extends World {
    private static final String SECRET = "s3cret";
    private static final String PATH = "/ready?token=" + SECRET + "&full=1";
    private static final String MASKED = "/ready?token=***&full=1";

    private Site withToken() {
        return web().container(c -> c.declares())
                .probe(PATH, 8080)
                .answers(App.of("8080/=>302").on(8080, PATH, Reply.OK));
    }

    private List<String> reports() {
        Results results = new Results(agent.report(), List.of(), List.of(), false);
        Style wide = new Style(false, 1000);
        return List.of(
                Table.of(results, wide),
                Explanation.of(List.of(), results, wide),
                Encoding.json(Data.of(results)),
                Encoding.yaml(Data.of(results)),
                Encoding.json(Sarif.of(results, "dev")));
    }

    private ObjectNode statusWithoutRecords() {
        Kind sync = Kind.of("probesync.dev/v1alpha1", "HealthCheckSync");
        return gke.store()
                .get(sync, "shop", "web")
                .get("status")
                .deepCopy()
                .asObject()
                .without("checks");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /a?token=x.y-z                        | /a?token=***
            /a?v=1&API_KEY=x==&w=2                | /a?v=1&API_KEY=***&w=2
            /a?X-Amz-Signature=x&sig=y&pwd=z      | /a?X-Amz-Signature=***&sig=***&pwd=***
            /a;jsessionid=x                       | /a;jsessionid=***
            /a?next=/b?access_token=x             | /a?next=/b?access_token=***
            It is /a?password=x;y,z. So, fix it.  | It is /a?password=***. So, fix it.
            Set {requestPath: '/a?auth=x'}.       | Set {requestPath: '/a?auth=***'}.
            /a?api_key[]=x&user%5Bkey%5D=y&b=%20  | /a?api_key[]=***&user%5Bkey%5D=***&b=%20
            /a?%74oken=x&to=%2Fb%3Ftoken%3Dy.     | /a?%74oken=***&to=***.
            /a#token=x and http://me:pw@host/     | /a#token=*** and http://me:***@host/
            /a?keyspace=k&author=me&token=&full=1 | /a?keyspace=k&author=me&token=&full=1
            """)
    void onlyTheValuesOfCredentialsAreMasked(String text, String shown) {
        assertThat(Text.plain(text)).isEqualTo(shown);
        assertThat(Text.plain(shown)).isEqualTo(shown);
    }

    @Test
    void theCheckGetsItAndNoReportLogOrStatusDoes() {
        Site site = withToken().deploy();
        assertThat(reports()).allSatisfy(text -> assertThat(text).doesNotContain(SECRET));
        assertThat(reports().subList(0, 4)).allSatisfy(text -> assertThat(text).contains(MASKED));
        Logger logger = (Logger) LoggerFactory.getLogger(EventRecorder.class);
        Level level = logger.getLevel();
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        logger.addAppender(log);
        logger.setLevel(Level.INFO);
        try {
            heal(site);
        } finally {
            logger.detachAppender(log);
            logger.setLevel(level);
        }

        assertThat(site.checkPath()).isEqualTo(PATH);
        assertThat(log.list.toString()).contains(MASKED).doesNotContain(SECRET);
        assertThat(statusWithoutRecords().toString()).contains(MASKED).doesNotContain(SECRET);
    }

    @Test
    void anUndoRestoresItWhole() {
        Site site = web().probe(PATH, 8080)
                .answers(App.of("8080/new").on(8080, PATH, Reply.OK))
                .deploy();
        site.probe("/new", 8080).rollOut().awaitRollout();
        heal(aged(site));
        minutes(3);
        assertThat(site.checkPath()).isEqualTo("/new");

        agent.once(site, Settings.Task.UNDO, false);

        assertThat(site.checkPath()).isEqualTo(PATH);
    }

    @Test
    void aLivenessPathIsSuggestedWithoutIt() {
        web().container(c -> c.with("livenessProbe: {httpGet: {path: '" + PATH + "', port: 8080}}"))
                .answers("8080/=>302")
                .deploy();

        assertThat(reports())
                .allSatisfy(text -> assertThat(text).contains(MASKED).doesNotContain(SECRET));
    }

    @Test
    void aRefusalThatQuotesThePathIsShownWithoutIt() {
        Site site = withToken().deploy();
        agent.hooks.fault = call -> call.equals("healthChecks.patch")
                ? new Failure(Failure.Kind.REFUSED, "Invalid value for field 'requestPath': '" + PATH + "'.")
                : null;
        expectNoWrite(site, "Blocked WriteRefused");

        assertThat(Stream.concat(
                        reports().stream(), Stream.of(statusWithoutRecords().toString())))
                .allSatisfy(text ->
                        assertThat(text).contains("Invalid value", MASKED).doesNotContain(SECRET));
    }

    @Test
    void anEventIsRaisedWithoutIt() {
        Site site = withToken().deploy();
        ClusterCache mirror =
                new ClusterCache(new MemoryApi(gke, new Hooks()), new Scope(Set.of(), Selector.ALL, Set.of()));

        new KubeWriter(mirror)
                .event(
                        agent.report(site).backend().service(),
                        true,
                        "Test",
                        "It is " + PATH,
                        gke.timeline().instant());

        assertThat(gke.store().list(Kind.EVENT, "shop").toString())
                .contains(MASKED)
                .doesNotContain(SECRET);
    }

    @Test
    void emitPrintsItWhole() {
        Jar.Result result = new Cli().stdin(Cli.GRAFANA.replace("/login", PATH)).run("emit", "-f", "-");

        assertThat(result.stdout()).contains("requestPath: '" + PATH + "'");
    }
}
