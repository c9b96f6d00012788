package dev.probesync.kube;

import dev.probesync.model.Failure;
import dev.probesync.model.NotExamined;
import dev.probesync.model.Source;
import dev.probesync.model.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.JsonNode;

/** Turns files, folders and standard input into documents. */
final class ManifestFiles {
    static final int MOST_BYTES = 128 << 20;
    private static final int MOST_DOCUMENTS = 500_000;

    private static final Pattern JSON = Pattern.compile("\\s*(\\[\\s*)?\\{\\s*\"");

    private static final Pattern SEPARATOR = Pattern.compile("---(?![^\\s#])");

    /** An object has all three keys, and one with a mistake still has two. */
    private static final Pattern OBJECT = Pattern.compile("\\b(apiVersion|kind|metadata)[\"']?[ \\t]*+:");

    private static final Pattern TEMPLATE = Pattern.compile("\\{\\{|\\{%|\\$\\{|<%");
    private static final String UNRENDERED =
            "A template is not a manifest. Render it, as with helm template, and read that with -f -.";

    /** What was read, and the files that gave nothing. */
    record Read<T>(List<T> documents, List<NotExamined> passedOver) {}

    /** Makes something of a document. One that may be a template must be shown to be valid throughout. */
    interface Mapper<T> {
        Stream<T> map(JsonNode document, boolean suspect);
    }

    private record Piece(String file, int line, String text) {}

    private record Mapped<T>(
            String file, List<T> documents, @Nullable Failure failure) {}

    private final List<Piece> pieces = new ArrayList<>();
    private final List<NotExamined> passedOver = new ArrayList<>();

    /** The files that were found in a folder and have a placeholder in them. If they are not valid, they are templates. */
    private final Set<String> suspects = new HashSet<>();

    private final AtomicLong room = new AtomicLong(MOST_BYTES);

    private ManifestFiles() {}

    /** Maps each document as soon as it is parsed, side by side, so that those of no interest are dropped at once. */
    static <T> Read<T> read(List<String> names, InputStream stdin, Mapper<T> mapper) {
        ManifestFiles inputs = new ManifestFiles();
        names.forEach(name -> inputs.add(name, stdin));
        inputs.suspects.removeAll(
                names.stream().map(name -> Path.of(name).normalize().toString()).collect(Collectors.toSet()));
        // Failures are kept as values, so that the first in the input is the one reported.
        List<Mapped<T>> results = inputs.pieces.parallelStream()
                .map(piece -> inputs.map(piece, mapper))
                .toList();
        Set<String> templates = new HashSet<>();
        for (Mapped<T> result : results) {
            if (result.failure() != null && !inputs.suspects.contains(result.file())) {
                throw result.failure();
            } else if (result.failure() != null && templates.add(result.file())) {
                inputs.passedOver.add(new NotExamined(result.file(), UNRENDERED));
            }
        }
        return new Read<>(
                results.stream()
                        .filter(result -> !templates.contains(result.file()))
                        .flatMap(result -> result.documents().stream())
                        .toList(),
                inputs.passedOver);
    }

    private <T> Mapped<T> map(Piece piece, Mapper<T> mapper) {
        try {
            boolean suspect = suspects.contains(piece.file())
                    && TEMPLATE.matcher(piece.text()).find();
            return new Mapped<>(
                    piece.file(),
                    parse(piece).stream()
                            .flatMap(document -> mapper.map(document, suspect))
                            .toList(),
                    null);
        } catch (Failure failure) {
            return new Mapped<>(piece.file(), List.of(), failure);
        }
    }

    private void add(String name, InputStream stdin) {
        try {
            if (name.equals("-")) {
                split("stdin", stdin);
                return;
            }
            Path root = Path.of(name);
            if (!Files.exists(root)) {
                throw new Failure(Failure.Kind.SETUP, name + ": no such file or folder.");
            }
            for (Path file : Files.isDirectory(root) ? Folders.manifestsIn(root) : List.of(root)) {
                if (!Files.isDirectory(root) || mayBeManifest(file)) {
                    try (InputStream in = Files.newInputStream(file)) {
                        split(file.normalize().toString(), in);
                    }
                }
            }
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
            throw new Failure(Failure.Kind.SETUP, name + ": cannot be read (" + e + ").", e);
        }
    }

