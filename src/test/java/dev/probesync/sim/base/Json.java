package dev.probesync.sim.base;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Builds and reads JSON trees. A missing field reads as empty, as it does in Go. */
public final class Json {
    private static final JsonMapper JSON = JsonMapper.builder().build();

    private Json() {}

    /** Alternating keys and values. A null value is a JSON null, which in a merge patch removes the field. */
    public static ObjectNode obj(Object... pairs) {
        ObjectNode node = JsonNodeFactory.instance.objectNode();
        for (int i = 0; i < pairs.length; i += 2) {
            node.set((String) pairs[i], tree(pairs[i + 1]));
        }
        return node;
    }

    public static JsonNode tree(Object value) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        return switch (value) {
            case JsonNode node -> node;
            case Integer number -> nodes.numberNode(number);
            case Boolean flag -> nodes.booleanNode(flag);
            case Collection<?> items -> {
                ArrayNode array = nodes.arrayNode();
                items.forEach(item -> array.add(tree(item)));
                yield array;
            }
            case Map<?, ?> map -> {
                ObjectNode node = nodes.objectNode();
                map.forEach((key, item) -> node.set(key.toString(), tree(item)));
                yield node;
            }
            case null -> nodes.nullNode();
            default -> nodes.stringNode(value.toString());
        };
    }

    public static JsonNode parse(String json) {
        return JSON.readTree(json);
    }

    /** For annotations, which hold whatever their author typed. */
    public static JsonNode parseOrMissing(String json) {
        try {
            return parse(json);
        } catch (JacksonException e) {
            return MissingNode.getInstance();
        }
    }

    public static byte[] bytes(JsonNode node) {
        return JSON.writeValueAsBytes(node);
    }

    /** The objects in a YAML stream, with each {@code kind: List} unpacked. */
    public static List<ObjectNode> yaml(String yaml) {
        List<ObjectNode> objects = new ArrayList<>();
        List<JsonNode> documents =
                Yaml.MAPPER.readerFor(JsonNode.class).<JsonNode>readValues(yaml).readAll();
        for (JsonNode document : documents) {
            if (text(document, "kind").equals("List")) {
                document.path("items").forEach(item -> objects.add((ObjectNode) item));
            } else if (document instanceof ObjectNode object) {
                objects.add(object);
            }
        }
        return objects;
    }

    public static JsonNode at(JsonNode node, String... path) {
        JsonNode found = node == null ? MissingNode.getInstance() : node;
        for (String field : path) {
            found = found.path(field);
        }
        return found;
    }

    public static String text(JsonNode node, String... path) {
        JsonNode found = at(node, path);
        return found.isString() || found.isNumber() || found.isBoolean() ? found.asString() : "";
    }

    public static String textOr(String fallback, JsonNode node, String... path) {
        String found = text(node, path);
        return found.isEmpty() ? fallback : found;
    }

    public static int num(JsonNode node, String... path) {
        return numOr(0, node, path);
    }

    public static int numOr(int fallback, JsonNode node, String... path) {
        JsonNode found = at(node, path);
        return found.isNumber() ? found.asInt() : fallback;
    }

    public static boolean flag(JsonNode node, String... path) {
        return text(node, path).equals("true");
    }

    public static List<JsonNode> items(JsonNode node, String... path) {
        List<JsonNode> items = new ArrayList<>();
        at(node, path).forEach(items::add);
        return items;
    }

    public static List<String> texts(JsonNode node, String... path) {
        return items(node, path).stream().map(Json::text).toList();
    }

    public static String nameOf(JsonNode object) {
        return text(object, "metadata", "name");
    }

    public static String namespaceOf(JsonNode object) {
        return text(object, "metadata", "namespace");
    }

    public static String annotation(JsonNode object, String key) {
        return text(object, "metadata", "annotations", key);
    }

    /** RFC 7386. Changes neither argument. */
    public static ObjectNode merged(JsonNode target, JsonNode patch) {
        ObjectNode result = obj();
        if (target instanceof ObjectNode object) {
            result.setAll(object.deepCopy());
        }
        mergeInto(result, patch);
        return result;
    }

    private static void mergeInto(ObjectNode target, JsonNode patch) {
        for (Map.Entry<String, JsonNode> field : patch.properties()) {
            String key = field.getKey();
            JsonNode value = field.getValue();
            if (value.isNull()) {
                target.remove(key);
            } else if (value.isObject()) {
                mergeInto(target.get(key) instanceof ObjectNode child ? child : target.putObject(key), value);
            } else {
                target.set(key, value.deepCopy());
            }
        }
    }

    /** Keeps the YAML parser from loading in runs that read none. */
    private static final class Yaml {
        static final YAMLMapper MAPPER = YAMLMapper.builder().build();
    }
}
