#include "lib/query/statistics.h"

#include "lib/base/error.h"

typedef struct {
    const NtStatisticsQuery *query;
    GStringChunk *bytes;
    GHashTable *groups;
    GPtrArray *rows;
} Summing;

/* Texts are interned, so their addresses stand for them. */
static guint group_hash(gconstpointer data)
{
    const NtQuarter *group = data;
    return g_int64_hash(&group->start_ms) * 31 + g_direct_hash(group->device.data) * 7 +
           g_direct_hash(group->branch.data) * 3 + g_direct_hash(group->currency.data);
}

static gboolean group_equal(gconstpointer a, gconstpointer b)
{
    const NtQuarter *left = a, *right = b;
    return left->start_ms == right->start_ms && left->device.data == right->device.data &&
           left->branch.data == right->branch.data && left->currency.data == right->currency.data;
}

static int compare_groups(gconstpointer a, gconstpointer b)
{
    const NtQuarter *left = *(NtQuarter *const *)a, *right = *(NtQuarter *const *)b;
    int order = (left->start_ms > right->start_ms) - (left->start_ms < right->start_ms);
    if (!order)
        order = nt_slice_compare(left->device, right->device);
    if (!order)
        order = nt_slice_compare(left->branch, right->branch);
    return order ? order : nt_slice_compare(left->currency, right->currency);
}

static NtSlice intern(GStringChunk *bytes, NtSlice text, gboolean wanted)
{
    char terminated[NT_TEXT_BYTES_MAX + 1] = "";
    if (wanted && text.len)
        g_snprintf(terminated, sizeof terminated, "%.*s", NT_SLICE_ARGS(text));
    return nt_slice_of_text(g_string_chunk_insert_const(bytes, terminated));
}

static gint64 start_of_period(const NtStatisticsQuery *query, gint64 time_ms)
{
    gint64 local_ms = time_ms + (gint64)nt_time_zone_offset_minutes(query->zone, time_ms) * 60000;
    if (query->period == NT_PER_HOUR)
        return time_ms - local_ms % NT_HOUR_MS;
    return query->period == NT_PER_DAY ? local_ms - local_ms % (24 * NT_HOUR_MS) : 0;
}

static gboolean add_quarter(const NtQuarter *quarter, gpointer user_data, GError **error)
{
    Summing *summing = user_data;
    const NtStatisticsQuery *query = summing->query;
    NtRecord record = {.time_ms = quarter->start_ms,
                       .text = {[NT_TEXT_DEVICE] = quarter->device,
                                [NT_TEXT_BRANCH] = quarter->branch,
                                [NT_TEXT_CURRENCY] = quarter->currency}};
    if (!nt_filter_apply(query->filter, &record))
        return TRUE;
    NtQuarter key = {
        .device =
            intern(summing->bytes, record.text[NT_TEXT_DEVICE], query->grouping == NT_BY_DEVICE),
        .branch =
            intern(summing->bytes, record.text[NT_TEXT_BRANCH], query->grouping != NT_BY_BANK),
        .currency = intern(summing->bytes, quarter->currency, TRUE),
        .start_ms = start_of_period(query, quarter->start_ms),
    };
    NtQuarter *group = g_hash_table_lookup(summing->groups, &key);
    if (!group && summing->rows->len == NT_STATISTICS_ROWS_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE,
                       "the answer has over %d rows: narrow the period or group more coarsely",
                       NT_STATISTICS_ROWS_MAX);
    if (!group) {
        group = g_memdup2(&key, sizeof key);
        g_hash_table_add(summing->groups, group);
        g_ptr_array_add(summing->rows, group);
    }
    nt_counts_add(&group->counts, &quarter->counts);
    return TRUE;
}

static GArray *ids_of(const NtAtlas *atlas, NtSlice name)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(NtSlice));
    g_array_append_val(ids, name);
    const json_t *device =
        json_object_getn(nt_atlas_devices(atlas), (const char *)name.data, name.len);
    const json_t *aliases = json_object_get(device, "aliases");
    for (gsize i = 0; i < json_array_size(aliases); i++) {
        NtSlice id = nt_slice_of_text(nt_json_text(json_array_get(aliases, i), "id"));
        g_array_append_val(ids, id);
    }
    return ids;
}

GPtrArray *nt_statistics(NtTables *tables, const NtStatisticsQuery *query, GStringChunk *bytes,
                         GError **error)
{
    const NtFilter *filter = query->filter;
    NtSlice device = filter->text[NT_TEXT_DEVICE];
    g_autoptr(GArray) ids = device.len ? ids_of(filter->atlas, device) : NULL;
    g_autoptr(GHashTable) groups = g_hash_table_new(group_hash, group_equal);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    if (!nt_series_read(tables, ids, filter->from_ms, filter->to_ms, add_quarter,
                        &(Summing){query, bytes, groups, rows}, error))
        return NULL;
    g_ptr_array_sort(rows, compare_groups);
    return g_steal_pointer(&rows);
}
