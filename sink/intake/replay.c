#include "sink/intake/replay.h"

#include "lib/base/error.h"
#include "sink/intake/intake.h"

static gboolean replay_one(NtSink *sink, const json_t *facts, gint64 *stored, GError **error)
{
    const char *id = nt_json_text(facts, "id");
    GError *fault = NULL;
    g_autoptr(GBytes) bytes = nt_set_aside_event(sink->set_aside, id, &fault);
    if (g_error_matches(fault, NT_ERROR, NT_ERROR_NOT_FOUND))
        g_clear_error(&fault); /* another replay came first */
    if (!bytes)
        return nt_pass_on(TRUE, fault, error);
    NtSlice event = nt_slice_of_bytes(bytes);
    if ((gint64)event.len != nt_json_int(facts, "bytes"))
        return TRUE; /* only its start was kept */
    guint still_aside = 0;
    if (!nt_intake_events(sink->intake, &event, 1, &still_aside, error))
        return FALSE;
    *stored += !still_aside;
    return still_aside || nt_set_aside_remove(sink->set_aside, id, error);
}

gboolean nt_replay(NtSink *sink, const json_t *events, gint64 *stored, GError **error)
{
    for (gsize i = 0; i < json_array_size(events); i++)
        if (!replay_one(sink, json_array_get(events, i), stored, error))
            return FALSE;
    return TRUE;
}
