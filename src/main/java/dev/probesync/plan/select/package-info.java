/** Learns from what is observed, and chooses the check. It holds no sentence and plans no write. */
@NullMarked
package dev.probesync.plan.select;

import org.jspecify.annotations.NullMarked;
