/* Once the table is full, its entries and each later record's go into hash partitions on disk.
 * A partition fits the table, so each can be counted alone. It keeps its entries in input order,
 * so on replay a record's ordinal is in the next entry of its partition. */
#include "lib/read/ordinals.h"

#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/block/records.h"

#include <errno.h>
#include <stdio.h>

enum {
    PARTITIONS = 256,
    PAGE_ENTRIES = 512,
    CHUNK_BYTES = 256 * 1024,
    FIRST_SLOTS = 256,
};

/* 96 bits of a fingerprint. In a partition, `count` is first how many records the entry stands
 * for, and after counting how many came before it. */
typedef struct {
    guint64 low;
    guint32 high;
    guint32 count;
} Entry;

typedef struct {
    Entry *slots;
    gsize capacity, used;
} Table;

typedef struct {
    Entry page[PAGE_ENTRIES];
    GArray *page_offsets;
    guint64 entries;
    guint64 next;        /* to replay; the entries before the first came from the table */
    guint64 loaded_page; /* plus one */
    gboolean has_repeats;
} Partition;

typedef struct {
    guint64 offset;
    guint32 bytes, records; /* packed records, then each one's partition */
} Chunk;

struct NtOrdinals {
    NtRecordFunc deliver;
    gpointer user_data;
    gsize distinct_max;
    Table table;
    /* Only once the table has been full. */
    FILE *file;
    guint64 file_bytes;
    Partition *partitions;
    GArray *chunks;
    NtPacker *packer;
    GString *chunk, *chunk_partitions;
};

static Entry *table_slot(const Table *table, const Entry *entry)
{
    for (gsize at = entry->low;; at++) {
        Entry *slot = &table->slots[at & (table->capacity - 1)];
        if (slot->count == 0 || (slot->low == entry->low && slot->high == entry->high))
            return slot;
    }
}

static void table_grow(Table *table)
{
    Table old = *table;
    table->capacity = MAX(FIRST_SLOTS, 2 * old.capacity);
    table->slots = g_new0(Entry, table->capacity);
    for (gsize i = 0; i < old.capacity; i++)
        if (old.slots[i].count)
            *table_slot(table, &old.slots[i]) = old.slots[i];
    g_free(old.slots);
}

/* Adds the entry's count, and returns the count before it. */
static guint32 table_add(Table *table, const Entry *entry)
{
    if (table->used >= table->capacity / 4 * 3)
        table_grow(table);
    Entry *slot = table_slot(table, entry);
    guint32 before = slot->count;
    table->used += before == 0;
    *slot = (Entry){entry->low, entry->high, before + entry->count};
    return before;
}

static void table_empty(Table *table, guint64 expected)
{
    gsize capacity = FIRST_SLOTS;
    while (capacity < 2 * expected && capacity < table->capacity)
        capacity *= 2;
    /* A smaller table stays in the processor's cache. */
    g_free(table->slots);
    *table = (Table){g_new0(Entry, capacity), capacity, 0};
}

static gboolean file_fault(GError **error)
{
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "cannot use a temporary file in %s (TMPDIR): %s",
                   g_get_tmp_dir(), g_strerror(errno ? errno : EIO));
}

static gboolean write_at(NtOrdinals *ordinals, guint64 offset, const void *data, gsize len,
                         GError **error)
{
    ordinals->file_bytes = MAX(ordinals->file_bytes, offset + len);
    return (fseeko(ordinals->file, (off_t)offset, SEEK_SET) == 0 &&
            fwrite(data, 1, len, ordinals->file) == len) ||
           file_fault(error);
}

static gboolean read_at(NtOrdinals *ordinals, guint64 offset, void *data, gsize len, GError **error)
{
    return (fseeko(ordinals->file, (off_t)offset, SEEK_SET) == 0 &&
            fread(data, 1, len, ordinals->file) == len) ||
           file_fault(error);
}

