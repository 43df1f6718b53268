#include "lib/table/backup.h"
#include "lib/backup/page.h"
#include "sink/access/first_members.h"
#include "sink/api/routes.h"

static gboolean answer_backup(NtCall *call, GError **error)
{
    g_autofree char *next = NULL;
    call->content_type = "application/octet-stream";
    if (!nt_backup_export(call->sink->tables, &call->sink->config->key.public_key,
                          nt_call_text(call, "position"), call->answer, &next, error))
        return FALSE;
    json_object_set_new(call->summary, next ? "next" : "last",
                        next ? json_string(next) : json_true());
    return TRUE;
}

/* An empty store enrols its first members afresh. The same site's backup knows whether they have
 * since been revoked or given new keys. */
static gboolean is_fresh_first_member(const NtCell *held, const NtPublicKey *site,
                                      gpointer user_data)
{
    const NtSinkConfig *config = ((NtSink *)user_data)->config;
    return memcmp(site, &config->key.public_key, sizeof *site) == 0 &&
           nt_is_first_member(config, held->value);
}

static gboolean answer_restore(NtCall *call, GError **error)
{
    guint64 records = 0;
    if (!nt_backup_restore(call->sink->tables, call->sink->writer, nt_slice_of_buffer(call->body),
                           is_fresh_first_member, call->sink, &records, error))
        return FALSE;
    if (call->body->str[0] == NT_PAGE_REGISTRY && !nt_atlas_cache_outdate(call->sink->atlas, error))
        return FALSE;
    nt_call_summarise(call, "records", (gint64)records);
    nt_call_answer_json(call, call->summary);
    return TRUE;
}

const NtRoute nt_backup_routes[] = {
    {"GET", "/v1/backup", NT_ROLE_ADMINISTRATOR, answer_backup, "position", 0},
    {"POST", "/v1/restore", NT_ROLE_ADMINISTRATOR, answer_restore, "", NT_PAGE_BYTES_MAX},
    {0},
};
