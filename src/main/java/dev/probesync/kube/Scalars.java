package dev.probesync.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import tools.jackson.databind.JsonNode;

/** Gives a YAML scalar the type that kubectl gives it, by YAML 1.1: {@code yes} is true, and {@code 017} is 15. */
final class Scalars {
    private static final String STANDARD_TAG = "tag:yaml.org,2002:";
    private static final Pattern INTEGER =
            Pattern.compile("([-+]?)(?:0x([0-9a-f]{1,64})|0b([01]{1,64})|0o?([0-7]{1,64})|(0|[1-9][0-9]{0,19}))");
    private static final Pattern FLOAT = Pattern.compile("[-+]?(\\.[0-9]++|[0-9]++(\\.[0-9]*+)?)(e[-+]?[0-9]++)?");

    private Scalars() {}

    /** @throws IllegalArgumentException if a value that is tagged as binary is not base64 */
    static JsonNode read(ScalarEvent event) {
        String text = event.getValue();
        return switch (event.getTag().orElse("").replace(STANDARD_TAG, "!!")) {
            case "" -> event.isPlain() ? typed(text) : Json.NODES.stringNode(text);
            case "!!null", "!!bool", "!!int", "!!float" -> typed(text);
            case "!!binary" ->
                Json.NODES.stringNode(new String(Base64.getMimeDecoder().decode(text), UTF_8));
            default -> Json.NODES.stringNode(text);
        };
    }

    private static JsonNode typed(String text) {
        return switch (text) {
            case "", "~", "null", "Null", "NULL" -> Json.NODES.nullNode();
            case "true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON" ->
                Json.NODES.booleanNode(true);
            case "false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF" ->
                Json.NODES.booleanNode(false);
            default -> "+-.0123456789".indexOf(text.charAt(0)) >= 0 ? numberOrText(text) : Json.NODES.stringNode(text);
        };
    }

    private static JsonNode numberOrText(String text) {
        String digits = text.replace("_", "").toLowerCase(Locale.ROOT);
        Matcher integer = INTEGER.matcher(digits);
        if (integer.matches()) {
            int[] radixes = {16, 2, 8, 10};
            for (int i = 0; i < radixes.length; i++) {
                String magnitude = integer.group(i + 2);
                if (magnitude != null && new BigInteger(magnitude, radixes[i]).bitLength() <= Long.SIZE) {
                    return Json.NODES.numberNode(
                            new BigDecimal(new BigInteger(integer.group(1) + magnitude, radixes[i])));
                }
            }
        }
        return FLOAT.matcher(digits).matches() && Double.isFinite(Double.parseDouble(digits))
                ? Json.number(Double.parseDouble(digits))
                : Json.NODES.stringNode(text);
    }
}
