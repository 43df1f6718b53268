/* The inbox's `refused` folder, which mirrors its subfolders. It holds each refused file with
 * NAME.reason beside it, and NAME.bad-records for each file that was only partly bad. */
#pragma once

#include <glib.h>

/* For g_free(). */
char *nt_refused_folder(const char *inbox);

/* In these, `path` starts with `inbox`. */

/* Moves the file there, under another name if its own is taken. */
gboolean nt_refused_move(const char *inbox, const char *path, const char *reason, GError **error);
/* Writes the list of the file's bad records, or removes it if `list` is empty. */
gboolean nt_refused_list_records(const char *inbox, const char *path, const char *list,
                                 GError **error);

/* The refused files that nobody has dealt with yet. */
gint64 nt_refused_count(const char *inbox);
