#include "tools/cli/commands/jobs.h"

#include "lib/base/error.h"
#include "lib/base/progress.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/listing.h"
#include "tools/cli/plain.h"

#include <errno.h>

enum {
    UPLOAD_PART_BYTES = 4 << 20,
    /* Each look at a job is an entry in the audit log. */
    POLL_FIRST_MS = 20,
    POLL_MAX_MS = 2000,
};

static void set_number(json_t *parameters, const char *name, gint64 number)
{
    json_object_set_new(parameters, name, json_sprintf("%" G_GINT64_FORMAT, number));
}

static gboolean upload(NtRun *run, const char *id, FILE *list, const char *path, GError **error)
{
    g_autoptr(NtProgress) progress = nt_progress_new("uploading");
    g_autoptr(json_t) parameters = json_pack("{ss}", "id", id);
    g_autofree guint8 *buffer = g_malloc(UPLOAD_PART_BYTES);
    gint64 sent = 0;
    while (!feof(list)) {
        gsize len = fread(buffer, 1, UPLOAD_PART_BYTES, list);
        if (ferror(list))
            return nt_fail(error, NT_ERROR_INVALID, "%s: %s", path, g_strerror(errno));
        set_number(parameters, "offset", sent);
        g_autoptr(GBytes) part = g_bytes_new(buffer, len);
        g_autoptr(NtReply) reply =
            nt_client_call(run->client, "/v1/jobs/upload", parameters, part, error);
        if (!reply)
            return FALSE;
        sent += (gint64)len;
        nt_progress_update(progress, (guint64)sent, nt_input_size(list));
    }
    json_object_del(parameters, "offset");
    set_number(parameters, "bytes", sent);
    g_autoptr(json_t) job = nt_client_post(run->client, "/v1/jobs/start", parameters, NULL, error);
    return job != NULL;
}

char *nt_job_submit(NtRun *run, FILE *list, const char *path, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    json_object_set_new(run->options, "name", nt_json_string(name));
    g_autoptr(json_t) job =
        nt_client_post(run->client, "/v1/jobs/create", run->options, NULL, error);
    if (!job)
        return NULL;
    const char *id = nt_json_text(job, "id");
    if (upload(run, id, list, path, error))
        return g_strdup(id);
    g_autoptr(json_t) parameters = json_pack("{ss}", "id", id);
    json_decref(nt_client_post(run->client, "/v1/jobs/cancel", parameters, NULL, NULL));
    return NULL;
}

/* The job, once it is done. */
static json_t *await(NtRun *run, const char *id, GError **error)
{
    g_autoptr(NtProgress) progress = nt_progress_new("looking up");
    g_autoptr(json_t) parameters = json_pack("{so}", "id", nt_json_string(id));
    for (gulong pause_ms = POLL_FIRST_MS;; pause_ms = MIN(pause_ms * 3 / 2, POLL_MAX_MS)) {
        g_autoptr(NtReply) reply =
            nt_client_call(run->client, "/v1/jobs/show", parameters, NULL, error);
        g_autoptr(json_t) job =
            reply ? nt_json_parse(nt_slice_of_buffer(reply->body), error) : NULL;
        if (!job)
            return NULL;
        const char *state = nt_json_text(job, "state"), *cause = nt_json_text(job, "error");
        if (g_strcmp0(state, "done") == 0)
            return g_steal_pointer(&job);
        if (cause || g_strcmp0(state, "cancelled") == 0) {
            g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "job %s: %s", id,
                        cause ? cause : "it was cancelled");
            return NULL;
        }
        nt_progress_update(progress, (guint64)nt_json_int(job, "done"),
                           (guint64)nt_json_int(job, "entries"));
        g_usleep(pause_ms * 1000);
    }
}

/* A part may end inside a row, which `rest` then keeps for the next. */
static gboolean print_as_table(NtRun *run, NtReply *reply, GString *rest, GError **error)
{
    GString *body = g_string_prepend_len(reply->body, rest->str, (gssize)rest->len);
    gsize whole = body->len;
    while (whole && body->str[whole - 1] != '\n')
        whole--;
    g_string_assign(rest, body->str + whole);
    g_string_truncate(body, whole);
    return nt_listing_print(run, reply, error);
}

static gboolean download(NtResult *result, json_t *file, GError **error)
{
    NtRun *run = result->run;
    g_autoptr(json_t) parameters = json_copy(file);
    g_autoptr(GString) rest = g_string_new(NULL);
    for (gint64 part = 0, parts = 1; part < parts; part++) {
        set_number(parameters, "part", part);
        g_autoptr(NtReply) reply =
            nt_client_call(run->client, "/v1/jobs/result", parameters, NULL, error);
        if (!reply)
            return FALSE;
        g_autoptr(json_t) summary = nt_reply_summary(reply);
        parts = nt_json_int(summary, "parts");
        if (run->format == NT_FORMAT_TABLE && !result->is_workbook
                ? !print_as_table(run, reply, rest, error)
                : !nt_result_write(result, nt_slice_of_buffer(reply->body), error))
            return FALSE;
    }
    return nt_result_finish(result, error);
}

static gboolean save_manifest(const NtResult *result, json_t *file, GError **error)
{
    g_autoptr(NtReply) reply =
        nt_client_call(result->run->client, "/v1/jobs/manifest", file, NULL, error);
    return reply && g_file_set_contents(result->manifest_path, reply->body->str,
                                        (gssize)reply->body->len, error);
}

gboolean nt_job_fetch(NtResult *result, const char *id, GError **error)
{
    g_autoptr(json_t) job = await(result->run, id, error);
    if (!job)
        return FALSE;
    g_autoptr(json_t) file =
        json_pack("{ss ss ss}", "id", id, "format", "xlsx", "bom", result->path ? "true" : "false");
    if (!result->is_workbook)
        nt_listing_set_format(result->run, file);
    if (!download(result, file, error) ||
        (result->manifest_path && !save_manifest(result, file, error)))
        return FALSE;
    nt_lookup_report(result->run, job);
    return TRUE;
}

static gboolean wait_for_job(NtRun *run, GError **error)
{
    g_autoptr(json_t) job = await(run, run->arguments[0], error);
    if (job)
        nt_lookup_report(run, job);
    return job != NULL;
}

static gboolean fetch(NtRun *run, GError **error)
{
    g_auto(NtResult) result = {0};
    return nt_result_open(&result, run, error) && nt_job_fetch(&result, run->arguments[0], error);
}

const NtCommand nt_command_jobs = {
    .name = "jobs",
    .arguments = "",
    .summary = "List your queued lookups; an administrator sees everyone's",
    .run = nt_plain_list,
    .path = "/v1/jobs",
    .lists = TRUE,
};

const NtCommand nt_command_jobs_show = {
    .name = "jobs show",
    .arguments = "ID",
    .summary = "Show a job's state and progress",
    .run = nt_plain_list,
    .path = "/v1/jobs",
    .parameter = "id",
    .lists = TRUE,
};

const NtCommand nt_command_jobs_wait = {
    .name = "jobs wait",
    .arguments = "ID",
    .summary = "Wait until a job is done",
    .run = wait_for_job,
};

const NtCommand nt_command_jobs_cancel = {
    .name = "jobs cancel",
    .arguments = "ID",
    .summary = "Cancel a job",
    .run = nt_plain_post,
    .path = "/v1/jobs/cancel",
    .parameter = "id",
};

const NtCommand nt_command_jobs_fetch = {
    .name = "jobs fetch",
    .arguments = "ID",
    .summary = "Get a job's result, once it is done",
    .run = fetch,
    .options = {NT_RESULT_OPTIONS},
};
