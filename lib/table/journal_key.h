/* The keys of the journal and of its index. docs/architecture.md draws them. */
#pragma once

#include "lib/note/record.h"
#include "lib/store/schema.h"

enum {
    NT_HOUR_MS = 3600 * 1000,
    NT_HOUR_UNKNOWN = -1, /* holds a device's records that have no valid date */
    NT_JOURNAL_DEVICE_BYTES = 5,
    NT_JOURNAL_PLACE_BYTES = 9, /* a row's start: one device and hour. A content hash follows */
    /* A chunk's qualifier is its event. This starts the qualifiers that say who sent it, when. */
    NT_JOURNAL_ARRIVAL = 0xFF,
    NT_JOURNAL_TIME_BYTES = 6,
    NT_JOURNAL_STORED_BYTES = 4, /* an arrival's value: the sink's hour, rounded up */
};

typedef struct {
    guint8 bytes[NT_JOURNAL_ROW_BYTES];
} NtJournalRow;

typedef struct {
    guint8 bytes[NT_INDEX_ROW_BYTES];
} NtIndexRow;

static inline gint32 nt_hour_of(gint64 time_ms)
{
    return time_ms == NT_TIME_UNKNOWN ? NT_HOUR_UNKNOWN : (gint32)(time_ms / NT_HOUR_MS);
}

static inline gint32 nt_place_hour(const guint8 *place)
{
    return (gint32)(G_MAXINT32 - (gint64)nt_load_be(place + NT_JOURNAL_DEVICE_BYTES, 4));
}

/* The lowest row of a device's hour. Later hours come first. */
NtJournalRow nt_journal_place(guint32 device_code, gint32 hour);

/* The row whose qualifiers are the places that hold a transaction or a container. It is a hash, so
 * a reader checks the records that it finds there. */
NtIndexRow nt_index_row(NtText field, NtSlice text);
