package dev.probesync.cli;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Ref;
import dev.probesync.model.Selector;
import java.net.URI;
import java.time.Duration;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options. */
final class Values {
    private static final String NAME = "[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?";
    private static final Pattern DURATION =
            Pattern.compile("(?=.)(?:([0-9]{1,4})h)?(?:([0-9]{1,6})m)?(?:([0-9]{1,6})s?)?");

    private Values() {}

    /** A name alone has an empty namespace, which {@link Options#scope} fills in from -n. */
    static Ref service(String text) {
        return text.matches(NAME) ? new Ref("", text) : ref(text);
    }

    private static Ref ref(String text) {
        if (!text.matches(NAME + "/" + NAME)) {
            throw new TypeConversionException("'" + text + "' is not NAMESPACE/NAME, such as monitoring/grafana");
        }
        return new Ref(text.substring(0, text.indexOf('/')), text.substring(text.indexOf('/') + 1));
    }

    static Duration duration(String text) {
        Matcher parts = DURATION.matcher(text);
        if (!parts.matches()) {
            throw new TypeConversionException("'" + text + "' is not a duration such as 90s, 5m or 1h30m");
        }
        IntFunction<Long> part = group -> Long.parseLong(requireNonNullElse(parts.group(group), "0"));
        return Duration.ofHours(part.apply(1)).plusMinutes(part.apply(2)).plusSeconds(part.apply(3));
    }

    static Selector selector(String text) {
        try {
            return Selector.parse(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    static URI endpoint(String text) {
        if (!text.matches("https?://([-\\w.]+|\\[[0-9a-fA-F:]+])(:[0-9]{1,5})?(/|/compute/v1/?)?")) {
            throw new TypeConversionException(
                    "'" + text + "' is not an endpoint such as https://compute.googleapis.com");
        }
        return URI.create(text);
    }

    static final class Qualified implements CommandLine.ITypeConverter<Ref> {
        @Override
        public Ref convert(String text) {
            return ref(text);
        }
    }

    static final class Namespace implements CommandLine.ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (!text.strip().matches(NAME)) {
                throw new TypeConversionException("'" + text + "' is not a namespace's name");
            }
            return text.strip();
        }
    }

    static final class Project implements CommandLine.ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (!text.matches("[a-z0-9][-a-z0-9.:]*")) {
                throw new TypeConversionException("'" + text + "' is not a project's id");
            }
            return text;
        }
    }

    static final class Positive implements CommandLine.ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("[1-9][0-9]{0,8}")) {
                throw new TypeConversionException("'" + text + "' is not a whole number above 0");
            }
            return Integer.valueOf(text);
        }
    }
}
