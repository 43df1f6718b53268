#include "sink/retention/retention.h"
#include "lib/base/error.h"
#include "sink/api/routes.h"

enum {
    DAYS_MAX = 36500,
    WAIT_MS = 30 * 1000,
};

static gboolean say_counts(NtCall *call, json_t *counts, const char *verb)
{
    json_object_update(call->summary, counts);
    return nt_call_say(
        call,
        "Stored until %s: %s %ld records in %ld device hours. Spared for watchlists and open "
        "cases: %ld records in %ld.%s",
        nt_json_text(counts, "stored_until"), verb, (long)nt_json_int(counts, "records"),
        (long)nt_json_int(counts, "hours"), (long)nt_json_int(counts, "spared_records"),
        (long)nt_json_int(counts, "spared_hours"),
        nt_json_int(counts, "damaged_hours") ? " Damaged hours stay; \"verify\" names them." : "");
}

static gboolean answer_preview(NtCall *call, GError **error)
{
    guint64 days = (guint64)call->sink->config->retention_days;
    if (!nt_call_number(call, "days", 1, DAYS_MAX, &days, error))
        return FALSE;
    if (!days)
        return nt_fail(error, NT_ERROR_INVALID, "retention is off: give the days to try");
    g_autoptr(json_t) counts = nt_retention_preview(call->sink, (gint64)days, error);
    return counts && say_counts(call, counts, "a pass would delete");
}

static gboolean answer_run(NtCall *call, GError **error)
{
    gboolean accepts_clock = FALSE;
    if (!call->sink->config->retention_days)
        return nt_fail(error, NT_ERROR_CONFLICT,
                       "retention is off: set retention.days in the sink's configuration");
    g_autoptr(json_t) counts = NULL;
    if (!nt_call_flag(call, "accept-clock", &accepts_clock, error) ||
        !nt_retention_run(call->sink, accepts_clock, WAIT_MS, &counts, error))
        return FALSE;
    return counts ? say_counts(call, counts, "deleted")
                  : nt_call_say(call, "The pass goes on. The audit log shows what it deletes.");
}

const NtRoute nt_retention_routes[] = {
    {"POST", "/v1/retention/preview", NT_ROLE_ADMINISTRATOR, answer_preview, "days", 0},
    {"POST", "/v1/retention/run", NT_ROLE_ADMINISTRATOR, answer_run, "accept-clock", 0},
    {0},
};
