/* The texts of a workbook's cells: how they are written, and the table that its sheets share. */
#pragma once

#include "lib/read/sheet/xml.h"

/* Gathers the runs of a plain or rich text, without its phonetic guide. */
typedef struct {
    GString *text;
    gboolean is_open, in_guide;
} NtRuns;

/* Tell it of every element's start and end, and of all character data. */
void nt_runs_element(NtRuns *runs, const char *name, gboolean starts);
void nt_runs_add(NtRuns *runs, NtSlice text);
/* Undoes escapes such as _x000D_, and makes spaces of control characters. */
void nt_runs_finish(NtRuns *runs);

typedef struct NtSharedStrings NtSharedStrings;

/* Reads the part into temporary files, so that its size costs no memory. */
NtSharedStrings *nt_shared_strings_read(FILE *part, GError **error);
void nt_shared_strings_free(NtSharedStrings *strings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtSharedStrings, nt_shared_strings_free)

/* Replaces `text`. `strings` may be NULL, and then has none. */
gboolean nt_shared_strings_get(NtSharedStrings *strings, guint64 index, GString *text,
                               GError **error);
