/* Puts a new spool file in place. A damaged one is kept aside under a fresh name, and its readable
 * unconfirmed blocks are carried over. After a crash at any point, calling it again finishes. */
#pragma once

#include <glib.h>

/* No process may have the spool open. */
gboolean nt_spool_replace(const char *path, GError **error);
