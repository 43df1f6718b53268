/* The latest records are counted in memory, in two generations. When the newer is full, the older
 * retires to disk. Identical records have the same device and time, so a record outside the times
 * that have retired for its device needs nothing from there. Machines write in order of time, so
 * that is nearly always so. From the first record for which it is not, all are held on disk. */
#include "lib/read/ordinals/ordinals.h"

#include "lib/read/ordinals/spill.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    /* Times are kept by periods of about a week, so one wrong date stretches no range far. */
    PERIOD_SHIFT = 29,
    /* Once records retire anyway, small generations are faster: they stay in the processor's cache.
     * One ends when this share of the limit has passed without any need of the older. */
    QUIET_SHARE = 64,
};

typedef struct {
    gint64 first_ms, last_ms;
} Range;

static const Range NO_TIMES = {G_MAXINT64, G_MININT64};

/* The times of one device in one period. Two that share a key only make the ranges wider. */
typedef struct {
    guint64 key;
    guint64 generation; /* that `newer` is of */
    Range newer, older, retired;
} Period;

struct NtOrdinals {
    NtRecordFunc deliver;
    gpointer user_data;
    gsize distinct_max;
    guint64 generation;
    NtTally newer, older;
    gsize quiet;         /* records since the last that lay within the older's times */
    GHashTable *periods; /* a set of Period */
    Period *last_period;
    NtSpill *spill; /* NULL until something retires */
    gboolean is_holding;
};

NtOrdinals *nt_ordinals_new(gsize distinct_in_memory, NtRecordFunc deliver, gpointer user_data)
{
    NtOrdinals *ordinals = g_new0(NtOrdinals, 1);
    ordinals->deliver = deliver;
    ordinals->user_data = user_data;
    ordinals->distinct_max = distinct_in_memory ? distinct_in_memory : NT_ORDINALS_IN_MEMORY;
    ordinals->periods = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return ordinals;
}

void nt_ordinals_free(NtOrdinals *ordinals)
{
    g_clear_pointer(&ordinals->spill, nt_spill_free);
    g_hash_table_unref(ordinals->periods);
    nt_tally_clear(&ordinals->newer);
    nt_tally_clear(&ordinals->older);
    g_free(ordinals);
}

static gboolean holds(Range range, gint64 time_ms)
{
    return range.first_ms <= time_ms && time_ms <= range.last_ms;
}

static Range joined(Range a, Range b)
{
    return (Range){MIN(a.first_ms, b.first_ms), MAX(a.last_ms, b.last_ms)};
}

static void age(Period *period, guint64 generation)
{
    for (guint64 steps = MIN(generation - period->generation, 2); steps > 0; steps--) {
        period->retired = joined(period->retired, period->older);
        period->older = period->newer;
        period->newer = NO_TIMES;
    }
    period->generation = generation;
}

/* NULL if there are too many to keep. */
static Period *period_of(NtOrdinals *ordinals, const NtRecord *record)
{
    NtSlice device = record->text[NT_TEXT_DEVICE];
    guint64 key = XXH3_64bits(device.data, device.len) + ((guint64)record->time_ms >> PERIOD_SHIFT);
    if (ordinals->last_period && ordinals->last_period->key == key)
        return ordinals->last_period;
    Period *period = g_hash_table_lookup(ordinals->periods, &key);
    if (!period && g_hash_table_size(ordinals->periods) < ordinals->distinct_max / 2) {
        period = g_memdup2(&(Period){key, ordinals->generation, NO_TIMES, NO_TIMES, NO_TIMES},
                           sizeof *period);
        g_hash_table_add(ordinals->periods, period);
    }
    if (period)
        age(period, ordinals->generation);
    return ordinals->last_period = period;
}

static gboolean retire(NtOrdinals *ordinals, NtTally *tally, GError **error)
{
    if (!ordinals->spill)
        ordinals->spill = nt_spill_new(ordinals->distinct_max, error);
    return ordinals->spill && nt_spill_take_counts(ordinals->spill, tally, error);
}

static gboolean generation_is_over(const NtOrdinals *ordinals)
{
    return ordinals->newer.used >= ordinals->distinct_max / 2 ||
           (ordinals->spill && ordinals->quiet > ordinals->distinct_max / QUIET_SHARE);
}

static gboolean start_generation(NtOrdinals *ordinals, GError **error)
{
    if (ordinals->older.used && !retire(ordinals, &ordinals->older, error))
        return FALSE;
    NtTally emptied = ordinals->older;
    ordinals->older = ordinals->newer;
    ordinals->newer = emptied;
    ordinals->generation++;
    ordinals->quiet = 0;
    ordinals->last_period = NULL;
    return TRUE;
}

static gboolean start_holding(NtOrdinals *ordinals, GError **error)
{
    ordinals->is_holding =
        retire(ordinals, &ordinals->older, error) && retire(ordinals, &ordinals->newer, error);
    nt_tally_clear(&ordinals->older);
    nt_tally_clear(&ordinals->newer);
    return ordinals->is_holding;
}

gboolean nt_ordinals_add(NtOrdinals *ordinals, NtRecord *record, GError **error)
{
    NtFingerprint fingerprint = nt_record_fingerprint(record);
    NtTallyEntry entry = {fingerprint.low, (guint32)fingerprint.high, 1};
    Period *period = ordinals->is_holding ? NULL : period_of(ordinals, record);
    if (!period || holds(period->retired, record->time_ms)) {
        record->ordinal = 0;
        return (ordinals->is_holding || start_holding(ordinals, error)) &&
               nt_spill_hold(ordinals->spill, record, &entry, error);
    }
    period->newer = joined(period->newer, (Range){record->time_ms, record->time_ms});
    record->ordinal = nt_tally_add(&ordinals->newer, &entry);
    ordinals->quiet++;
    if (holds(period->older, record->time_ms)) {
        record->ordinal += nt_tally_count(&ordinals->older, &entry);
        ordinals->quiet = 0;
    }
    return ordinals->deliver(record, ordinals->user_data, error) &&
           (!generation_is_over(ordinals) || start_generation(ordinals, error));
}

gboolean nt_ordinals_finish(NtOrdinals *ordinals, GError **error)
{
    return !ordinals->is_holding ||
           nt_spill_finish(ordinals->spill, ordinals->deliver, ordinals->user_data, error);
}
