/** What the rules may look at: the objects, the settings, and the facts that cost a request. */
@NullMarked
package dev.probesync.plan.observe;

import org.jspecify.annotations.NullMarked;
