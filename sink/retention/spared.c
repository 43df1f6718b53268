#include "sink/retention/spared.h"

#include "lib/base/error.h"
#include "lib/dispute/withdrawal.h"
#include "lib/read/text/dates.h"
#include "lib/table/cases.h"
#include "lib/watch/builder.h"
#include "sink/watch/watch.h"

enum {
    /* It covers all that a dispute check reads around a withdrawal. */
    MARGIN_MS = 24 * NT_HOUR_MS
};

typedef struct {
    const char *device; /* NULL: every one */
    gint64 from_ms, to_ms;
} Scene;

struct NtSpared {
    NtSink *sink;
    json_t *subjects; /* evidence digest to {device, from, to}, as evidence is large */
    NtWatchSnapshot *lists;
    NtAtlas *atlas;
    NtWatchBuilder *builder;
    NtWatchIndex *serials; /* of the open cases */
    GArray *scenes;
};

NtSpared *nt_spared_new(NtSink *sink)
{
    NtSpared *spared = g_new(NtSpared, 1);
    *spared = (NtSpared){.sink = sink,
                         .subjects = json_object(),
                         .scenes = g_array_new(FALSE, FALSE, sizeof(Scene))};
    return spared;
}

static void forget(NtSpared *spared)
{
    g_clear_pointer(&spared->lists, nt_watch_snapshot_unref);
    g_clear_pointer(&spared->atlas, nt_atlas_unref);
    g_clear_pointer(&spared->serials, nt_watch_index_free);
    g_array_set_size(spared->scenes, 0);
}

void nt_spared_free(NtSpared *spared)
{
    forget(spared);
    json_decref(spared->subjects);
    g_array_unref(spared->scenes);
    g_free(spared);
}

/* A time as the evidence has it, or `fallback`. A date alone is its start. */
static gint64 time_of(const NtSpared *spared, const char *text, gint64 fallback)
{
    NtClock clock = {.zone = spared->sink->config->zone};
    g_autofree char *midnight = g_strconcat(text, " 00:00", NULL);
    gint64 time_ms;
    int offset;
    return text && (nt_date_parse(nt_slice_of_text(text), &clock, &time_ms, &offset, NULL) ||
                    nt_date_parse(nt_slice_of_text(midnight), &clock, &time_ms, &offset, NULL))
               ? time_ms
               : fallback;
}

/* The case's withdrawal or, where it found none, the period that was asked about. */
static json_t *read_subject(const NtSpared *spared, const json_t *entry, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(json_t) evidence =
        nt_case_read_evidence(spared->sink->tables->store, entry, bytes, error)
            ? nt_json_parse(nt_slice_of_buffer(bytes), error)
            : NULL;
    if (!evidence)
        return NULL;
    const json_t *asked = json_object_get(evidence, "asked");
    const char *at = nt_json_text(json_object_get(evidence, "withdrawal"), "time");
    gint64 slack_ms = at ? 0 : MARGIN_MS; /* for a date alone, or the minutes around */
    at = at ? at : nt_json_text(asked, "around");
    gint64 from_ms = time_of(spared, at ? at : nt_json_text(asked, "from"), 0) - slack_ms;
    gint64 to_ms = time_of(spared, at ? at : nt_json_text(asked, "to"), NT_TIME_MAX) + slack_ms;
    return json_pack("{ss* sI sI}", "device", nt_json_text(entry, "device"), "from",
                     (json_int_t)from_ms - MARGIN_MS, "to", (json_int_t)to_ms + MARGIN_MS);
}

static gboolean add_case(json_t *entry, gpointer user_data, GError **error)
{
    NtSpared *spared = user_data;
    if (g_strcmp0(nt_json_text(entry, "status"), "closed") == 0)
        return TRUE;
    const char *serial = nt_json_text(entry, "serial");
    const char *digest = nt_json_text(entry, "evidence_digest");
    NtWatchEntry disputed = {0};
    if (!serial || !digest ||
        !nt_selector_parse(nt_slice_of_text(serial), &disputed.selector, NULL))
        return nt_fail(error, NT_ERROR_CORRUPT, "case %ld is damaged",
                       (long)nt_json_int(entry, "number"));
    nt_watch_builder_add(spared->builder, "cases", &disputed);

    if (!json_object_get(spared->subjects, digest) &&
        json_object_set_new(spared->subjects, digest, read_subject(spared, entry, error)) != 0)
        return FALSE;
    const json_t *subject = json_object_get(spared->subjects, digest);
    Scene scene = {nt_json_text(subject, "device"), nt_json_int(subject, "from"),
                   nt_json_int(subject, "to")};
    g_array_append_val(spared->scenes, scene);
    return TRUE;
}

gboolean nt_spared_refresh(NtSpared *spared, GError **error)
{
    NtSink *sink = spared->sink;
    forget(spared);
    nt_watch_outdate(sink->watch);
    g_autoptr(NtWatchBuilder) builder = spared->builder = nt_watch_builder_new();
    if (!(spared->lists = nt_watch_get(sink->watch, error)) ||
        !(spared->atlas = nt_atlas_cache_get(sink->atlas, error)) ||
        !nt_cases_scan(sink->tables->store, G_MAXINT64, add_case, spared, error))
        return FALSE;
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GBytes) index = nt_watch_builder_finish(builder, 1, slots);
    return spared->scenes->len == 0 || (spared->serials = nt_watch_index_new(index, error));
}

static void note_hit(const NtRecord *record G_GNUC_UNUSED, const NtWatchHit *hit G_GNUC_UNUSED,
                     gpointer is_hit)
{
    *(gboolean *)is_hit = TRUE;
}

static gboolean is_listed(NtWatchIndex *index, const NtRecord *record)
{
    gboolean is_hit = FALSE;
    return index && record->serial.len &&
           (!nt_watch_index_match(index, record, note_hit, &is_hit) || is_hit);
}

static gboolean is_at(const NtSpared *spared, const Scene *scene, const NtRecord *record)
{
    gint64 time_ms = nt_record_time(record);
    if (time_ms < scene->from_ms || time_ms > scene->to_ms)
        return FALSE;
    if (!scene->device)
        return TRUE;
    /* The case's device may have become another's alias since. */
    NtRecord named = {.time_ms = time_ms, .text = {nt_slice_of_text(scene->device)}};
    return nt_slice_equal(nt_record_device(spared->atlas, record),
                          nt_record_device(spared->atlas, &named));
}

gboolean nt_spared_holds(const NtSpared *spared, const NtRecord *record)
{
    for (guint i = 0; i < spared->scenes->len; i++)
        if (is_at(spared, &g_array_index(spared->scenes, Scene, i), record))
            return TRUE;
    return is_listed(spared->lists->index, record) || is_listed(spared->serials, record);
}