static gboolean write_new_page(NtOrdinals *ordinals, Partition *partition, GError **error)
{
    g_array_append_val(partition->page_offsets, ordinals->file_bytes);
    return write_at(ordinals, ordinals->file_bytes, partition->page, sizeof partition->page, error);
}

static guint64 page_offset(const Partition *partition, guint64 page)
{
    return g_array_index(partition->page_offsets, guint64, page);
}

static gboolean read_page(NtOrdinals *ordinals, Partition *partition, guint64 page, GError **error)
{
    partition->loaded_page = page + 1;
    return read_at(ordinals, page_offset(partition, page), partition->page, sizeof partition->page,
                   error);
}

static gboolean partition_add(NtOrdinals *ordinals, const Entry *entry, GError **error)
{
    Partition *partition = &ordinals->partitions[entry->high % PARTITIONS];
    partition->page[partition->entries++ % PAGE_ENTRIES] = *entry;
    return partition->entries % PAGE_ENTRIES || write_new_page(ordinals, partition, error);
}

static gboolean start_spill(NtOrdinals *ordinals, GError **error)
{
    if (!(ordinals->file = nt_scratch_open(error)))
        return FALSE;
    (void)setvbuf(ordinals->file, NULL, _IONBF, 0);
    ordinals->chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    ordinals->packer = nt_packer_new();
    ordinals->chunk = g_string_new(NULL);
    ordinals->chunk_partitions = g_string_new(NULL);
    ordinals->partitions = g_new0(Partition, PARTITIONS);
    for (int i = 0; i < PARTITIONS; i++)
        ordinals->partitions[i].page_offsets = g_array_new(FALSE, FALSE, sizeof(guint64));
    const Table *table = &ordinals->table;
    for (gsize i = 0; i < table->capacity; i++)
        if (table->slots[i].count && !partition_add(ordinals, &table->slots[i], error))
            return FALSE;
    for (int i = 0; i < PARTITIONS; i++)
        ordinals->partitions[i].next = ordinals->partitions[i].entries;
    return TRUE;
}

static gboolean write_chunk(NtOrdinals *ordinals, GError **error)
{
    GString *bytes = g_string_truncate(ordinals->chunk, 0);
    nt_packer_finish(ordinals->packer, bytes, bytes);
    Chunk chunk = {ordinals->file_bytes, bytes->len, ordinals->chunk_partitions->len};
    g_array_append_val(ordinals->chunks, chunk);
    nt_put_slice(bytes, nt_slice_of_buffer(ordinals->chunk_partitions));
    g_string_truncate(ordinals->chunk_partitions, 0);
    return write_at(ordinals, chunk.offset, bytes->str, bytes->len, error);
}

NtOrdinals *nt_ordinals_new(gsize distinct_in_memory, NtRecordFunc deliver, gpointer user_data)
{
    NtOrdinals *ordinals = g_new0(NtOrdinals, 1);
    ordinals->deliver = deliver;
    ordinals->user_data = user_data;
    ordinals->distinct_max = distinct_in_memory ? distinct_in_memory : NT_ORDINALS_IN_MEMORY;
    return ordinals;
}

void nt_ordinals_free(NtOrdinals *ordinals)
{
    if (ordinals->file) {
        (void)fclose(ordinals->file);
        for (int i = 0; i < PARTITIONS; i++)
            g_array_unref(ordinals->partitions[i].page_offsets);
        g_free(ordinals->partitions);
        g_array_unref(ordinals->chunks);
        nt_packer_free(ordinals->packer);
        g_string_free(ordinals->chunk, TRUE);
        g_string_free(ordinals->chunk_partitions, TRUE);
    }
    g_free(ordinals->table.slots);
    g_free(ordinals);
}

