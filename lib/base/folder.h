/* Folders on disk. */
#pragma once

#include <glib.h>

/* Makes the creation or renaming of `path` durable, by syncing the folder that holds it. */
gboolean nt_sync_parent(const char *path, GError **error);
