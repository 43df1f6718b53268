/* Reads a list of serials, ranges and patterns: one a line, a table or workbook with a serial
 * column, or a machine's capture file. */
#pragma once

#include "lib/note/selector.h"
#include "lib/read/captures.h"

#include <stdio.h>

enum {
    NT_LIST_COLUMNS_MAX = 100
};

/* One entry, valid or not. It lives until the function that gets it returns. */
typedef struct {
    guint64 line;      /* or row, or record */
    const char *sheet; /* or NULL */
    /* As it was written; a first and a last column are joined by "..". It is UTF-8 with no control
     * character, at most 255 bytes, and empty for a row that has other cells only. */
    NtSlice text;
    NtSlice currency, value; /* in normal form; empty where the list does not say */
    NtSlice fault;           /* why the rest of its row cannot be used, or empty */
    /* The list's other columns, which are the same for all entries. Accounts are masked. */
    guint columns;
    const NtSlice *names, *cells;
} NtListed;

typedef gboolean (*NtListedFunc)(const NtListed *listed, gpointer user_data, GError **error);

/* Streams `file`, which may be a pipe. Titles, the header and empty rows are not entries. Of
 * `options` it uses `encoding`, `columns` and `skipped`. */
gboolean nt_read_serial_list(FILE *file, const char *name, const NtReadOptions *options,
                             NtListedFunc listed, gpointer user_data, GError **error);

/* The serials that an entry means. It fails, with the cause alone, for an invalid entry. Words such
 * as "Total" are invalid too, but leave `selector` as the serial that they spell; after any other
 * failure it is all zeros. */
gboolean nt_listed_parse(const NtListed *listed, NtSelector *selector, GError **error);
