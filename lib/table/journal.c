#include "lib/table/journal.h"

#include "lib/base/error.h"

typedef struct {
    NtChunk chunk;
    NtChunkFunc found;
    gpointer user_data;
    GError *error;
} Scanning;

static void arrival_clear(gpointer arrival)
{
    g_free(((NtArrival *)arrival)->source);
}

/* A chunk that lacks either part was never acknowledged, and will be written again. */
static gboolean finish_chunk(Scanning *scanning)
{
    NtChunk *chunk = &scanning->chunk;
    gboolean go_on = chunk->records->len == 0 || chunk->arrivals->len == 0 ||
                     scanning->found(chunk, scanning->user_data, &scanning->error);
    g_string_truncate(chunk->records, 0);
    g_array_set_size(chunk->arrivals, 0);
    return go_on;
}

static gboolean take_cell(const NtCell *cell, gpointer user_data)
{
    Scanning *scanning = user_data;
    NtChunk *chunk = &scanning->chunk;
    if (memcmp(cell->row.data, &chunk->row, sizeof chunk->row) != 0 && !finish_chunk(scanning))
        return FALSE;
    memcpy(&chunk->row, cell->row.data, sizeof chunk->row);

    NtCursor qualifier = nt_cursor(cell->qualifier);
    guint8 first = nt_take_byte(&qualifier);
    if (first == NT_JOURNAL_ARRIVAL) {
        NtArrival arrival = {.received_ms = (gint64)nt_take_be(&qualifier, NT_JOURNAL_TIME_BYTES)};
        if (cell->value.len == NT_JOURNAL_STORED_BYTES)
            arrival.stored_ms = (gint64)nt_load_be(cell->value.data, cell->value.len) * NT_HOUR_MS;
        arrival.source = nt_slice_dup(nt_take(&qualifier, qualifier.left));
        g_array_append_val(chunk->arrivals, arrival);
    } else {
        chunk->event = first;
        nt_put_slice(chunk->records, cell->value);
    }
    return TRUE;
}

gboolean nt_journal_scan(NtStore *store, const NtScan *scan, NtChunkFunc found, gpointer user_data,
                         GError **error)
{
    g_autoptr(GString) records = g_string_new(NULL);
    g_autoptr(GArray) arrivals = g_array_new(FALSE, FALSE, sizeof(NtArrival));
    g_array_set_clear_func(arrivals, arrival_clear);
    Scanning scanning = {{.records = records, .arrivals = arrivals}, found, user_data, NULL};
    gboolean read = nt_store_scan(store, NT_FAMILY_JOURNAL, scan, take_cell, &scanning, error);
    if (read)
        finish_chunk(&scanning);
    return nt_pass_on(read, scanning.error, error);
}

gboolean nt_journal_scan_place(NtStore *store, const NtJournalRow *place, NtChunkFunc found,
                               gpointer user_data, GError **error)
{
    guint8 stop[NT_JOURNAL_ROW_BYTES + 1];
    memset(stop, 0xFF, sizeof stop);
    memcpy(stop, place, NT_JOURNAL_PLACE_BYTES);
    NtScan scan = {.start = nt_slice(place, NT_JOURNAL_PLACE_BYTES),
                   .stop = nt_slice(stop, sizeof stop)};
    return nt_journal_scan(store, &scan, found, user_data, error);
}

gboolean nt_chunk_has_images(const NtChunk *chunk)
{
    NtUnpacker unpacker;
    nt_chunk_unpack(chunk, 0, NULL, &unpacker);
    while (nt_unpacker_next(&unpacker, NULL) < NT_UNPACKED_END)
        if (unpacker.record.image_format != NT_IMAGE_NONE)
            return TRUE;
    return FALSE;
}

static gboolean keep_value(const NtCell *cell, gpointer out)
{
    nt_put_slice(out, cell->value);
    return FALSE;
}

gboolean nt_chunk_read_images(NtStore *store, const NtChunk *chunk, GString *images, GError **error)
{
    g_string_truncate(images, 0);
    return !nt_chunk_has_images(chunk) ||
           nt_store_get(store, NT_FAMILY_IMAGES, chunk->row.bytes, 1, keep_value, images, error);
}

void nt_chunk_unpack(const NtChunk *chunk, guint arrival, const GString *images,
                     NtUnpacker *unpacker)
{
    NtSlice image_bytes = images ? nt_slice_of_buffer(images) : nt_slice(NULL, 0);
    nt_unpacker_init_split(unpacker, nt_slice_of_buffer(chunk->records),
                           images ? &image_bytes : NULL,
                           g_array_index(chunk->arrivals, NtArrival, arrival).received_ms);
}
