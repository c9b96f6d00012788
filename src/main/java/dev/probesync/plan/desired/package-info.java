/** From a readiness probe to the check that it calls for. */
@NullMarked
package dev.probesync.plan.desired;

import org.jspecify.annotations.NullMarked;