gboolean nt_ordinals_add(NtOrdinals *ordinals, NtRecord *record, GError **error)
{
    NtFingerprint fingerprint = nt_record_fingerprint(record);
    Entry entry = {fingerprint.low, (guint32)fingerprint.high, 1};
    if (ordinals->table.used < ordinals->distinct_max) {
        record->ordinal = table_add(&ordinals->table, &entry);
        return ordinals->deliver(record, ordinals->user_data, error);
    }
    if (!ordinals->file && !start_spill(ordinals, error))
        return FALSE;
    record->ordinal = 0;
    nt_packer_add(ordinals->packer, record);
    nt_put_byte(ordinals->chunk_partitions, entry.high % PARTITIONS);
    return partition_add(ordinals, &entry, error) &&
           (nt_packer_bytes(ordinals->packer) < CHUNK_BYTES || write_chunk(ordinals, error));
}

/* Counts one share of a partition; there is more than one only past some 40 million records. */
static gboolean count_share(NtOrdinals *ordinals, Partition *partition, guint share, guint shares,
                            GError **error)
{
    table_empty(&ordinals->table, partition->entries / shares);
    for (guint64 page = 0; page < partition->page_offsets->len; page++) {
        if (!read_page(ordinals, partition, page, error))
            return FALSE;
        gsize entries = MIN(PAGE_ENTRIES, partition->entries - page * PAGE_ENTRIES);
        for (Entry *entry = partition->page; entry < partition->page + entries; entry++) {
            if (shares == 1 || entry->high / PARTITIONS % shares == share) {
                entry->count = table_add(&ordinals->table, entry);
                partition->has_repeats |= entry->count != 0;
            }
        }
        if (!write_at(ordinals, page_offset(partition, page), partition->page,
                      sizeof partition->page, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean count_partition(NtOrdinals *ordinals, Partition *partition, GError **error)
{
    if (partition->entries % PAGE_ENTRIES && !write_new_page(ordinals, partition, error))
        return FALSE;
    guint shares = 1 + partition->entries / (ordinals->distinct_max / 8 * 7 + 1);
    for (guint share = 0; share < shares; share++)
        if (!count_share(ordinals, partition, share, shares, error))
            return FALSE;
    return TRUE;
}

static gboolean next_ordinal(NtOrdinals *ordinals, Partition *partition, guint32 *ordinal,
                             GError **error)
{
    *ordinal = 0;
    if (!partition->has_repeats)
        return TRUE;
    guint64 page = partition->next / PAGE_ENTRIES;
    if (partition->loaded_page != page + 1 && !read_page(ordinals, partition, page, error))
        return FALSE;
    *ordinal = partition->page[partition->next++ % PAGE_ENTRIES].count;
    return TRUE;
}

static gboolean replay_chunk(NtOrdinals *ordinals, const Chunk *chunk, GError **error)
{
    GString *bytes = g_string_set_size(ordinals->chunk, chunk->bytes + chunk->records);
    if (!read_at(ordinals, chunk->offset, bytes->str, bytes->len, error))
        return FALSE;
    const guint8 *partitions = (const guint8 *)bytes->str + chunk->bytes;
    NtUnpacker unpacker;
    nt_unpacker_init(&unpacker, nt_slice(bytes->str, chunk->bytes), 0);
    for (guint32 i = 0; i < chunk->records; i++) {
        if (nt_unpacker_next(&unpacker, NULL) != NT_UNPACKED_RECORD)
            return nt_fail(error, NT_ERROR_UNAVAILABLE, "a temporary file did not read back");
        NtRecord record = unpacker.record;
        if (!next_ordinal(ordinals, &ordinals->partitions[partitions[i]], &record.ordinal, error) ||
            !ordinals->deliver(&record, ordinals->user_data, error))
            return FALSE;
    }
    return TRUE;
}

gboolean nt_ordinals_finish(NtOrdinals *ordinals, GError **error)
{
    if (!ordinals->file)
        return TRUE;
    if (!write_chunk(ordinals, error))
        return FALSE;
    for (int i = 0; i < PARTITIONS; i++)
        if (!count_partition(ordinals, &ordinals->partitions[i], error))
            return FALSE;
    for (guint i = 0; i < ordinals->chunks->len; i++)
        if (!replay_chunk(ordinals, &g_array_index(ordinals->chunks, Chunk, i), error))
            return FALSE;
    return TRUE;
}
