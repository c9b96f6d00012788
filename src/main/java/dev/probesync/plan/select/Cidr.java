package dev.probesync.plan.select;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An IPv4 range. Other text, IPv6 included, covers and overlaps nothing. */
record Cidr(long first, long last) {
    private static final Pattern FORM =
            Pattern.compile("(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})(?:/([12]?\\d|3[0-2]))?");

    static @Nullable Cidr parse(String text) {
        Matcher m = FORM.matcher(text);
        if (!m.matches()) {
            return null;
        }
        long address = 0;
        for (int part = 1; part <= 4; part++) {
            address = address * 256 + Long.parseLong(m.group(part));
        }
        long hosts = (1L << (32 - Integer.parseInt(requireNonNullElse(m.group(5), "32")))) - 1;
        return new Cidr(address & ~hosts, address | hosts);
    }

    static boolean covers(String text, Cidr other) {
        Cidr range = parse(text);
        return range != null && range.first <= other.first && other.last <= range.last;
    }

    static boolean overlaps(String text, Cidr other) {
        Cidr range = parse(text);
        return range != null && range.first <= other.last && other.first <= range.last;
    }
}
