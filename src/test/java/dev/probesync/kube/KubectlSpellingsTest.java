package dev.probesync.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.probesync.report.Encoding;
import dev.probesync.sim.Jar;
import dev.probesync.sim.base.Tools;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The real kubectl is the judge of what a spelling means, both in what we read and in what we write back. */
class KubectlSpellingsTest {
    private static final String HEAD = "apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: sample}\nspec:\n";
    private static final Comparator<JsonNode> SAME_VALUE =
            (a, b) -> a.equals(b) || (a.isNumber() && b.isNumber() && a.doubleValue() == b.doubleValue()) ? 0 : 1;

    @Test
    void wordsAndNumbers() {
        List<String> scalars = new ArrayList<>(words(
                "y Y yes Yes YES yEs n N no No NO on On ON oN off Off OFF true True TRUE tRUE false False FALSE ~ null"
                        + " Null NULL nULL 2024-01-02 2024-01-02T03:04:05Z 1:30 1.2.3 10.0.0.1 100m 1Gi 1e999 1f 1d"
                        + " 0x 0b 0o _1 = 9223372036854775807 18446744073709551615 99999999999999999999999"
                        + " 0xFFFFFFFFFFFFFFFFF 1e-7 1e21"));
        for (String sign : List.of("", "-", "+")) {
            for (String prefix : List.of("", "0", "00", "0x", "0X", "0o", "0O", "0b", "0B", ".")) {
                words("0 1 101 17620 8080 09 1_000 1F 80.0 80. 1.5 8e1 8E+1 25e-1")
                        .forEach(digits -> scalars.add(sign + prefix + digits));
            }
        }
        agree(scalars.stream()
                .flatMap(scalar -> Stream.of("  a: %s\n", "  a: '%s'\n", "  a: [%s]\n", "  a: !!str %s\n")
                        .map(form -> form.formatted(scalar)))
                .toList());
    }

    @Test
    void keysTagsAndMerges() {
        agree(List.of(
                "  yes: 1\n  off: 2\n  017: 3\n  1.5: 4\n  'on': 5\n",
                "  a: !!int '80'\n  b: !!bool 'yes'\n  c: !!float 1\n  d: !!null ''\n  e: !!binary aGk=\n",
                "  a: !custom 80\n  b: ! 80\n",
                "  a: 1\n  a: 2\n",
                "  a: &a {x: 1, z: 1}\n  b: {<<: *a, x: 2}\n  c: {x: 2, <<: *a}\n",
                "  a: &a {x: 1}\n  b: &b {x: 2, z: 2}\n  c: {<<: [*a, *b]}\n",
                "  a: {'<<': {x: 1}}\n",
                "  a: \"\\x41\\u00e9\\t\\_\\e\"\n",
                "  a: {b: http://c:80/d, e: [f:g]}\n"));
    }

    @Test
    void blockScalars() {
        List<String> specs = new ArrayList<>();
        for (String header :
                List.of("|", ">", "|-", ">-", "|+", ">+", "|2", "| # note", "|\t# note", "&x\t|", "|2\t")) {
            for (String body : List.of(
                    "",
                    "    \n",
                    "      \n\n    \n",
                    "  \n    text\n",
                    "    \n    text\n      \n    more\n",
                    "    key:\tvalue\t\n    \tindented\n",
                    "    \uD83D\uDE00 inner: |\n        \n    end\n")) {
                specs.add("  a: " + header + "\n" + body + "  b:\tlast\n");
                specs.add("  a:\n  - " + header + "\n" + body);
            }
        }
        agree(specs);
        agree(specs.stream().map(spec -> spec.replace("\n", "\r\n")).toList());
    }

    @Test
    void tabsAndSpacesBetweenTokens() {
        // An underscore stands for white space that is needed, and a tilde for white space that may be absent.
        String template = """
                  a:_one_two~
                  b~:_'in_side'_# note
                  c:_[~1~,~"\uD83D\uDE00_"~,~{~d:_e~}~]~
                  f:_&x_!!str_5~
                  g:_*x~
                  h:~
                  - i:_j~
                  k:_# note
                    l:_m
                """;
        Random random = new Random(1);
        List<String> blanks = List.of(" ", "\t", " \t", "\t ", "\t\t", "");
        agree(Stream.generate(() -> template.codePoints()
                        .mapToObj(c -> c == '_' || c == '~'
                                ? blanks.get(random.nextInt(blanks.size() - (c == '_' ? 1 : 0)))
                                : Character.toString(c))
                        .collect(Collectors.joining()))
                .limit(300)
                .toList());
    }

    private static void agree(List<String> specs) {
        String yaml = specs.stream().map(spec -> HEAD + spec).collect(Collectors.joining("---\n"));
        List<JsonNode> expected = kubectl(yaml);
        List<JsonNode> read = read(yaml);
        List<JsonNode> written = kubectl(read.stream().map(Encoding::yaml).collect(Collectors.joining("---\n")));

        assertThat(expected).hasSameSizeAs(specs);
        assertSoftly(softly -> {
            for (int i = 0; i < specs.size(); i++) {
                JsonNode wanted = expected.get(i).get("spec");
                for (JsonNode ours :
                        List.of(read.get(i).get("spec"), written.get(i).get("spec"))) {
                    softly.assertThat(ours.equals(SAME_VALUE, wanted))
                            .as("%s is %s to kubectl, and %s to us", specs.get(i), wanted, ours)
                            .isTrue();
                }
            }
        });
    }

    private static List<JsonNode> kubectl(String yaml) {
        try (Jar kubectl =
                new Jar().command(Tools.require("kubectl").toString()).stdin(yaml)) {
            Jar.Result result = kubectl.run("label", "--local", "-f", "-", "-o", "json", "read=true");
            assertThat(result.stderr()).isEmpty();
            return read(result.stdout());
        }
    }

    private static List<JsonNode> read(String text) {
        return ManifestFiles.read(
                        List.of("-"),
                        new ByteArrayInputStream(text.getBytes(UTF_8)),
                        (document, _) -> Stream.of(document))
                .documents();
    }

    private static List<String> words(String text) {
        return List.of(text.split(" ", -1));
    }
}
