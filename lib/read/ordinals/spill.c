/* Entries go into hash partitions on disk. A partition fits a tally, so each can be counted alone,
 * which turns an entry's count into how many came before it. It keeps its entries in input order,
 * so on replay a record's ordinal is in the next entry of its partition. */
#include "lib/read/ordinals/spill.h"

#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/block/records.h"

#include <errno.h>
#include <stdio.h>

enum {
    PARTITIONS = 256,
    PAGE_ENTRIES = 512,
    CHUNK_BYTES = 256 * 1024,
};

typedef struct {
    NtTallyEntry page[PAGE_ENTRIES];
    GArray *page_offsets;
    guint64 entries;
    guint64 next;        /* to replay; the entries before the first are of no held record */
    guint64 loaded_page; /* plus one */
    gboolean has_repeats;
} Partition;

typedef struct {
    guint64 offset;
    guint32 bytes, records; /* packed records, then each one's partition */
} Chunk;

struct NtSpill {
    gsize distinct_max;
    NtTally tally;
    FILE *file;
    guint64 file_bytes;
    Partition partitions[PARTITIONS];
    GArray *chunks;
    NtPacker *packer;
    GString *chunk, *chunk_partitions;
};

static gboolean file_fault(GError **error)
{
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "cannot use a temporary file in %s (TMPDIR): %s",
                   g_get_tmp_dir(), g_strerror(errno ? errno : EIO));
}

static gboolean write_at(NtSpill *spill, guint64 offset, const void *data, gsize len,
                         GError **error)
{
    spill->file_bytes = MAX(spill->file_bytes, offset + len);
    return (fseeko(spill->file, (off_t)offset, SEEK_SET) == 0 &&
            fwrite(data, 1, len, spill->file) == len) ||
           file_fault(error);
}

static gboolean read_at(NtSpill *spill, guint64 offset, void *data, gsize len, GError **error)
{
    return (fseeko(spill->file, (off_t)offset, SEEK_SET) == 0 &&
            fread(data, 1, len, spill->file) == len) ||
           file_fault(error);
}

static gboolean write_new_page(NtSpill *spill, Partition *partition, GError **error)
{
    g_array_append_val(partition->page_offsets, spill->file_bytes);
    return write_at(spill, spill->file_bytes, partition->page, sizeof partition->page, error);
}

static guint64 page_offset(const Partition *partition, guint64 page)
{
    return g_array_index(partition->page_offsets, guint64, page);
}

static gboolean read_page(NtSpill *spill, Partition *partition, guint64 page, GError **error)
{
    partition->loaded_page = page + 1;
    return read_at(spill, page_offset(partition, page), partition->page, sizeof partition->page,
                   error);
}

static inline gboolean partition_add(NtSpill *spill, const NtTallyEntry *entry, GError **error)
{
    Partition *partition = &spill->partitions[entry->high % PARTITIONS];
    partition->page[partition->entries++ % PAGE_ENTRIES] = *entry;
    return partition->entries % PAGE_ENTRIES || write_new_page(spill, partition, error);
}

static gboolean write_chunk(NtSpill *spill, GError **error)
{
    GString *bytes = g_string_truncate(spill->chunk, 0);
    nt_packer_finish(spill->packer, bytes, bytes);
    Chunk chunk = {spill->file_bytes, bytes->len, spill->chunk_partitions->len};
    g_array_append_val(spill->chunks, chunk);
    nt_put_slice(bytes, nt_slice_of_buffer(spill->chunk_partitions));
    g_string_truncate(spill->chunk_partitions, 0);
    return write_at(spill, chunk.offset, bytes->str, bytes->len, error);
}

NtSpill *nt_spill_new(gsize distinct_in_memory, GError **error)
{
    FILE *file = nt_scratch_open(error);
    if (!file)
        return NULL;
    (void)setvbuf(file, NULL, _IONBF, 0);
    NtSpill *spill = g_new0(NtSpill, 1);
    spill->distinct_max = distinct_in_memory;
    spill->file = file;
    spill->chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    spill->packer = nt_packer_new();
    spill->chunk = g_string_new(NULL);
    spill->chunk_partitions = g_string_new(NULL);
    for (int i = 0; i < PARTITIONS; i++)
        spill->partitions[i].page_offsets = g_array_new(FALSE, FALSE, sizeof(guint64));
    return spill;
}

void nt_spill_free(NtSpill *spill)
{
    (void)fclose(spill->file);
    for (int i = 0; i < PARTITIONS; i++)
        g_array_unref(spill->partitions[i].page_offsets);
    g_array_unref(spill->chunks);
    nt_packer_free(spill->packer);
    g_string_free(spill->chunk, TRUE);
    g_string_free(spill->chunk_partitions, TRUE);
    nt_tally_clear(&spill->tally);
    g_free(spill);
}

