#include "lib/table/journal_writer.h"

#include "lib/base/crypto.h"
#include "lib/base/program.h"
#include "lib/block/records.h"
#include "lib/table/series.h"

enum {
    CHUNK_BYTES_MAX = 256 * 1024,
    RECORD_BYTES_MAX = (NT_TEXTS + 2) * (NT_TEXT_BYTES_MAX + 2), /* without its image */
};

typedef struct {
    guint32 device_code;
    gint32 hour;
    guint8 event;
    NtPacker *packer;
} Chunk;

struct NtJournalWriter {
    NtBatch *batch;
    GHashTable *chunks;
    Chunk *last;
    GString *arrival, *records, *images;
    guint8 stored[NT_JOURNAL_STORED_BYTES];
};

static guint chunk_hash(gconstpointer data)
{
    const Chunk *chunk = data;
    return (chunk->device_code * 40503U + (guint)chunk->hour) * 16 + chunk->event;
}

static gboolean chunk_equal(gconstpointer a, gconstpointer b)
{
    const Chunk *left = a, *right = b;
    return left->device_code == right->device_code && left->hour == right->hour &&
           left->event == right->event;
}

static void chunk_free(gpointer chunk)
{
    nt_packer_free(((Chunk *)chunk)->packer);
    g_free(chunk);
}

NtJournalWriter *nt_journal_writer_new(NtBatch *batch, const char *source, gint64 received_ms)
{
    NtJournalWriter *writer = g_new0(NtJournalWriter, 1);
    writer->batch = batch;
    writer->chunks = g_hash_table_new_full(chunk_hash, chunk_equal, chunk_free, NULL);
    writer->records = g_string_new(NULL);
    writer->images = g_string_new(NULL);
    writer->arrival = g_string_new(NULL);
    nt_put_byte(writer->arrival, NT_JOURNAL_ARRIVAL);
    nt_put_be(writer->arrival, (guint64)received_ms, NT_JOURNAL_TIME_BYTES);
    g_string_append(writer->arrival, source);
    nt_store_be(writer->stored, (guint64)(nt_now_ms() / NT_HOUR_MS + 1), sizeof writer->stored);
    return writer;
}

static void write_chunk(NtJournalWriter *writer, const Chunk *chunk)
{
    GString *records = g_string_truncate(writer->records, 0);
    GString *images = g_string_truncate(writer->images, 0);
    nt_packer_finish(chunk->packer, records, images);

    NtDigest digest = nt_digest(nt_slice_of_buffer(records));
    if (images->len) {
        NtDigest both[] = {digest, nt_digest(nt_slice_of_buffer(images))};
        digest = nt_digest(nt_slice(both, sizeof both));
    }
    NtJournalRow row = nt_journal_place(chunk->device_code, chunk->hour);
    memcpy(row.bytes + NT_JOURNAL_PLACE_BYTES, digest.bytes,
           NT_JOURNAL_ROW_BYTES - NT_JOURNAL_PLACE_BYTES);

    nt_series_mark_dirty(writer->batch, &row);
    NtSlice event = nt_slice(&chunk->event, 1);
    if (images->len)
        nt_batch_add(writer->batch, NT_FAMILY_IMAGES, row.bytes, event, nt_slice_of_buffer(images));
    nt_batch_add(writer->batch, NT_FAMILY_JOURNAL, row.bytes, event, nt_slice_of_buffer(records));
    nt_batch_add(writer->batch, NT_FAMILY_JOURNAL, row.bytes, nt_slice_of_buffer(writer->arrival),
                 nt_slice(writer->stored, sizeof writer->stored));
}

static Chunk *chunk_for(NtJournalWriter *writer, const NtRecord *record, guint32 device_code)
{
    Chunk wanted = {device_code, nt_hour_of(record->time_ms), record->event, NULL};
    if (writer->last && chunk_equal(writer->last, &wanted))
        return writer->last;
    Chunk *chunk = g_hash_table_lookup(writer->chunks, &wanted);
    if (!chunk) {
        wanted.packer = nt_packer_new();
        chunk = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(writer->chunks, chunk);
    }
    return chunk;
}

static void index_text(NtJournalWriter *writer, const Chunk *chunk, NtText field, NtSlice text)
{
    NtIndexRow row = nt_index_row(field, text);
    NtJournalRow place = nt_journal_place(chunk->device_code, chunk->hour);
    nt_batch_add(writer->batch, NT_FAMILY_INDEX, row.bytes,
                 nt_slice(place.bytes, NT_JOURNAL_PLACE_BYTES), nt_slice(NULL, 0));
}

void nt_journal_writer_add(NtJournalWriter *writer, const NtRecord *record, guint32 device_code,
                           guint32 texts_changed)
{
    static const NtText indexed[] = {NT_TEXT_TRANSACTION, NT_TEXT_CONTAINER};
    Chunk *chunk = chunk_for(writer, record, device_code);
    for (guint i = 0; i < G_N_ELEMENTS(indexed); i++)
        if (record->text[indexed[i]].len &&
            (chunk != writer->last || texts_changed >> indexed[i] & 1))
            index_text(writer, chunk, indexed[i], record->text[indexed[i]]);
    writer->last = chunk;

    if (nt_packer_bytes(chunk->packer) + record->image.len + RECORD_BYTES_MAX > CHUNK_BYTES_MAX)
        write_chunk(writer, chunk);
    nt_packer_add(chunk->packer, record);
}

void nt_journal_writer_close(NtJournalWriter *writer)
{
    GHashTableIter chunks;
    gpointer chunk;
    g_hash_table_iter_init(&chunks, writer->chunks);
    while (g_hash_table_iter_next(&chunks, &chunk, NULL))
        write_chunk(writer, chunk);
    g_hash_table_unref(writer->chunks);
    g_string_free(writer->arrival, TRUE);
    g_string_free(writer->records, TRUE);
    g_string_free(writer->images, TRUE);
    g_free(writer);
}
