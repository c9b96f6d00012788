/** Mistakes in the user's objects. It asks no pod and no load balancer. */
@NullMarked
package dev.probesync.plan.lint;

import org.jspecify.annotations.NullMarked;
