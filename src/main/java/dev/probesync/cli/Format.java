package dev.probesync.cli;

import dev.probesync.model.Results;
import dev.probesync.report.Data;
import dev.probesync.report.Encoding;
import dev.probesync.report.Sarif;
import dev.probesync.report.Style;
import dev.probesync.report.Table;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** How results are printed. */
enum Format {
    TABLE,
    JSON,
    YAML,
    SARIF;

    /** The extra fields go into JSON and YAML. */
    String render(Results results, Map<String, ?> extra, Style style) {
        if (this == TABLE) {
            return Table.of(results, style);
        }
        if (this == SARIF) {
            return Encoding.json(Sarif.of(results, Main.version()));
        }
        ObjectNode data = Data.of(results);
        extra.forEach((name, value) -> data.set(name, JsonMapper.shared().valueToTree(value)));
        return this == JSON ? Encoding.json(data) : Encoding.yaml(data);
    }
}
