/* The rows and cells of the series table, shared by its writer and its reader. */
#pragma once

#include "lib/table/series.h"

enum {
    NT_SERIES_ROW_HOURS = 256,
    NT_SERIES_DIRTY_BYTES = 1 + 4, /* a mark's qualifier: the hour in its row, and of the digest */
};

typedef struct {
    guint8 bytes[NT_SERIES_ROW_BYTES];
} NtSeriesRow;

/* A row is a journal place without its last byte, which starts each qualifier instead. */
NtSeriesRow nt_series_row(const guint8 *place);
NtJournalRow nt_series_place(const NtCell *cell);

/* Counts a device's hour from the journal into `value`. `records` never falls from one count to the
 * next, so it tells which of two counts is the later. */
gboolean nt_series_count(NtTables *tables, const guint8 *place, GString *value, guint32 *records,
                         GError **error);

/* Reads the next quarter of a value, all but its device. */
gboolean nt_series_take(NtCursor *value, NtQuarter *quarter);
