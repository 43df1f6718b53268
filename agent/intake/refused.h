/* Where an inbox's bad files are explained.
 *
 * A writable inbox has a `refused` folder, which mirrors its subfolders. It holds each refused file
 * with NAME.reason beside it, and NAME.bad-records for each file that was only partly bad. A
 * read-only inbox is left untouched, and both kinds of explanation go to its `reasons` folder. */
#pragma once

#include "agent/folders.h"

/* For g_free(); NULL for a read-only inbox. */
char *nt_refused_folder(const NtInboxSettings *inbox);

typedef struct {
    const NtInboxSettings *inbox;
    const NtRules *rules;
    const char *path; /* starts with the inbox's */
    gint64 hash;      /* keyed, of the path: it tells apart names that are masked alike */
} NtInboxFile;

/* The errors of these never hold the file's name. */

/* Moves the file aside, under another name if its own is taken. */
gboolean nt_refused_move(const NtInboxFile *file, const char *reason, GError **error);
/* For a file that stays: writes why it is refused, or else lists its bad records. Earlier
 * explanations go, and an empty `text` leaves none. */
gboolean nt_refused_explain(const NtInboxFile *file, gboolean refused, const char *text,
                            GError **error);

/* Counts the files that were moved aside and that nobody has dealt with yet. `each` is optional,
 * and gets the rules of the folder that a file came from. */
gint64 nt_refused_count(const NtInboxSettings *inbox,
                        void (*each)(const NtRules *rules, gpointer user_data), gpointer user_data);
