#include "agent/socket/capture.h"

#include "agent/intake/intake.h"
#include "agent/redact.h"
#include "lib/base/error.h"

enum {
    LISTED_MAX = 1000
};

struct NtCaptureDesk {
    const NtAgentSettings *settings;
    NtSpool *spool;
    NtIntake *intake;
    /* Of the capture being read. */
    json_t *problems, *hits;
    json_int_t hit_count;
};

static void take_problem(const char *message, gpointer user_data)
{
    NtCaptureDesk *desk = user_data;
    if (json_array_size(desk->problems) >= LISTED_MAX)
        return;
    g_autofree char *redacted = nt_redact(message);
    json_array_append_new(desk->problems, nt_json_string(redacted));
}

static void take_hit(const NtRecord *record, const NtWatchHit *hit, gpointer user_data)
{
    NtCaptureDesk *desk = user_data;
    if (++desk->hit_count > LISTED_MAX)
        return;
    char serial[NT_SERIAL_TEXT_BYTES], entry[NT_SELECTOR_TEXT_BYTES];
    nt_serial_format(&record->serial, serial);
    nt_selector_format(&hit->entry.selector, entry);
    g_autofree char *list = nt_slice_dup(hit->list);
    json_array_append_new(desk->hits, json_pack("{ss ss so ss}", "serial", serial, "match",
                                                nt_match_names[hit->match], "list",
                                                nt_json_string(list), "entry", entry));
}

/* With no `pause`, a full spool is told at once: a customer is waiting. */
static void start_intake(NtCaptureDesk *desk)
{
    const NtIntakeHandlers handlers = {.problem = take_problem, .hit = take_hit, .user_data = desk};
    g_clear_pointer(&desk->intake, nt_intake_free);
    desk->intake = nt_intake_new(desk->spool, desk->settings, &handlers);
}

NtCaptureDesk *nt_capture_desk_new(const NtAgentSettings *settings, GError **error)
{
    NtSpool *spool = nt_spool_open(settings->spool, settings->spool_bytes_max, error);
    if (!spool)
        return NULL;
    NtCaptureDesk *desk = g_new(NtCaptureDesk, 1);
    *desk = (NtCaptureDesk){.settings = settings, .spool = spool};
    start_intake(desk);
    return desk;
}

void nt_capture_desk_free(NtCaptureDesk *desk)
{
    nt_intake_free(desk->intake);
    nt_spool_free(desk->spool);
    g_free(desk);
}

static json_t *new_answer(const char *status, const char *reason)
{
    g_autofree char *redacted = reason ? nt_redact(reason) : NULL;
    return json_pack("{ss ss*}", "status", status, "error", redacted);
}

json_t *nt_capture_refusal(const char *reason)
{
    return new_answer("refused", reason);
}

/* `refusal` is set for a capture that cannot be understood, whose earlier records are kept. */
static gboolean spool_capture(NtCaptureDesk *desk, NtSlice capture, NtIntakeSummary *summary,
                              GError **refusal, GError **error)
{
    FILE *file = fmemopen((void *)capture.data, capture.len, "rb");
    if (!file)
        return nt_fail_errno(error, "capture");
    NtIntakeResult result = nt_intake_stream(desk->intake, file, "capture", &desk->settings->rules,
                                             FALSE, summary, refusal);
    fclose(file);
    if (result != NT_INTAKE_READ && result != NT_INTAKE_REFUSED)
        return nt_pass_on(TRUE, g_steal_pointer(refusal), error);
    return nt_intake_commit(desk->intake, error) &&
           (!nt_spool_needs_replacing(desk->spool->path) ||
            nt_fail(error, NT_ERROR_CORRUPT, "%s is damaged or gone", desk->spool->path));
}

json_t *nt_capture_desk_take(NtCaptureDesk *desk, NtSlice capture)
{
    g_autoptr(json_t) problems = desk->problems = json_array();
    g_autoptr(json_t) hits = desk->hits = json_array();
    g_autoptr(GError) refusal = NULL, failure = NULL;
    NtIntakeSummary summary = {0};
    desk->hit_count = 0;
    json_t *answer;
    if (!spool_capture(desk, capture, &summary, &refusal, &failure)) {
        start_intake(desk);
        summary = (NtIntakeSummary){0};
        answer = new_answer("retry", failure->message);
    } else if (refusal) {
        answer = nt_capture_refusal(refusal->message);
    } else {
        answer = new_answer(summary.read.problems ? "bad-records" : "accepted", NULL);
    }
    json_object_update_new(
        answer,
        json_pack("{sI sI sI sO sI sO}", "records", (json_int_t)summary.read.records, "added",
                  (json_int_t)summary.added, "bad_records", (json_int_t)summary.read.problems,
                  "problems", problems, "watchlist_hits", desk->hit_count, "hits", hits));
    return answer;
}

/* Where there are inboxes, their next scan decides which devices are complete. */
void nt_capture_desk_record_devices(NtCaptureDesk *desk)
{
    if (!nt_intake_has_devices(desk->intake))
        return;
    nt_db_begin_write(desk->spool->db);
    nt_intake_record_devices(desk->intake, desk->settings->inboxes->len == 0);
    nt_spool_end(desk->spool, NULL);
}
