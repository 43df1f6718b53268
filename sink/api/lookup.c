#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/read/options.h"
#include "sink/api/asking.h"
#include "sink/api/evidence.h"
#include "sink/api/routes.h"
#include "sink/jobs/engine.h"

enum {
    ENTRIES_MAX = 1000000,
    /* The CLI holds the answers to several pages in memory. */
    PAGE_ANSWER_BYTES_MAX = 128 * 1024 * 1024,
};

typedef struct {
    NtCall *call;
    NtLookupTask task;
    gboolean is_paged;
    guint64 entries;
} Direct;

static gboolean relieve(gpointer user_data, GError **error)
{
    const Direct *direct = user_data;
    NtCall *call = direct->call;
    nt_call_relieve(call);
    return !direct->is_paged || call->answer->len || !call->overflow ||
           ftello(call->overflow) < PAGE_ANSWER_BYTES_MAX ||
           nt_fail(error, NT_ERROR_TOO_LARGE,
                   "these entries have too many sightings for a direct lookup; use --background");
}

static gboolean check_entries(NtSlice page, GError **error)
{
    NtListPage list;
    nt_list_page_open(&list, page);
    guint entries = 0;
    while (page.len > ENTRIES_MAX && nt_list_page_next(&list))
        entries++;
    return entries <= ENTRIES_MAX ||
           nt_fail(error, NT_ERROR_TOO_LARGE, "a request lists at most %d entries", ENTRIES_MAX);
}

static gboolean answer_page(NtSlice page, gpointer user_data, GError **error)
{
    Direct *direct = user_data;
    NtCall *call = direct->call;
    g_auto(GStrv) columns = nt_lookup_columns(page, direct->task.summary);
    gboolean ok = check_entries(page, error) &&
                  nt_call_start_rows(call, (const char *const *)columns, error) &&
                  nt_lookup_answer(&direct->task, page, call->summary, error);
    nt_call_summarise(call, "rows", (gint64)call->rows.count);
    call->rows.columns = NULL;
    return ok;
}

static gboolean answer_lookup(NtCall *call, GError **error)
{
    NtSlice body = nt_slice_of_buffer(call->body);
    Direct direct = {.call = call, .is_paged = nt_is_list_page(body)};
    NtLookupTask *task = &direct.task;
    *task = (NtLookupTask){
        .tables = call->sink->tables, .rows = &call->rows, .pulse = relieve, .user_data = &direct};
    if (!nt_call_filter(call, &task->filter, error) ||
        !nt_call_flag(call, "possible", &task->possible, error) ||
        !nt_call_flag(call, "summary", &task->summary, error) || !nt_call_add_evidence(call, error))
        return FALSE;
    if (direct.is_paged)
        return answer_page(body, &direct, error);
    g_auto(NtReadSettings) settings = {0};
    if (!nt_read_settings_load(&settings, call->parameters, error))
        return FALSE;
    g_autoptr(GString) skipped = settings.options.skipped = g_string_new(NULL);
    g_autoptr(FILE) list = fmemopen(call->body->str, body.len, "r");
    if (!list)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "the sink is out of memory");
    if (!nt_list_paginate(list, "the list", &settings.options, G_MAXSIZE, answer_page, &direct,
                          &direct.entries, error))
        return FALSE;
    nt_read_note_skipped(call->summary, skipped);
    return TRUE;
}

const NtRoute nt_lookup_routes[] = {
    {"POST", "/v1/lookup", NT_ROLE_AUDITOR, answer_lookup,
     "format from to possible summary " NT_LIST_PARAMETERS, 16 << 20},
    {0},
};
