/** From a Service to its backends in Compute, and to the objects that govern their checks. */
@NullMarked
package dev.probesync.plan.resolve;

import org.jspecify.annotations.NullMarked;
