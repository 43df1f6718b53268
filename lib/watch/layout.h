/* The bytes of a watch index, which its builder and its matcher share. Numbers are big-endian.
 *
 *   head      magic, edition (8), and 4 bytes each for entries, slots, filter words, detail bytes
 *   shapes    NT_WATCH_SHAPES_MAX times a length (1) and a mask of unknown places (2)
 *   filter    a Bloom filter of the slots' patterns
 *   slots     a pattern (16) and where its detail starts (4), sorted by length, then forwards
 *   backward  the slots' numbers (4), sorted by length, then from the last character backwards
 *   details   a length (2), a list's name, and an entry with no note; only a range keeps its ends
 *
 * A serial is a pattern with no unknown place. A range has a slot for each of its covers. */
#pragma once

#include "lib/note/serial.h"

#include <xxhash.h>

#define NT_WATCH_MAGIC "NTWL0001"

enum {
    NT_WATCH_MAGIC_BYTES = sizeof NT_WATCH_MAGIC - 1,
    /* With more shapes than this, the filter would cost more than it saves. */
    NT_WATCH_SHAPES_MAX = 128,
    NT_WATCH_SHAPE_BYTES = 3,
    /* Stands for the number of shapes where there are too many. */
    NT_WATCH_SHAPES_MANY = 255,
    NT_WATCH_HEAD_BYTES =
        NT_WATCH_MAGIC_BYTES + 8 + 4 * 4 + 1 + NT_WATCH_SHAPES_MAX * NT_WATCH_SHAPE_BYTES,
    NT_WATCH_SLOT_BYTES = sizeof(NtSerial) + 4,
    NT_WATCH_WORD_BYTES = 8,
    NT_WATCH_DETAIL_BYTES_MAX = 1024,
};

/* The bits that a pattern sets, all in one word so that a probe is one cache miss. */
typedef struct {
    gsize word_at;
    guint64 bits;
} NtFilterProbe;

static inline NtFilterProbe nt_filter_probe(const NtSerial *pattern, guint32 words)
{
    guint64 hash = XXH3_64bits(pattern, sizeof *pattern), bits = 0;
    for (guint i = 0; i < 5; i++)
        bits |= G_GUINT64_CONSTANT(1) << (hash >> 6 * i & 63);
    return (NtFilterProbe){((hash >> 32) * words >> 32) * NT_WATCH_WORD_BYTES, GUINT64_TO_LE(bits)};
}
