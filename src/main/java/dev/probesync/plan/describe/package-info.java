/** Turns a decision into a state and sentences. It decides nothing. */
@NullMarked
package dev.probesync.plan.describe;

import org.jspecify.annotations.NullMarked;
