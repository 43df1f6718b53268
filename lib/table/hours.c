#include "lib/table/hours.h"

#include "lib/base/error.h"

typedef struct {
    NtHourFunc found;
    gpointer user_data;
    NtText field; /* with `text`, keeps only these records */
    NtSlice text;
    gboolean ended;
    /* The hour so far. */
    NtJournalRow place;
    GArray *entries;
    GStringChunk *bytes;
} Gathering;

static guint identity_hash(gconstpointer data)
{
    return (guint)((const NtFingerprint *)data)->low;
}

static gboolean identity_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(NtFingerprint)) == 0;
}

static void merge_copy(NtEntry *kept, const NtEntry *copy)
{
    gint64 received_ms = MIN(kept->record.received_ms, copy->record.received_ms);
    gboolean has_more_of_machine =
        kept->record.image_format || (kept->record.vendor.len && !copy->record.image_format);
    NtEntry with_image = has_more_of_machine ? *kept : *copy;
    if (nt_record_outranks(&copy->record, &kept->record))
        *kept = *copy;
    kept->record.received_ms = received_ms;
    kept->record.image_format = with_image.record.image_format;
    kept->record.vendor = with_image.record.vendor;
    kept->chunk = with_image.chunk;
    kept->index = with_image.index;
}

static void fold_copies(GArray *array)
{
    NtEntry *entries = (NtEntry *)array->data;
    g_autofree NtFingerprint *identities = g_new(NtFingerprint, array->len);
    g_autoptr(GHashTable) seen = g_hash_table_new(identity_hash, identity_equal);
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        identities[kept] = nt_record_fingerprint(&entries[i].record);
        identities[kept].low += entries[i].record.ordinal;
        const NtFingerprint *earlier = g_hash_table_lookup(seen, &identities[kept]);
        if (earlier) {
            merge_copy(&entries[earlier - identities], &entries[i]);
        } else {
            g_hash_table_add(seen, &identities[kept]);
            entries[kept++] = entries[i];
        }
    }
    g_array_set_size(array, kept);
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    gint64 left = nt_record_time(&((const NtEntry *)a)->record);
    gint64 right = nt_record_time(&((const NtEntry *)b)->record);
    return (left < right) - (left > right);
}

void nt_entries_sort(GArray *entries)
{
    g_array_sort(entries, newest_first);
}

static gboolean finish_hour(Gathering *gathering, GError **error)
{
    if (gathering->entries->len) {
        fold_copies(gathering->entries);
        nt_entries_sort(gathering->entries);
        gathering->ended = !gathering->found(
            gathering->entries, nt_place_hour(gathering->place.bytes), gathering->user_data, error);
    }
    g_array_set_size(gathering->entries, 0);
    g_string_chunk_clear(gathering->bytes);
    return !gathering->ended;
}

static gboolean gather_chunk(const NtChunk *chunk, gpointer user_data, GError **error)
{
    Gathering *gathering = user_data;
    if (memcmp(&chunk->row, &gathering->place, NT_JOURNAL_PLACE_BYTES) != 0 &&
        !finish_hour(gathering, error))
        return FALSE;
    gathering->place = chunk->row;

    GString kept = *chunk->records;
    kept.str = g_string_chunk_insert_len(gathering->bytes, kept.str, (gssize)kept.len);
    NtUnpacker unpacker;
    nt_chunk_unpack(&(NtChunk){.records = &kept, .arrivals = chunk->arrivals}, 0, NULL, &unpacker);
    NtUnpacked unpacked;
    for (guint32 index = 0; (unpacked = nt_unpacker_next(&unpacker, NULL)) == NT_UNPACKED_RECORD;
         index++)
        if (!gathering->text.len ||
            nt_slice_equal(unpacker.record.text[gathering->field], gathering->text))
            g_array_append_vals(gathering->entries, &(NtEntry){unpacker.record, chunk->row, index},
                                1);
    return unpacked == NT_UNPACKED_END ||
           nt_fail(error, NT_ERROR_CORRUPT, "a journal chunk is damaged; \"verify\" names it");
}

/* Reads the places from `first` to `last`, both included. */
static gboolean gather(NtStore *store, const guint8 *first, const guint8 *last,
                       Gathering *gathering, GError **error)
{
    g_autoptr(GArray) entries = gathering->entries = g_array_new(FALSE, FALSE, sizeof(NtEntry));
    g_autoptr(GStringChunk) bytes = gathering->bytes = g_string_chunk_new(64 * 1024);
    guint8 stop[NT_JOURNAL_ROW_BYTES + 1];
    memset(stop, 0xFF, sizeof stop);
    memcpy(stop, last, NT_JOURNAL_PLACE_BYTES);
    NtScan scan = {.start = nt_slice(first, NT_JOURNAL_PLACE_BYTES),
                   .stop = nt_slice(stop, sizeof stop)};
    if (!nt_journal_scan(store, &scan, gather_chunk, gathering, error))
        return FALSE;
    GError *fault = NULL;
    finish_hour(gathering, &fault);
    return nt_pass_on(TRUE, fault, error);
}

