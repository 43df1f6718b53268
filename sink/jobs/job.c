#include "sink/jobs/job.h"

#include "lib/base/error.h"
#include "lib/base/program.h"

const char *const nt_job_priorities[] = {"low", "normal", "high", NULL};

char *nt_job_upload_space(const json_t *job)
{
    return g_strconcat(nt_json_text(job, "id"), "/upload", NULL);
}

gint64 nt_job_entries_done(const json_t *job)
{
    const json_t *counts = json_object_get(job, "counts");
    return nt_json_int(counts, "found") + nt_json_int(counts, "not_found") +
           nt_json_int(counts, "invalid");
}

typedef struct {
    NtEditFunc edit;
    gpointer user_data;
    json_t *result;
} Editing;

static gboolean edit_existing(json_t *entry, gpointer user_data, GError **error)
{
    Editing *editing = user_data;
    json_decref(editing->result);
    editing->result = json_incref(entry);
    return json_object_size(entry) ? editing->edit(entry, editing->user_data, error)
                                   : nt_fail(error, NT_ERROR_CONFLICT, "the job has expired");
}

gboolean nt_job_edit(NtStore *store, json_t **job, NtEditFunc edit, gpointer user_data,
                     GError **error)
{
    Editing editing = {edit, user_data, NULL};
    gboolean ok = nt_registry_edit(store, NT_KIND_JOB, nt_json_text(*job, "id"), edit_existing,
                                   &editing, error);
    json_decref(ok ? *job : editing.result);
    if (ok)
        *job = editing.result;
    return ok;
}

void nt_job_end(json_t *job, const char *state)
{
    json_int_t now_ms = nt_now_ms();
    json_object_update_new(job, json_pack("{ss sI sI}", "state", state, "finished", now_ms,
                                          "expires", now_ms + NT_JOB_KEPT_MS));
}

static gboolean mark_swept(json_t *job, gpointer user_data G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED)
{
    json_object_set_new(job, "swept", json_true());
    return TRUE;
}

gboolean nt_job_sweep(NtStore *store, json_t *job, gint64 now_ms, GError **error)
{
    const char *id = nt_json_text(job, "id");
    gboolean has_expired = nt_json_int(job, "expires") <= now_ms && !nt_job_is_due(job);
    gboolean is_spent = nt_job_is(job, "failed") || nt_job_is(job, "cancelled");
    if (!has_expired && (!is_spent || nt_json_true(job, "swept")))
        return TRUE;
    g_autofree char *upload = nt_job_upload_space(job);
    if (!nt_stream_remove_space(store, upload, error) || !nt_stream_remove_space(store, id, error))
        return FALSE;
    g_autoptr(json_t) swept = json_incref(job);
    if (!has_expired)
        return nt_job_edit(store, &swept, mark_swept, NULL, error);
    g_autoptr(NtBatch) doomed = nt_batch_new();
    NtRegistryRow row = nt_registry_row(NT_KIND_JOB, id);
    nt_batch_add(doomed, NT_FAMILY_REGISTRY, row.bytes, nt_slice(NULL, 0), nt_slice(NULL, 0));
    return nt_store_remove(store, doomed, error);
}

const char **nt_job_columns(const json_t *job)
{
    const json_t *names = json_object_get(job, "columns");
    const char **columns = g_new0(const char *, json_array_size(names) + 1);
    for (gsize i = 0; i < json_array_size(names); i++)
        columns[i] = json_string_value(json_array_get(names, i));
    return columns;
}
