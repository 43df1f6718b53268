#include "lib/base/error.h"
#include "lib/note/timestamp.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"
#include "sink/audit/verify.h"

enum {
    PAGE_ENTRIES = 1000,
    PAGE_ENTRIES_MAX = 10000,
    KEPT_BYTES_MAX = 4 * 1024 * 1024,
};

static const char *const entry_columns[] = {"time",  "chain",       "entry",  "user",  "address",
                                            "route", "parameters",  "status", "error", "counts",
                                            "facts", "body_digest", NULL};

typedef struct {
    NtCall *call;
    gint64 from_ms;
    guint64 limit;
    struct {
        guint8 row[NT_GROUP_KEY_BYTES];
        guint8 entries_shown[4];
    } position;
} Page;

static void put_entry(NtCall *call, const NtGroup *group)
{
    g_autoptr(json_t) entry = nt_json_parse(group->text, NULL);
    const char *user = nt_call_text(call, "user");
    if (user && g_strcmp0(user, nt_json_text(entry, "user")) != 0 &&
        g_strcmp0(user, nt_json_text(json_object_get(entry, "facts"), "login")) != 0)
        return;
    nt_call_put_time(call, MIN(group->time_ms, NT_TIME_MAX));
    nt_rows_string(&call->rows, group->head.chain);
    nt_rows_int(&call->rows, (gint64)group->head.entries);
    for (const char *const *column = entry_columns + 3; *column; column++)
        nt_call_put_value(call, json_object_get(entry, *column));
}

static gboolean put_group(const NtCell *cell, gpointer user_data)
{
    Page *page = user_data;
    NtGroup group = nt_group_open(cell);
    if (group.time_ms < page->from_ms)
        return FALSE;
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(NtGroup));
    while (nt_group_next(&group))
        g_array_append_val(entries, group);
    gboolean resumes = memcmp(page->position.row, cell->row.data, NT_GROUP_KEY_BYTES) == 0;
    for (guint64 shown = resumes ? nt_load_be(page->position.entries_shown, 4) : 0;
         shown < entries->len; shown++) {
        if (page->call->rows.count == page->limit) {
            memcpy(page->position.row, cell->row.data, NT_GROUP_KEY_BYTES);
            nt_store_be(page->position.entries_shown, shown, 4);
            json_object_set_new(page->call->summary, "next",
                                nt_json_hex(&page->position, sizeof page->position));
            return FALSE;
        }
        put_entry(page->call, &g_array_index(entries, NtGroup, entries->len - 1 - shown));
    }
    return TRUE;
}

static gboolean answer_list(NtCall *call, GError **error)
{
    Page page = {.call = call, .limit = PAGE_ENTRIES};
    gint64 to_ms = NT_AUDIT_TIME_MAX;
    if (!nt_call_time(call, "from", FALSE, &page.from_ms, error) ||
        !nt_call_time(call, "to", TRUE, &to_ms, error) ||
        !nt_call_number(call, "limit", 1, PAGE_ENTRIES_MAX, &page.limit, error) ||
        !nt_call_start_rows(call, entry_columns, error))
        return FALSE;
    NtRegistryRow start = nt_group_row(&(NtHead){.entries = G_MAXUINT64 - 1}, MAX(to_ms, 0));
    const char *position = nt_call_text(call, "position");
    if (position) {
        if (!nt_unhex(position, &page.position, sizeof page.position) ||
            page.position.row[0] != NT_KIND_AUDIT_ENTRIES)
            return nt_fail(error, NT_ERROR_INVALID, "the position is not one that this list gave");
        memcpy(start.bytes, page.position.row, NT_GROUP_KEY_BYTES);
    }
    return nt_registry_scan(call->sink->tables->store, &start, 1, put_group, &page, error);
}

static gboolean answer_verify(NtCall *call, GError **error)
{
    static const char *const columns[] = {"chain", "from", "to",     "entries",
                                          "state", "head", "remark", NULL};
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(NtHead));
    nt_heads_find(call->body->str, given);
    if (call->body->len && given->len == 0)
        return nt_fail(error, NT_ERROR_INVALID, "the earlier report holds no head");
    NtHead own = nt_audit_log_head(call->sink->audit_log);
    g_autofree char *own_text = nt_head_format(&own);
    g_autofree char *kept = g_strjoin(" ", own_text, call->body->str, NULL);
    g_autoptr(GPtrArray) chains =
        nt_audit_verify(call->sink->tables->store, &call->sink->config->key, kept, error);
    if (!chains || !nt_call_start_rows(call, columns, error))
        return FALSE;

    gint64 entries = 0, tampered = 0;
    for (guint i = 0; i < chains->len; i++) {
        const NtChainReport *chain = chains->pdata[i];
        g_autofree char *head = nt_head_format(&chain->head);
        const char *doubt = chain->anchored ? NULL : "nothing records where it should end";
        nt_rows_string(&call->rows, chain->head.chain);
        nt_call_put_time(call, MIN(chain->first_ms, NT_TIME_MAX));
        nt_call_put_time(call, MIN(chain->last_ms, NT_TIME_MAX));
        nt_rows_int(&call->rows, (gint64)chain->head.entries);
        nt_rows_string(&call->rows, chain->fault ? "tampered" : "intact");
        nt_rows_string(&call->rows, chain->fault ? NULL : head);
        nt_rows_string(&call->rows, chain->fault ? chain->fault : doubt);
        entries += chain->fault ? 0 : (gint64)chain->head.entries;
        tampered += chain->fault != NULL;
    }
    nt_call_summarise(call, "entries", entries);
    nt_call_summarise(call, "tampered", tampered);
    nt_call_summarise(call, "heads_given", given->len);
    return TRUE;
}

const NtRoute nt_audit_log_routes[] = {
    {"GET", "/v1/audit-log", NT_ROLE_AUDITOR, answer_list, "user from to limit position format", 0},
    {"POST", "/v1/audit-log/verify", NT_ROLE_AUDITOR, answer_verify, "format", KEPT_BYTES_MAX},
    {0},
};
