package dev.probesync.kube;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Failure;
import dev.probesync.model.PortRef;
import dev.probesync.model.Source;
import dev.probesync.model.Text;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads JSON trees that know their lines and hold only the fields that matter, and reads values from them. */
final class Json {
    static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final JsonFactory FACTORY = new JsonFactory();

    private Json() {}

    /** An object that knows where it was written. */
    static final class Located extends ObjectNode {
        private static final long serialVersionUID = 1;
        private final transient Source source;

        Located(Source source) {
            super(NODES);
            this.source = source;
        }
    }

    /** The fields worth building; a shape with none keeps everything. Most of a pod is never looked at. */
    record Shape(Map<String, Shape> fields) {
        static final Shape ALL = new Shape(Map.of());

        /** From dotted paths, which pass through arrays. */
        static Shape of(Stream<String> paths) {
            Shape root = new Shape(new HashMap<>());
            paths.forEach(path -> {
                Shape shape = root;
                for (String field : path.split("\\.", -1)) {
                    shape = shape.fields.computeIfAbsent(field, f -> new Shape(new HashMap<>()));
                }
            });
            return root;
        }
    }

    static ObjectNode object() {
        return NODES.objectNode();
    }

    static JsonParser parser(InputStream in) {
        return FACTORY.createParser(ObjectReadContext.empty(), in);
    }

    static JsonParser parser(String text) {
        return FACTORY.createParser(ObjectReadContext.empty(), text);
    }

    /** Missing if the text is not one JSON value. */
    static JsonNode parse(String text) {
        try (JsonParser parser = parser(text)) {
            JsonNode value = parser.nextToken() == null ? null : read(parser, Shape.ALL, null);
            return value != null && parser.nextToken() == null ? value : MissingNode.getInstance();
        } catch (JacksonException e) {
            return MissingNode.getInstance();
        }
    }

    /** The value that starts at the parser's current token. */
    static JsonNode read(JsonParser parser, Shape shape, @Nullable String file) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                ObjectNode object = file == null
                        ? object()
                        : new Located(
                                new Source(file, parser.currentTokenLocation().getLineNr()));
                for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                    parser.nextToken();
                    Shape field =
                            shape.fields().isEmpty() ? shape : shape.fields().get(name);
                    if (field == null) {
                        parser.skipChildren();
                    } else {
                        object.set(name, read(parser, field, file));
                    }
                }
                yield object;
            }
            case START_ARRAY -> {
                ArrayNode array = NODES.arrayNode();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    array.add(read(parser, shape, file));
                }
                yield array;
            }
            case VALUE_STRING -> NODES.stringNode(parser.getString());
            case VALUE_NUMBER_INT -> NODES.numberNode(parser.getDecimalValue());
            case VALUE_NUMBER_FLOAT -> number(parser.getDoubleValue());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            default -> NODES.nullNode();
        };
    }

    /** kubectl sends {@code 80.0} and {@code 8e1} as the whole number 80. */
    static JsonNode number(double value) {
        boolean whole = value == Math.rint(value) && Math.abs(value) < 1e18;
        return whole ? NODES.numberNode(BigDecimal.valueOf((long) value)) : NODES.numberNode(value);
    }

    /** A tree from nested maps, lists and scalars. */
    static JsonNode tree(Object value) {
        return JsonMapper.shared().valueToTree(value);
    }

    static @Nullable Source source(JsonNode node) {
        return node instanceof Located located ? located.source : null;
    }

    static @Nullable String optional(JsonNode parent, String field) {
        JsonNode value = parent.get(field);
        return value == null || value.isNull() || !value.isValueNode() ? null : value.asString();
    }

    static String text(JsonNode parent, String field) {
        return requireNonNullElse(optional(parent, field), "");
    }

    /** A number, quoted or not. */
    static @Nullable Integer integer(JsonNode parent, String field) {
        String text = optional(parent, field);
        if (text == null) {
            return null;
        }
        try {
            return (int) Math.max(-1, Math.min(Integer.MAX_VALUE, Long.parseLong(text.strip())));
        } catch (NumberFormatException e) {
            throw invalid(parent, field + " must be a whole number, not \"" + Text.shorten(text, 60) + "\"");
        }
    }

    /** With Kubernetes' rule that zero means unset. */
    static int integer(JsonNode parent, String field, int fallback) {
        Integer value = integer(parent, field);
        return value == null || value == 0 ? fallback : value;
    }

    static PortRef port(JsonNode parent, String field, int fallback) {
        String text = text(parent, field).strip();
        if (source(parent) != null && !text.matches("[-A-Za-z0-9]*")) {
            throw invalid(parent, field + " must be a port's number or name, not \"" + Text.shorten(text, 60) + "\"");
        }
        return text.isEmpty() || text.equals("0") ? PortRef.of(fallback) : PortRef.of(text);
    }

    static Instant time(JsonNode parent, String field) {
        String text = text(parent, field);
        try {
            return text.isEmpty() ? Instant.EPOCH : Instant.parse(text);
        } catch (java.time.format.DateTimeParseException e) {
            return Instant.EPOCH;
        }
    }

    static Map<String, String> strings(JsonNode node) {
        return strings(node, name -> true);
    }

    static Map<String, String> strings(JsonNode node, Predicate<String> wanted) {
        Map<String, String> map = new HashMap<>();
        for (String name : node.propertyNames()) {
            if (wanted.test(name)) {
                map.put(name, text(node, name));
            }
        }
        return Map.copyOf(map);
    }

    static Stream<JsonNode> each(JsonNode parent, String field) {
        JsonNode value = parent.path(field);
        if (source(parent) != null && !value.isArray() && !value.isMissingNode() && !value.isNull()) {
            throw invalid(parent, field + " must be a list; is a dash missing?");
        }
        return value.isArray() ? value.valueStream() : Stream.empty();
    }

    static List<String> texts(JsonNode parent, String field) {
        return each(parent, field)
                .filter(JsonNode::isValueNode)
                .map(JsonNode::asString)
                .toList();
    }

    static Failure invalid(JsonNode where, String problem) {
        Source source = source(where);
        String hint = problem.contains("{{") || problem.contains("${")
                ? " Render the template first, with helm template or envsubst."
                : "";
        return new Failure(Failure.Kind.SETUP, (source == null ? "" : source + ": ") + problem + "." + hint);
    }
}
