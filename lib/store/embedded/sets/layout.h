/* The bytes of a cell set, which docs/architecture.md draws. Private to this folder. */
#pragma once

#include "lib/store/embedded/sets/set.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define NT_SET_MAGIC "NTCS\1"

enum {
    NT_SET_MAGIC_BYTES = 5,
    NT_SET_PAGE_CELLS = 32,
    NT_SET_SEGMENT_PAGES = 1024,
    NT_SET_PAGE_ENTRY_BYTES = NT_NOTE_ROW_BYTES + 4,
    NT_SET_SEGMENT_ENTRY_BYTES = NT_NOTE_ROW_BYTES + 8 + 8 + 4 + 4,
    NT_SET_FOOTER_BYTES = NT_SET_MAGIC_BYTES + 6 * 8 + 8,
    NT_SET_CHUNK_BYTES = 4096,
    NT_SET_SAME_ROW = 0xFF, /* no other cell shares 15 bytes and brings 16 */
};

/* A row as a number, so that comparing and splicing take a few instructions. */
__extension__ typedef unsigned __int128 NtRowNumber;
#define NT_ROW_NUMBER_MAX (~(NtRowNumber)0)

static inline NtRowNumber nt_row_number(const guint8 *row)
{
    guint64 halves[2];
    memcpy(halves, row, sizeof halves);
    return (NtRowNumber)GUINT64_FROM_BE(halves[0]) << 64 | GUINT64_FROM_BE(halves[1]);
}

static inline void nt_row_number_store(guint8 *row, NtRowNumber number)
{
    guint64 halves[] = {GUINT64_TO_BE((guint64)(number >> 64)), GUINT64_TO_BE((guint64)number)};
    memcpy(row, halves, sizeof halves);
}

static inline guint32 nt_load_be32(const guint8 *in)
{
    guint32 value;
    memcpy(&value, in, sizeof value);
    return GUINT32_FROM_BE(value);
}

/* How many bytes a cell needs to name one of so many qualifiers. */
static inline guint nt_set_reference_bytes(guint64 qualifiers)
{
    return (g_bit_storage(qualifiers) + 7) / 8;
}

/* A row's bits in a blocked Bloom filter: two in each word of one block. */
typedef struct {
    guint64 words[4];
} NtFilterBlock;

typedef struct {
    guint32 place;
    NtFilterBlock bits;
} NtRowProbe;

static inline NtRowProbe nt_row_probe(const guint8 *row)
{
    guint64 hash = XXH3_64bits(row, NT_NOTE_ROW_BYTES);
    NtRowProbe probe = {.place = (guint32)(hash >> 32)};
    guint64 bits = hash * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15) >> 16;
    for (guint i = 0; i < 4; i++, bits >>= 12)
        probe.bits.words[i] =
            GUINT64_TO_LE((guint64)1 << (bits & 63) | (guint64)1 << (bits >> 6 & 63));
    return probe;
}

static inline guint32 nt_probe_block(const NtRowProbe *probe, guint32 blocks)
{
    return (guint32)((guint64)probe->place * blocks >> 32);
}

static inline guint64 nt_chunk_checksum(const guint8 *bytes, gsize len, guint64 number)
{
    return XXH3_64bits(bytes, len) + number;
}

/* Pages, then their index, then the filter of their rows. */
typedef struct {
    NtRowNumber last_row;
    guint64 pages_at, index_at;
    guint32 pages, filter_blocks;
} NtSegment;

struct NtCellSet {
    char *name;
    GBytes *bytes;
    const guint8 *body; /* the checksums and the footer follow it, so a read may overshoot a row */
    guint64 body_bytes, cells, qualifiers, ends_at;
    guint reference_bytes;
    guint32 segment_count;
    NtSegment *segments;
    NtRowAlphabet alphabet;
    _Atomic guint8 *chunk_is_checked;
};

gboolean nt_cell_set_check_chunks(const NtCellSet *set, guint64 at, guint64 len);

/* These bytes of the body, or NULL if they are damaged or not in it. */
static inline const guint8 *nt_cell_set_span(const NtCellSet *set, guint64 at, guint64 len)
{
    if (G_UNLIKELY(len > set->body_bytes || at > set->body_bytes - len))
        return NULL;
    guint64 chunk = at / NT_SET_CHUNK_BYTES;
    gboolean is_checked = (at + len) / NT_SET_CHUNK_BYTES == chunk && set->chunk_is_checked[chunk];
    return is_checked || nt_cell_set_check_chunks(set, at, len) ? set->body + at : NULL;
}

/* Always FALSE. */
gboolean nt_cell_set_fail_damaged(const NtCellSet *set, GError **error);
