/** From a chosen check to the next write. It never picks a check, and asks no pod. */
@NullMarked
package dev.probesync.plan.deliver;

import org.jspecify.annotations.NullMarked;
