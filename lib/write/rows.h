/* Writes rows as CSV or JSON Lines. No CSV cell can become a spreadsheet's formula. */
#pragma once

#include "lib/base/bytes.h"

typedef enum {
    NT_FORMAT_TABLE, /* made from JSON Lines, by lib/write/table.h */
    NT_FORMAT_CSV,
    NT_FORMAT_JSON,
    NT_FORMAT_PACKED, /* for rows that are stored and written out later; it has no name */
} NtFormat;

/* Excel takes a CSV file for UTF-8 only if it starts with this. */
#define NT_BYTE_ORDER_MARK "\xEF\xBB\xBF"

extern const char *const nt_format_names[];

gboolean nt_format_parse(const char *name, NtFormat *format, GError **error);

typedef struct {
    GString *out;
    NtFormat format;
    const char *const *columns;
    guint column;
    guint64 count; /* of finished rows */
} NtRows;

/* Appends CSV's header to `out`. `columns` is NULL-terminated, and both must outlive the result.
 * Then each call below writes the next cell, and the last column's ends the row. */
NtRows nt_rows_start(GString *out, NtFormat format, const char *const *columns);

/* UTF-8. In JSON, an empty text is null. */
void nt_rows_text(NtRows *rows, NtSlice text);
/* A decimal that is valid in JSON, or an empty slice. */
void nt_rows_decimal(NtRows *rows, NtSlice decimal);
/* Several cells of one row. Bit n of `decimals` says that cell n is a decimal and not a text. */
void nt_rows_cells(NtRows *rows, const NtSlice *cells, guint count, guint32 decimals);
void nt_rows_int(NtRows *rows, gint64 value);
void nt_rows_time(NtRows *rows, gint64 time_ms, int offset_minutes);

/* Reads the next cell of rows in NT_FORMAT_PACKED. */
static inline NtSlice nt_packed_cell_take(NtCursor *in, gboolean *is_decimal)
{
    guint64 head = nt_take_varint(in);
    *is_decimal = (head & 1) != 0;
    return nt_take(in, head >> 1);
}

/* Writes every cell of rows in NT_FORMAT_PACKED. */
void nt_rows_unpack(NtRows *rows, NtSlice packed);

static inline void nt_rows_string(NtRows *rows, const char *text)
{
    nt_rows_text(rows, nt_slice_of_text(text));
}
