/* Lists the capture files under a folder, leaving out hidden and temporary names. */
#pragma once

#include <glib.h>

typedef struct {
    /* `path` starts with the root, and lives until this returns. FALSE ends the walk. */
    gboolean (*file)(const char *path, guint64 signature, gpointer user_data);
    /* Optional. Gets each folder or file that cannot be looked at, and the cause alone. */
    void (*unreadable)(const char *path, const char *cause, gpointer user_data);
    const char *skipped_folder; /* a path; may be NULL */
    gpointer user_data;
} NtWalk;

/* Follows links, and enters each folder once. FALSE if `file` ended it. */
gboolean nt_walk(const char *root, const NtWalk *walk);
