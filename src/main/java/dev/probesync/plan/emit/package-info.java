/** The edits to commit in place of a write. */
@NullMarked
package dev.probesync.plan.emit;

import org.jspecify.annotations.NullMarked;
