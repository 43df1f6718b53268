/* Counts identical records by their fingerprints, in memory. */
#pragma once

#include <glib.h>

/* 96 bits of a fingerprint, and how many records it stands for. */
typedef struct {
    guint64 low;
    guint32 high;
    guint32 count;
} NtTallyEntry;

/* Start it as zeros. A slot with a count of 0 is free. */
typedef struct {
    NtTallyEntry *slots;
    gsize capacity, used;
} NtTally;

/* Adds the entry's count, and returns the count before it. */
guint32 nt_tally_add(NtTally *tally, const NtTallyEntry *entry);
guint32 nt_tally_count(const NtTally *tally, const NtTallyEntry *entry);
/* Forgets the counts and keeps the room if it was needed. */
void nt_tally_empty(NtTally *tally);
void nt_tally_clear(NtTally *tally);
