#include "lib/read/ordinals/tally.h"

#include <string.h>

enum {
    FIRST_SLOTS = 256
};

static NtTallyEntry *find_slot(const NtTally *tally, const NtTallyEntry *entry)
{
    for (gsize at = entry->low;; at++) {
        NtTallyEntry *slot = &tally->slots[at & (tally->capacity - 1)];
        if (slot->count == 0 || (slot->low == entry->low && slot->high == entry->high))
            return slot;
    }
}

static void grow(NtTally *tally)
{
    NtTally old = *tally;
    tally->capacity = MAX(FIRST_SLOTS, 2 * old.capacity);
    tally->slots = g_new0(NtTallyEntry, tally->capacity);
    for (gsize i = 0; i < old.capacity; i++)
        if (old.slots[i].count)
            *find_slot(tally, &old.slots[i]) = old.slots[i];
    g_free(old.slots);
}

guint32 nt_tally_add(NtTally *tally, const NtTallyEntry *entry)
{
    if (tally->used >= tally->capacity / 4 * 3)
        grow(tally);
    NtTallyEntry *slot = find_slot(tally, entry);
    guint32 before = slot->count;
    tally->used += before == 0;
    *slot = (NtTallyEntry){entry->low, entry->high, before + entry->count};
    return before;
}

guint32 nt_tally_count(const NtTally *tally, const NtTallyEntry *entry)
{
    return tally->used ? find_slot(tally, entry)->count : 0;
}

void nt_tally_empty(NtTally *tally)
{
    if (tally->used < tally->capacity / 8)
        nt_tally_clear(tally);
    if (tally->used)
        memset(tally->slots, 0, tally->capacity * sizeof *tally->slots);
    tally->used = 0;
}

void nt_tally_clear(NtTally *tally)
{
    g_free(tally->slots);
    *tally = (NtTally){0};
}
