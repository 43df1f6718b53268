#include "lib/query/trace.h"
#include "lib/base/error.h"
#include "lib/write/sighting.h"
#include "sink/api/evidence.h"
#include "sink/api/routes.h"

enum {
    PAGE_SIGHTINGS_MAX = 10000
};

static gboolean read_serial(const NtCall *call, NtSerial *serial, GError **error)
{
    const char *text = nt_call_required(call, "serial", error);
    if (!text)
        return FALSE;
    if (nt_serial_parse(nt_slice_of_text(text), serial, error) &&
        (nt_serial_unread(serial) == 0 ||
         nt_fail(error, NT_ERROR_INVALID, "a trace needs every character of the serial")))
        return TRUE;
    g_prefix_error(error, "serial \"%.60s\": ", text);
    return FALSE;
}

static gboolean put_pages(NtCall *call, const NtSerial *serial, gboolean with_near, guint limit,
                          GError **error)
{
    if (!nt_call_start_rows(call, nt_sighting_columns, error))
        return FALSE;
    gint64 counts[NT_MATCHES] = {0};
    g_autofree char *position = g_strdup(nt_call_text(call, "position"));
    do {
        g_autoptr(NtTracePage) page =
            nt_trace(call->sink->tables, serial, with_near, position, limit, error);
        if (!page)
            return FALSE;
        for (guint i = 0; i < page->traced->len; i++) {
            const NtTraced *traced = &g_array_index(page->traced, NtTraced, i);
            nt_rows_sighting(&call->rows, &traced->sighting.record, traced->match,
                             traced->likely_misread ? "likely misread" : NULL);
            counts[traced->match]++;
        }
        nt_call_relieve(call);
        g_free(position);
        position = g_steal_pointer(&page->next);
    } while (position && !nt_call_text(call, "limit"));

    for (NtMatch match = NT_MATCH_EXACT; match <= NT_MATCH_NEAR; match++)
        nt_call_summarise(call, nt_match_names[match], counts[match]);
    if (position)
        json_object_set_new(call->summary, "next", json_string(position));
    return TRUE;
}

static gboolean answer_trace(NtCall *call, GError **error)
{
    NtSerial serial;
    gboolean with_near = FALSE;
    guint64 limit = PAGE_SIGHTINGS_MAX;
    if (!read_serial(call, &serial, error) || !nt_call_flag(call, "near", &with_near, error) ||
        !nt_call_number(call, "limit", 1, PAGE_SIGHTINGS_MAX, &limit, error) ||
        !put_pages(call, &serial, with_near, (guint)limit, error))
        return FALSE;

    if (nt_json_int(call->summary, "exact") > 0 || nt_call_text(call, "position"))
        return TRUE;

    /* Only "not found" needs evidence, which must be older than the read that it vouches for. */
    g_string_truncate(call->answer, 0);
    g_clear_pointer(&call->overflow, fclose);
    return nt_call_add_evidence(call, error) &&
           put_pages(call, &serial, with_near, (guint)limit, error);
}

const NtRoute nt_trace_routes[] = {
    {"GET", "/v1/trace", NT_ROLE_TELLER, answer_trace, "serial near limit position format", 0},
    {0},
};