gboolean nt_hours_read(NtTables *tables, NtSlice id, gint32 first_hour, gint32 last_hour,
                       NtHourFunc found, gpointer user_data, GError **error)
{
    if (!nt_names_code(tables->names, NT_NAME_DEVICE, id) &&
        !nt_names_refresh(tables->names, error))
        return FALSE;
    guint32 code = nt_names_code(tables->names, NT_NAME_DEVICE, id);
    NtJournalRow first = nt_journal_place(code, last_hour),
                 last = nt_journal_place(code, first_hour);
    return !code || first_hour > last_hour ||
           gather(tables->store, first.bytes, last.bytes,
                  &(Gathering){.found = found, .user_data = user_data}, error);
}

gboolean nt_hours_read_place(NtTables *tables, const guint8 *place, NtHourFunc found,
                             gpointer user_data, GError **error)
{
    return gather(tables->store, place, place, &(Gathering){.found = found, .user_data = user_data},
                  error);
}

static gboolean keep_place(const NtCell *cell, gpointer places)
{
    if (cell->qualifier.len == NT_JOURNAL_PLACE_BYTES)
        g_array_append_vals(places, cell->qualifier.data, 1);
    return TRUE;
}

static int latest_place_first(gconstpointer a, gconstpointer b)
{
    return nt_place_hour(b) - nt_place_hour(a);
}

gboolean nt_hours_read_indexed(NtTables *tables, NtText field, NtSlice text, NtHourFunc found,
                               gpointer user_data, GError **error)
{
    return nt_hours_read_indexed_between(tables, field, text, NT_HOUR_UNKNOWN, G_MAXINT32, found,
                                         user_data, error);
}

gboolean nt_hours_read_indexed_between(NtTables *tables, NtText field, NtSlice text,
                                       gint32 first_hour, gint32 last_hour, NtHourFunc found,
                                       gpointer user_data, GError **error)
{
    NtIndexRow row = nt_index_row(field, text);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, NT_JOURNAL_PLACE_BYTES);
    if (!nt_store_get(tables->store, NT_FAMILY_INDEX, row.bytes, 1, keep_place, places, error))
        return FALSE;
    g_array_sort(places, latest_place_first);
    Gathering gathering = {.found = found, .user_data = user_data, .field = field, .text = text};
    for (guint i = 0; i < places->len && !gathering.ended; i++) {
        const guint8 *place = (const guint8 *)places->data + i * NT_JOURNAL_PLACE_BYTES;
        if (nt_place_hour(place) >= first_hour && nt_place_hour(place) <= last_hour &&
            !gather(tables->store, place, place, &gathering, error))
            return FALSE;
    }
    return TRUE;
}

struct NtOriginals {
    NtStore *store;
    NtJournalRow row;
    GString *records, *images;
    GArray *unpacked; /* NtRecord */
};

NtOriginals *nt_originals_new(NtTables *tables)
{
    NtOriginals *originals = g_new(NtOriginals, 1);
    *originals = (NtOriginals){.store = tables->store,
                               .records = g_string_new(NULL),
                               .images = g_string_new(NULL),
                               .unpacked = g_array_new(FALSE, FALSE, sizeof(NtRecord))};
    return originals;
}

void nt_originals_free(NtOriginals *originals)
{
    g_string_free(originals->records, TRUE);
    g_string_free(originals->images, TRUE);
    g_array_unref(originals->unpacked);
    g_free(originals);
}

static gboolean unpack_whole(const NtChunk *chunk, gpointer user_data, GError **error)
{
    NtOriginals *originals = user_data;
    if (!nt_chunk_read_images(originals->store, chunk, originals->images, error))
        return FALSE;
    nt_put_slice(g_string_truncate(originals->records, 0), nt_slice_of_buffer(chunk->records));
    NtUnpacker unpacker;
    nt_chunk_unpack(&(NtChunk){.records = originals->records, .arrivals = chunk->arrivals}, 0,
                    originals->images, &unpacker);
    while (nt_unpacker_next(&unpacker, NULL) == NT_UNPACKED_RECORD)
        g_array_append_val(originals->unpacked, unpacker.record);
    return FALSE;
}

const NtRecord *nt_originals_read(NtOriginals *originals, const NtJournalRow *chunk, guint32 index,
                                  GError **error)
{
    if (!originals->unpacked->len || memcmp(chunk, &originals->row, sizeof *chunk) != 0) {
        guint8 stop[NT_JOURNAL_ROW_BYTES + 1] = {0};
        memcpy(stop, chunk, sizeof *chunk);
        NtScan scan = {.start = nt_slice(chunk, sizeof *chunk),
                       .stop = nt_slice(stop, sizeof stop)};
        g_array_set_size(originals->unpacked, 0);
        originals->row = *chunk;
        if (!nt_journal_scan(originals->store, &scan, unpack_whole, originals, error))
            return NULL;
    }
    if (index < originals->unpacked->len)
        return &g_array_index(originals->unpacked, NtRecord, index);
    g_set_error(error, NT_ERROR, NT_ERROR_NOT_FOUND, "the journal has no such record");
    return NULL;
}

gboolean nt_entry_read_image(NtTables *tables, const NtJournalRow *chunk, guint32 index,
                             GString *image, NtImageFormat *format, GError **error)
{
    g_autoptr(NtOriginals) originals = nt_originals_new(tables);
    const NtRecord *record = nt_originals_read(originals, chunk, index, error);
    if (!record)
        return FALSE;
    nt_put_slice(g_string_truncate(image, 0), record->image);
    *format = record->image_format;
    return image->len > 0 || nt_fail(error, NT_ERROR_NOT_FOUND, "there is no such image");
}
