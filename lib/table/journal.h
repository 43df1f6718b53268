/* Reads the journal's chunks as they are stored. Copies of a record may lie in several. */
#pragma once

#include "lib/block/records.h"
#include "lib/store/store.h"
#include "lib/table/journal_key.h"

typedef struct {
    gint64 received_ms;
    char *source;
    gint64 stored_ms; /* by the sink's clock, at the latest; 0 if the cell does not say */
} NtArrival;

typedef struct {
    NtJournalRow row;
    guint8 event;
    GString *records;
    GArray *arrivals; /* NtArrival, the earliest first; never empty */
} NtChunk;

/* Takes a chunk that lives until it returns. FALSE ends the read, as a fault if it set `error`. */
typedef gboolean (*NtChunkFunc)(const NtChunk *chunk, gpointer user_data, GError **error);

gboolean nt_journal_scan(NtStore *store, const NtScan *scan, NtChunkFunc found, gpointer user_data,
                         GError **error);

/* The same for the device's hour in which `place` lies. */
gboolean nt_journal_scan_place(NtStore *store, const NtJournalRow *place, NtChunkFunc found,
                               gpointer user_data, GError **error);

static inline gboolean nt_journal_cell_is_arrival(const NtCell *cell)
{
    return cell->qualifier.len && cell->qualifier.data[0] == NT_JOURNAL_ARRIVAL;
}

/* Sets `images` to the chunk's images, which is empty if it has none. */
gboolean nt_chunk_read_images(NtStore *store, const NtChunk *chunk, GString *images,
                              GError **error);

gboolean nt_chunk_has_images(const NtChunk *chunk);

/* Starts on the chunk's records as one of its arrivals brought them. `images` may be NULL. */
void nt_chunk_unpack(const NtChunk *chunk, guint arrival, const GString *images,
                     NtUnpacker *unpacker);
