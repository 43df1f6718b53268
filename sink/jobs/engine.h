/* Answers one page of a list, for a direct lookup and for a job alike.
 *
 * An entry gets its sightings, and then, unless one of them is surely a listed note, a row whose
 * match is "none" or "invalid". With `summary` it gets just one row. */
#pragma once

#include "lib/query/filter.h"
#include "lib/query/set_lookup.h"
#include "lib/read/list/page.h"
#include "lib/write/rows.h"

typedef struct {
    NtTables *tables;
    NtFilter filter;
    gboolean possible, summary;
    NtRows *rows; /* started with the page's columns */
    /* Called between rows, often enough to keep `rows->out` small. */
    NtPulseFunc pulse;
    gpointer user_data;
} NtLookupTask;

/* The output's columns, for g_strfreev(): ours, then the list's own. */
char **nt_lookup_columns(NtSlice page, gboolean summary);

/* Adds to "found", "not_found" and "invalid" in `counts`, which count entries, and to "possible"
 * and "different", which count sightings. */
gboolean nt_lookup_answer(const NtLookupTask *task, NtSlice page, json_t *counts, GError **error);
