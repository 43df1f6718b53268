/* The cases table. A case is a JSON object that changes only by compare-and-set, in a row of its
 * number, and evidence that never changes, in a row of its digest. Any thread may call.
 *
 * The object's "number" and "evidence_digest" belong to this file. */
#pragma once

#include "lib/table/registry.h"

enum {
    NT_CASE_CELL_BYTES_MAX = 256 * 1024,
    NT_CASE_EVIDENCE_BYTES_MAX = 12 * 1024 * 1024, /* it must fit a page of a backup */
};

/* Stores the evidence and then `entry`, which gets the next free number. */
gboolean nt_case_open(NtStore *store, json_t *entry, NtSlice evidence, GError **error);

/* These two fail with NT_ERROR_NOT_FOUND for an unknown number. */
json_t *nt_case_get(NtStore *store, gint64 number, GError **error);
gboolean nt_case_edit(NtStore *store, gint64 number, NtEditFunc edit, gpointer user_data,
                      GError **error);

/* Sets `evidence` to the case's, checked against its digest. */
gboolean nt_case_read_evidence(NtStore *store, const json_t *entry, GString *evidence,
                               GError **error);

/* Takes a case that lives until it returns. FALSE ends the read, as a fault if it set `error`. */
typedef gboolean (*NtCaseFunc)(json_t *entry, gpointer user_data, GError **error);
/* Reads the cases from number `highest` down. */
gboolean nt_cases_scan(NtStore *store, gint64 highest, NtCaseFunc found, gpointer user_data,
                       GError **error);

/* Adds a case from a backup, unless the store has it. If another case holds its number, it gets a
 * new one and keeps the old as "former_number". */
gboolean nt_case_restore(NtStore *store, json_t *entry, NtSlice evidence, GError **error);
