package dev.probesync.kube;

import dev.probesync.model.Failure;
import dev.probesync.model.Source;
import dev.probesync.model.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds trees from YAML events, with the line of every object, and within limits. */
final class Yaml {
    static final int MOST_DEPTH = 100;
    static final int MOST_ALIASED_NODES = 100_000;

    /** What a value costs besides its text: about what it takes to write one. */
    private static final int CHARACTERS_PER_VALUE = 4;

    /** A value, and how large and how deep it is with its own aliases expanded. */
    private record Anchored(JsonNode node, long values, long characters, int height) {}

    private final String file;
    private final int firstLine;
    private final String text;
    private final Iterator<Event> events;
    private final Map<String, Anchored> anchors = new HashMap<>();
    private final AtomicLong room;
    private final Consumer<ScalarEvent> scalars;
    private long values;
    private long characters;
    private long aliased;
    private int deepest;

    private Yaml(String file, int firstLine, String text, AtomicLong room, Consumer<ScalarEvent> scalars) {
        this.room = room;
        this.scalars = scalars;
        this.file = file;
        this.firstLine = firstLine;
        this.text = text;
        // With a smaller buffer, a long scalar is copied again at every refill.
        events = new Parse(LoadSettings.builder()
                        .setCodePointLimit(Integer.MAX_VALUE)
                        .setBufferSize(text.length() + 2)
                        .build())
                .parseString(text)
                .iterator();
    }

    /** @param room what is left of the limit on the whole input, from which each alias takes what it stands for */
    static List<JsonNode> read(String file, int firstLine, String text, AtomicLong room) {
        Blanks blanks = new Blanks(text);
        String respelled = blanks.text();
        if (respelled.equals(text)) {
            return new Yaml(file, firstLine, text, room, scalar -> {}).documents();
        }
        // The first reading finds the scalars and applies the limits. The second has the scalars as they were written.
        new Yaml(file, firstLine, respelled, room, blanks::restore).documents();
        return new Yaml(file, firstLine, blanks.text(), new AtomicLong(Long.MAX_VALUE), scalar -> {}).documents();
    }

    private List<JsonNode> documents() {
        List<JsonNode> documents = new ArrayList<>();
        try {
            while (events.hasNext()) {
                if (events.next().getEventId() == Event.ID.DocumentStart) {
                    documents.add(node(events.next(), 0));
                }
            }
        } catch (MarkedYamlEngineException e) {
            throw broken(e.getProblemMark().map(Mark::getLine).orElse(0), "not valid YAML: " + e.getProblem());
        } catch (ReaderException e) {
            throw broken(
                    (int) text.chars()
                            .limit(e.getPosition())
                            .filter(c -> c == '\n')
                            .count(),
                    "not valid YAML: it has the control character U+%04X".formatted(e.getCodePoint()));
        } catch (YamlEngineException e) {
            throw broken(0, "not valid YAML: " + Failure.rootCause(e));
        }
        return documents;
    }

    private JsonNode node(Event event, int depth) {
        if (event instanceof AliasEvent alias) {
            return alias(alias, depth);
        }
        long valuesBefore = values++;
        long charactersBefore = characters;
        int deepestBefore = deepest;
        deepest = 0;
        reach(event, depth);
        characters += CHARACTERS_PER_VALUE;
        JsonNode node = event instanceof ScalarEvent scalar
                ? scalar(scalar)
                : event.getEventId() == Event.ID.SequenceStart ? sequence(depth) : mapping(event, depth);
        ((NodeEvent) event)
                .getAnchor()
                .ifPresent(anchor -> anchors.put(
                        anchor.getValue(),
                        new Anchored(node, values - valuesBefore, characters - charactersBefore, deepest - depth)));
        deepest = Math.max(deepest, deepestBefore);
        return node;
    }

    private void reach(Event event, int depth) {
        if (depth > MOST_DEPTH) {
            throw broken(line(event), "nested more than " + MOST_DEPTH + " levels deep, which is the limit");
        }
        deepest = Math.max(deepest, depth);
    }

    /** An alias counts against every limit as the value that it stands for would. */
    private JsonNode alias(AliasEvent alias, int depth) {
        Anchored target = anchors.get(alias.getAlias().getValue());
        if (target == null) {
            throw broken(
                    line(alias),
                    "the alias *" + alias.getAlias().getValue() + " has no anchor before it in this document");
        }
        reach(alias, depth + target.height());
        values += target.values();
        characters += target.characters();
        aliased += target.values();
        if (aliased > MOST_ALIASED_NODES) {
            throw broken(
                    line(alias), "aliases expand to more than " + MOST_ALIASED_NODES + " values, which is the limit");
        }
        if (room.addAndGet(-target.characters()) < 0) {
            throw broken(
                    line(alias),
                    "aliases expand the input to more than " + (ManifestFiles.MOST_BYTES >> 20)
                            + " MiB, which is the limit");
        }
        return target.node();
    }

    private JsonNode sequence(int depth) {
        ArrayNode array = Json.NODES.arrayNode();
        for (Event item = events.next(); item.getEventId() != Event.ID.SequenceEnd; item = events.next()) {
            array.add(node(item, depth + 1));
        }
        return array;
    }

    private JsonNode mapping(Event start, int depth) {
        ObjectNode object = new Json.Located(new Source(file, firstLine + line(start)));
        for (Event key = events.next(); key.getEventId() != Event.ID.MappingEnd; key = events.next()) {
            JsonNode name = node(key, depth + 1);
            if (name.isContainer()) {
                throw broken(line(key), "a key must be plain text");
            }
            JsonNode value = node(events.next(), depth + 1);
            if (key instanceof ScalarEvent scalar
                    && scalar.isPlain()
                    && scalar.getValue().equals("<<")) {
                object.setAll(merged(value));
            } else if (object.replace(name.asString().intern(), value) != null
                    && depth == 0
                    && name.asString().equals("metadata")) {
                throw broken(line(key), "a second object starts here; put a line with --- before it");
            }
        }
        return object;
    }

    /** Among several mappings the first wins. As in kubectl, the result replaces keys written above the merge. */
    private static ObjectNode merged(JsonNode mappings) {
        ObjectNode merged = Json.object();
        (mappings.isArray() ? mappings.valueStream() : Stream.of(mappings))
                .flatMap(JsonNode::propertyStream)
                .forEach(field -> merged.putIfAbsent(field.getKey(), field.getValue()));
        return merged;
    }

    private JsonNode scalar(ScalarEvent event) {
        scalars.accept(event);
        characters += event.getValue().length();
        try {
            return Scalars.read(event);
        } catch (IllegalArgumentException e) {
            throw broken(line(event), "this !!binary value is not base64");
        }
    }

    private static int line(Event event) {
        return event.getStartMark().map(Mark::getLine).orElse(0);
    }

    /** A parser notices a template a line or two after it starts. */
    private Failure broken(int line, String problem) {
        List<String> lines = text.lines().limit(line + 1L).toList();
        for (int i = Math.max(0, lines.size() - 3); i < lines.size() && !problem.contains("limit"); i++) {
            if (lines.get(i).contains("{{") || lines.get(i).contains("{%")) {
                return new Failure(
                        Failure.Kind.SETUP,
                        new Source(file, firstLine + i)
                                + ": this is an unrendered template. Render it first, as in: helm template CHART | probesync report -f -");
            }
        }
        return new Failure(
                Failure.Kind.SETUP,
                new Source(file, firstLine + line) + ": " + Text.shorten(problem.strip(), 200) + ".");
    }
}