    /** A repository holds much YAML and JSON that is not for Kubernetes. A broken manifest is still refused. */
    private boolean mayBeManifest(Path file) throws IOException {
        String name = file.normalize().toString();
        String text;
        try (InputStream in = Files.newInputStream(file)) {
            // The words are ASCII, which UTF-16 spells with a zero beside each letter.
            text = new String(in.readNBytes(MOST_BYTES), StandardCharsets.ISO_8859_1).replace("\0", "");
        }
        boolean template = TEMPLATE.matcher(text).find();
        if (template && Folders.inChartTemplates(file)) {
            passedOver.add(new NotExamined(name, UNRENDERED));
        } else if (OBJECT.matcher(text)
                                .results()
                                .map(word -> word.group(1))
                                .distinct()
                                .limit(2)
                                .count()
                        < 2
                && !Kustomizations.named(name)) {
            passedOver.add(new NotExamined(name, "There is no Kubernetes object in it."));
        } else {
            suspects.addAll(template ? Set.of(name) : Set.of());
            return true;
        }
        return false;
    }

    private void split(String file, InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(room.intValue() + 1);
        if (room.addAndGet(-bytes.length) < 0) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    file + ": the input is larger than " + (MOST_BYTES >> 20)
                            + " MiB, which is the limit. Check it in parts.");
        }
        StringWriter decoded = new StringWriter(bytes.length);
        try {
            new YamlUnicodeReader(new ByteArrayInputStream(bytes)).transferTo(decoded);
        } catch (CharacterCodingException e) {
            throw new Failure(Failure.Kind.SETUP, file + ": not UTF-8 or UTF-16 text. Save it as UTF-8.", e);
        }
        // Files that were joined with cat keep their byte order marks.
        String text = decoded.toString().replace("\uFEFF", "");
        // A line that starts with --- always starts a document, so the pieces can be parsed side by side.
        int start = 0;
        int line = 1;
        int startLine = 1;
        Matcher separator = SEPARATOR.matcher(text);
        boolean directive = text.startsWith("%");
        for (int end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) {
            line++;
            if (separator.region(end + 1, text.length()).lookingAt() && !directive) {
                keep(new Piece(file, startLine, text.substring(start, end + 1)));
                start = end + 1;
                startLine = line;
            }
            // A directive, such as %YAML, belongs to the document that follows it.
            directive = text.startsWith("%", end + 1) || (directive && !text.startsWith("---", end + 1));
        }
        keep(new Piece(file, startLine, text.substring(start)));
    }

    private void keep(Piece piece) {
        if (pieces.size() == MOST_DOCUMENTS) {
            throw new Failure(
                    Failure.Kind.SETUP,
                    piece.file() + ": the input has more than " + MOST_DOCUMENTS
                            + " documents, which is the limit. Check it in parts.");
        }
        pieces.add(piece);
    }

    /** JSON is told from YAML as kubectl does it, by how it starts: YAML forbids its tabs and its streams of objects. */
    private List<JsonNode> parse(Piece piece) {
        if (piece.line() > 1 || !JSON.matcher(piece.text()).lookingAt()) {
            return yaml(piece);
        }
        try {
            return json(piece);
        } catch (Failure notJson) {
            // kubectl then reads it as YAML's flow style, which allows a trailing comma or an unquoted word.
            try {
                return yaml(piece);
            } catch (Failure notYaml) {
                throw notJson;
            }
        }
    }

    private List<JsonNode> yaml(Piece piece) {
        // To kubectl, a comment may follow the dashes with no space between, as Helm sometimes leaves it.
        String text = piece.text().startsWith("---#") ? "--- " + piece.text().substring(3) : piece.text();
        return Yaml.read(piece.file(), piece.line(), text, room);
    }

    private static List<JsonNode> json(Piece piece) {
        List<JsonNode> documents = new ArrayList<>();
        try (JsonParser parser = Json.parser(piece.text())) {
            try {
                while (parser.nextToken() != null) {
                    documents.add(Json.read(parser, Json.Shape.ALL, piece.file()));
                }
            } catch (JacksonException e) {
                throw new Failure(
                        Failure.Kind.SETUP,
                        new Source(piece.file(), parser.currentLocation().getLineNr()) + ": not valid JSON: "
                                + Text.shorten(e.getOriginalMessage(), 200),
                        e);
            }
        }
        return documents;
    }
}
