package dev.probesync.report;

import dev.probesync.model.Text;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Present;
import org.snakeyaml.engine.v2.api.lowlevel.Serialize;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Writes a tree as JSON or YAML. */
public final class Encoding {
    /** What no YAML reader, of version 1.1 as kubectl's is or of 1.2, could take for anything but a string. */
    private static final Pattern PLAIN =
            Pattern.compile("(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z/][-\\w./]*");

    private static final Pattern FORMATTING = Pattern.compile("\\p{Cf}");

    private Encoding() {}

    public static String json(JsonNode value) {
        DefaultIndenter indent = new DefaultIndenter("  ", "\n");
        Separators separators = Separators.createDefaultInstance()
                .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                .withArrayEmptySeparator("")
                .withObjectEmptySeparator("");
        return JsonMapper.shared()
                        .writer()
                        .with(new DefaultPrettyPrinter(separators)
                                .withArrayIndenter(indent)
                                .withObjectIndenter(indent))
                        // Escaping all but ASCII keeps C1 controls and bidirectional marks away from a terminal.
                        .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                        .writeValueAsString(value)
                + "\n";
    }

    public static String yaml(JsonNode value) {
        DumpSettings settings = DumpSettings.builder().setSplitLines(false).build();
        String yaml = new Present(settings)
                .emitToString(new Serialize(settings).serializeOne(node(value)).iterator());
        // The library leaves bidirectional marks raw. Text that has one is in double quotes, where escapes work.
        return FORMATTING
                .matcher(yaml)
                .replaceAll(mark -> "\\\\U%08x".formatted(mark.group().codePointAt(0)));
    }

    private static Node node(JsonNode value) {
        return switch (value.getNodeType()) {
            case OBJECT ->
                new MappingNode(
                        Tag.MAP,
                        value.propertyStream()
                                .map(field -> new NodeTuple(string(field.getKey()), node(field.getValue())))
                                .toList(),
                        FlowStyle.BLOCK);
            case ARRAY ->
                new SequenceNode(
                        Tag.SEQ, value.valueStream().map(Encoding::node).toList(), FlowStyle.BLOCK);
            case STRING -> string(value.asString());
            case BOOLEAN -> new ScalarNode(Tag.BOOL, value.asString(), ScalarStyle.PLAIN);
            case NUMBER ->
                new ScalarNode(
                        value.asString().contains(".") ? Tag.FLOAT : Tag.INT, value.asString(), ScalarStyle.PLAIN);
            default -> new ScalarNode(Tag.NULL, "null", ScalarStyle.PLAIN);
        };
    }

    private static Node string(String text) {
        ScalarStyle quoted = text.equals(Text.escaped(text)) ? ScalarStyle.SINGLE_QUOTED : ScalarStyle.DOUBLE_QUOTED;
        return new ScalarNode(Tag.STR, text, PLAIN.matcher(text).matches() ? ScalarStyle.PLAIN : quoted);
    }
}