gboolean nt_spill_take_counts(NtSpill *spill, NtTally *tally, GError **error)
{
    /* Closing the gaps first needs no branch, and this one could not be predicted. */
    for (gsize i = 0, kept = 0; i < tally->capacity; i++) {
        tally->slots[kept] = tally->slots[i];
        kept += tally->slots[i].count != 0;
    }
    for (gsize i = 0; i < tally->used; i++)
        if (!partition_add(spill, &tally->slots[i], error))
            return FALSE;
    for (int i = 0; i < PARTITIONS; i++)
        spill->partitions[i].next = spill->partitions[i].entries;
    nt_tally_empty(tally);
    return TRUE;
}

gboolean nt_spill_hold(NtSpill *spill, const NtRecord *record, const NtTallyEntry *entry,
                       GError **error)
{
    nt_packer_add(spill->packer, record);
    nt_put_byte(spill->chunk_partitions, entry->high % PARTITIONS);
    return partition_add(spill, entry, error) &&
           (nt_packer_bytes(spill->packer) < CHUNK_BYTES || write_chunk(spill, error));
}

/* Counts one share of a partition; there is more than one only past some 40 million records. */
static gboolean count_share(NtSpill *spill, Partition *partition, guint share, guint shares,
                            GError **error)
{
    nt_tally_empty(&spill->tally);
    for (guint64 page = 0; page < partition->page_offsets->len; page++) {
        if (!read_page(spill, partition, page, error))
            return FALSE;
        gsize entries = MIN(PAGE_ENTRIES, partition->entries - page * PAGE_ENTRIES);
        for (NtTallyEntry *entry = partition->page; entry < partition->page + entries; entry++) {
            if (shares == 1 || entry->high / PARTITIONS % shares == share) {
                entry->count = nt_tally_add(&spill->tally, entry);
                partition->has_repeats |= entry->count != 0;
            }
        }
        if (!write_at(spill, page_offset(partition, page), partition->page, sizeof partition->page,
                      error))
            return FALSE;
    }
    return TRUE;
}

static gboolean count_partition(NtSpill *spill, Partition *partition, GError **error)
{
    if (partition->entries % PAGE_ENTRIES && !write_new_page(spill, partition, error))
        return FALSE;
    guint shares = 1 + partition->entries / (spill->distinct_max / 8 * 7 + 1);
    for (guint share = 0; share < shares; share++)
        if (!count_share(spill, partition, share, shares, error))
            return FALSE;
    return TRUE;
}

static gboolean next_ordinal(NtSpill *spill, Partition *partition, guint32 *ordinal, GError **error)
{
    *ordinal = 0;
    if (!partition->has_repeats)
        return TRUE;
    guint64 page = partition->next / PAGE_ENTRIES;
    if (partition->loaded_page != page + 1 && !read_page(spill, partition, page, error))
        return FALSE;
    *ordinal = partition->page[partition->next++ % PAGE_ENTRIES].count;
    return TRUE;
}

static gboolean replay_chunk(NtSpill *spill, const Chunk *chunk, NtRecordFunc deliver,
                             gpointer user_data, GError **error)
{
    GString *bytes = g_string_set_size(spill->chunk, chunk->bytes + chunk->records);
    if (!read_at(spill, chunk->offset, bytes->str, bytes->len, error))
        return FALSE;
    const guint8 *partitions = (const guint8 *)bytes->str + chunk->bytes;
    NtUnpacker unpacker;
    nt_unpacker_init(&unpacker, nt_slice(bytes->str, chunk->bytes), 0);
    for (guint32 i = 0; i < chunk->records; i++) {
        if (nt_unpacker_next(&unpacker, NULL) != NT_UNPACKED_RECORD)
            return nt_fail(error, NT_ERROR_UNAVAILABLE, "a temporary file did not read back");
        NtRecord record = unpacker.record;
        if (!next_ordinal(spill, &spill->partitions[partitions[i]], &record.ordinal, error) ||
            !deliver(&record, user_data, error))
            return FALSE;
    }
    return TRUE;
}

gboolean nt_spill_finish(NtSpill *spill, NtRecordFunc deliver, gpointer user_data, GError **error)
{
    if (!write_chunk(spill, error))
        return FALSE;
    for (int i = 0; i < PARTITIONS; i++)
        if (!count_partition(spill, &spill->partitions[i], error))
            return FALSE;
    for (guint i = 0; i < spill->chunks->len; i++)
        if (!replay_chunk(spill, &g_array_index(spill->chunks, Chunk, i), deliver, user_data,
                          error))
            return FALSE;
    return TRUE;
}
