#include "sink/api/fsn_answer.h"

#include "lib/base/error.h"
#include "lib/query/page.h"
#include "lib/query/timeline.h"
#include "lib/read/fsn.h"

#include <errno.h>

enum {
    NAMED_MAX = 20, /* they travel in a header */
    HOUR_MS = 3600 * 1000,
};

struct NtFsnAnswer {
    NtCall *call;
    NtOriginals *originals;
    guint32 written;
    gint64 lost[NT_FSN_LOSSES];
    json_t *left_out;
};

NtFsnAnswer *nt_fsn_answer_start(NtCall *call)
{
    if (g_strcmp0(nt_call_text(call, "format"), "fsn") != 0)
        return NULL;
    call->content_type = "application/octet-stream";
    call->rows = (NtRows){0};
    nt_fsn_write_head(call->answer, NT_FSN_2013, TRUE, 0, nt_slice(NULL, 0));
    NtFsnAnswer *answer = g_new(NtFsnAnswer, 1);
    *answer = (NtFsnAnswer){
        .call = call, .originals = nt_originals_new(call->sink->tables), .left_out = json_array()};
    return answer;
}

void nt_fsn_answer_free(NtFsnAnswer *answer)
{
    nt_originals_free(answer->originals);
    json_decref(answer->left_out);
    g_free(answer);
}

static void name_left_out(NtFsnAnswer *answer, const NtRecord *record)
{
    char serial[NT_SERIAL_TEXT_BYTES], time[NT_TIME_TEXT_BYTES];
    nt_time_format(nt_record_time(record), record->offset_minutes, time);
    const char *what = nt_serial_format(&record->serial, serial) ? serial : "status";
    if (json_array_size(answer->left_out) < NAMED_MAX)
        json_array_append_new(answer->left_out, json_sprintf("%s at %s", what, time));
}

gboolean nt_fsn_answer_put(NtFsnAnswer *answer, const NtEntry *entry, GError **error)
{
    const NtRecord *original =
        nt_originals_read(answer->originals, &entry->chunk, entry->index, error);
    if (!original)
        return FALSE;
    guint losses = nt_fsn_losses(original);
    for (guint loss = 0; loss < NT_FSN_LOSSES; loss++)
        answer->lost[loss] += losses >> loss & 1;
    answer->call->rows.count++;
    if (losses & NT_FSN_LEFT_OUT) {
        name_left_out(answer, &entry->record);
        return TRUE;
    }
    nt_fsn_write_record(answer->call->answer, NT_FSN_2013, TRUE, original);
    answer->written++;
    nt_call_relieve(answer->call);
    return TRUE;
}

static GBytes *identity_of(const NtRecord *record)
{
    NtRecord own = *record;
    /* The registry may have put a branch in, so the two tables need not agree on it. */
    own.text[NT_TEXT_BRANCH].len = 0;
    NtFingerprint identity = nt_record_fingerprint(&own);
    identity.low += record->ordinal;
    return g_bytes_new(&identity, sizeof identity);
}

static int by_device_and_hour(gconstpointer a, gconstpointer b)
{
    const NtRecord *left = *(const NtRecord *const *)a, *right = *(const NtRecord *const *)b;
    int order = nt_slice_compare(left->text[NT_TEXT_DEVICE], right->text[NT_TEXT_DEVICE]);
    return order ? order : (int)(nt_record_time(right) / HOUR_MS - nt_record_time(left) / HOUR_MS);
}

static void add_wanted(GHashTable *wanted, const NtRecord *record)
{
    GBytes *identity = identity_of(record);
    guint *count = g_hash_table_lookup(wanted, identity);
    g_hash_table_insert(wanted, identity,
                        g_memdup2(&(guint){count ? *count + 1 : 1}, sizeof *count));
}

/* Reads the hour once, however many of `records` it holds. */
static gboolean put_hour(NtFsnAnswer *answer, gpointer *records, guint left, NtFilter filter,
                         GError **error)
{
    g_autoptr(GHashTable) wanted =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    for (guint i = 0; i < left; i++)
        add_wanted(wanted, records[i]);
    const NtRecord *first = records[0];
    filter.from_ms = nt_record_time(first) / HOUR_MS * HOUR_MS;
    filter.to_ms = filter.from_ms + HOUR_MS;
    NtSlice device = filter.text[NT_TEXT_DEVICE] = first->text[NT_TEXT_DEVICE];
    g_autoptr(NtTimeline) timeline =
        nt_timeline_new(answer->call->sink->tables, &filter, NT_TEXT_DEVICE, device, left);
    for (const NtEntry *entry; left;) {
        if (!nt_timeline_next(timeline, &entry, error))
            return FALSE;
        if (!entry)
            return nt_fail(error, NT_ERROR_CORRUPT,
                           "the journal lacks a sighting of %.*s; run \"verify\"",
                           NT_SLICE_ARGS(device));
        g_autoptr(GBytes) identity = identity_of(&entry->record);
        guint *count = g_hash_table_lookup(wanted, identity);
        if (!count || !*count)
            continue;
        if (!nt_fsn_answer_put(answer, entry, error))
            return FALSE;
        --*count;
        left--;
    }
    return TRUE;
}

gboolean nt_fsn_answer_put_hits(NtFsnAnswer *answer, GArray *hits, const NtFilter *filter,
                                GError **error)
{
    if (!nt_names_refresh(answer->call->sink->tables->names, error))
        return FALSE;
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(hits->len);
    for (guint i = 0; i < hits->len; i++)
        g_ptr_array_add(sorted, &g_array_index(hits, NtHit, i).record);
    g_ptr_array_sort(sorted, by_device_and_hour);
    for (guint start = 0, end = 0; start < sorted->len; start = end) {
        while (end < sorted->len &&
               by_device_and_hour(sorted->pdata + start, sorted->pdata + end) == 0)
            end++;
        if (!put_hour(answer, sorted->pdata + start, end - start, nt_filter_any(filter->atlas),
                      error))
            return FALSE;
    }
    return TRUE;
}

gboolean nt_fsn_answer_finish(NtFsnAnswer *answer, GError **error)
{
    NtCall *call = answer->call;
    nt_call_summarise(call, "rows", (gint64)call->rows.count);
    nt_call_summarise(call, "fsn_written", answer->written);
    for (guint loss = 0; loss < NT_FSN_LOSSES; loss++)
        nt_call_summarise(call, nt_fsn_loss_names[loss][0], answer->lost[loss]);
    json_object_set(call->summary, "fsn_left_out", answer->left_out);

    guint8 count[4];
    guint at = nt_fsn_shapes[NT_FSN_2013].count_at;
    nt_fsn_store(count, answer->written, sizeof count);
    if (!call->overflow) {
        memcpy(call->answer->str + at, count, sizeof count);
        return TRUE;
    }
    return (fseek(call->overflow, at, SEEK_SET) == 0 &&
            fwrite(count, sizeof count, 1, call->overflow) == 1 &&
            fseek(call->overflow, 0, SEEK_END) == 0) ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "the sink cannot hold the answer: %s",
                   g_strerror(errno));
}
