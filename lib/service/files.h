/* Whether this user could use the files that a configuration names. Nothing is changed, and each
 * error names the path and the cause. */
#pragma once

#include <glib.h>

/* `mode` is access()'s. */
gboolean nt_file_check(const char *path, int mode, GError **error);
/* A file that is there can be read and written. A missing one passes. */
gboolean nt_file_check_if_there(const char *path, GError **error);
/* A folder that is there, with access()'s `mode`. */
gboolean nt_folder_check(const char *path, int mode, GError **error);
/* A folder that can be written, or made with its parents. */
gboolean nt_folder_check_or_makeable(const char *path, GError **error);
/* The folder of `path` is there, and can be written. */
gboolean nt_folder_check_parent(const char *path, GError **error);
/* A file with certificates in PEM. */
gboolean nt_authorities_check(const char *path, GError **error);

/* `path`, or else the nearest of its parents that is there, for g_free(). */
char *nt_nearest_existing(const char *path);
