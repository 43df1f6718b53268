#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/read/options.h"
#include "sink/api/asking.h"
#include "sink/api/evidence.h"
#include "sink/api/routes.h"
#include "sink/jobs/result.h"

enum {
    ID_BYTES = 6,
    NAME_BYTES_MAX = 255,
    UPLOAD_PART_BYTES_MAX = 16 << 20,
    UPLOAD_PARTS_MAX = 2048,
    LIST_BYTES_MAX = 2000 * 1000 * 1000,
    OPEN_JOBS_MAX = 100, /* of one user */
    CELLS_PER_PART = 32,
};

static NtStore *store_of(const NtCall *call)
{
    return call->sink->tables->store;
}

static gboolean is_own(const NtCall *call, const json_t *job)
{
    return g_strcmp0(nt_json_text(job, "user"), nt_json_text(call->user, "name")) == 0;
}

static gboolean may_see(const NtCall *call, const json_t *job)
{
    return is_own(call, job) || nt_user_role(call->user) == NT_ROLE_ADMINISTRATOR;
}

static gboolean is_open(const json_t *job)
{
    return nt_job_is(job, "uploading") || nt_job_is_due(job);
}

static json_t *named_job(NtCall *call, GError **error)
{
    const char *id = nt_call_required(call, "id", error);
    g_autoptr(json_t) job = NULL;
    if (!id || !nt_registry_get(store_of(call), NT_KIND_JOB, id, &job, error))
        return NULL;
    if (job && may_see(call, job))
        return g_steal_pointer(&job);
    g_set_error(error, NT_ERROR, NT_ERROR_NOT_FOUND, "you have no job \"%.40s\"", id);
    return NULL;
}

static gboolean refuse_state(const json_t *job, GError **error)
{
    const char *cause = nt_json_text(job, "error");
    return nt_fail(error, NT_ERROR_CONFLICT, "the state of job %s is \"%s\"%s%s",
                   nt_json_text(job, "id"), nt_json_text(job, "state"), cause ? ": " : "",
                   cause ? cause : "");
}

/* What users see of a job. */
static json_t *shown(const json_t *job)
{
    static const char *const names[] = {"id",       "user",    "name",    "state",      "priority",
                                        "options",  "created", "expires", "list_bytes", "entries",
                                        "coverage", "error",   "skipped"};
    json_t *view = json_pack("{sI}", "done", (json_int_t)nt_job_entries_done(job));
    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        json_object_set(view, names[i], json_object_get(job, names[i]));
    json_object_update(view, json_object_get(job, "counts"));
    return view;
}

static gboolean answer_job(NtCall *call, const json_t *job)
{
    g_autoptr(json_t) view = shown(job);
    json_object_set_new(view, "created", nt_job_time(call->sink, nt_json_int(job, "created")));
    json_object_set_new(view, "expires", nt_job_time(call->sink, nt_json_int(job, "expires")));
    nt_call_answer_json(call, view);
    return TRUE;
}

static gboolean list_jobs(NtCall *call, GError **error)
{
    static const char *const columns[] = {"created",  "id",      "user",  "name",  "state",
                                          "priority", "entries", "done",  "found", "not_found",
                                          "invalid",  "expires", "error", NULL};
    gboolean just_one = nt_call_text(call, "id") != NULL;
    g_autoptr(json_t) jobs = just_one ? json_pack("[o]", named_job(call, error))
                                      : nt_registry_list(store_of(call), NT_KIND_JOB, error);
    g_autoptr(json_t) views = json_array();
    for (gsize i = 0; i < json_array_size(jobs); i++)
        if (may_see(call, json_array_get(jobs, i)))
            json_array_append_new(views, shown(json_array_get(jobs, i)));
    return jobs && nt_call_answer_entries(call, columns, views, error);
}

static gboolean show_job(NtCall *call, GError **error)
{
    g_autoptr(json_t) job = named_job(call, error);
    return job && answer_job(call, job);
}

static gboolean check_room(NtCall *call, GError **error)
{
    g_autoptr(json_t) jobs = nt_registry_list(store_of(call), NT_KIND_JOB, error);
    guint open = 0;
    for (gsize i = 0; i < json_array_size(jobs); i++)
        open += is_own(call, json_array_get(jobs, i)) && is_open(json_array_get(jobs, i));
    return jobs && (open < OPEN_JOBS_MAX ||
                    nt_fail(error, NT_ERROR_THROTTLED, "you have %d unfinished jobs; cancel some",
                            OPEN_JOBS_MAX));
}

static gboolean create_job(NtCall *call, GError **error)
{
    const char *name = nt_call_text(call, "name"), *priority = nt_call_text(call, "priority");
    if (name && strlen(name) > NAME_BYTES_MAX)
        return nt_fail(error, NT_ERROR_INVALID, "name: it has at most %d bytes", NAME_BYTES_MAX);
    if (priority && !g_strv_contains(nt_job_priorities, priority))
        return nt_fail(error, NT_ERROR_INVALID,
                       "priority \"%.40s\" is not one of low, normal, high", priority);
    NtFilter period = nt_filter_any(NULL);
    gboolean possible = FALSE, summary = FALSE;
    g_auto(NtReadSettings) settings = {0};
    if (!nt_read_settings_load(&settings, call->parameters, error) ||
        !nt_call_period(call, &period.from_ms, &period.to_ms, error) ||
        !nt_call_flag(call, "possible", &possible, error) ||
        !nt_call_flag(call, "summary", &summary, error) || !check_room(call, error))
        return FALSE;

    guint8 id[ID_BYTES];
    nt_random_bytes(id, sizeof id);
    json_int_t now_ms = nt_now_ms();
    json_t *options =
        json_pack("{so so sb sb ss* ss*}", "from", nt_job_time(call->sink, period.from_ms), "to",
                  nt_job_time(call->sink, nt_call_text(call, "to") ? period.to_ms - 1 : 0),
                  "possible", possible, "summary", summary, "encoding", settings.encoding, "column",
                  nt_call_text(call, "column"));
    g_autoptr(json_t) job = json_pack(
        "{so ss ss ss ss so sI sI sI sI si s{} s{}}", "id", nt_json_hex(id, sizeof id), "user",
        nt_json_text(call->user, "name"), "name", name ? name : "the list", "state", "uploading",
        "priority", priority ? priority : "normal", "options", options, "from_ms",
        (json_int_t)period.from_ms, "to_ms", (json_int_t)period.to_ms, "created", now_ms, "expires",
        now_ms + NT_JOB_KEPT_MS, "list_bytes", 0, "counts", "files");
    nt_call_note(call, "job", json_incref(json_object_get(job, "id")));
    return nt_registry_ensure(store_of(call), NT_KIND_JOB, nt_json_text(job, "id"), job, error) &&
           answer_job(call, job);
}

typedef struct {
    NtCall *call;
    guint64 offset;
    NtStreamWriter *part;
} Upload;

/* The job of an upload, and how many bytes the parameter `name` says that it has. */
static json_t *uploading_job(Upload *upload, const char *name, GError **error)
{
    NtCall *call = upload->call;
    if (!nt_call_required(call, name, error) ||
        !nt_call_number(call, name, 0, G_MAXINT64, &upload->offset, error))
        return NULL;
    g_autoptr(json_t) job = named_job(call, error);
    if (job && !is_own(call, job)) {
        g_set_error(error, NT_ERROR, NT_ERROR_DENIED, "only its owner may give a job its list");
        return NULL;
    }
    return g_steal_pointer(&job);
}

static gboolean check_offset(const json_t *job, const Upload *upload, GError **error)
{
    if (!nt_job_is(job, "uploading"))
        return refuse_state(job, error);
    gint64 held = nt_json_int(job, "list_bytes");
    return (guint64)held == upload->offset ||
           nt_fail(error, NT_ERROR_CONFLICT, "the sink has %" G_GINT64_FORMAT " bytes of the list",
                   held);
}

static gboolean add_part(json_t *job, gpointer user_data, GError **error)
{
    const Upload *upload = user_data;
    if (!check_offset(job, upload, error))
        return FALSE;
    nt_stream_record(upload->part, job, "upload");
    json_object_set_new(
        job, "list_bytes",
        json_integer((json_int_t)upload->offset + (json_int_t)upload->call->body->len));
    return TRUE;
}

static gboolean upload_part(NtCall *call, GError **error)
{
    Upload upload = {.call = call};
    g_autoptr(json_t) job = uploading_job(&upload, "offset", error);
    if (!job || !check_offset(job, &upload, error))
        return FALSE;
    if (upload.offset + call->body->len > LIST_BYTES_MAX ||
        json_array_size(json_object_get(job, "upload")) >= UPLOAD_PARTS_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE,
                       "a list has at most %d bytes, in at most %d parts", LIST_BYTES_MAX,
                       UPLOAD_PARTS_MAX);
    g_autofree char *space = nt_job_upload_space(job);
    g_autoptr(NtStreamWriter) part = nt_stream_writer_new(store_of(call), space);
    upload.part = part;
    /* The file may hold card numbers, which nothing has masked yet. */
    for (NtCursor in = nt_cursor(nt_slice_of_buffer(call->body)); in.left;) {
        g_autoptr(GBytes) box =
            nt_encrypt(&call->sink->config->key, nt_take(&in, MIN(in.left, NT_STREAM_CELL_BYTES)));
        if (!nt_stream_put_cell(part, nt_slice_of_bytes(box), error))
            return FALSE;
    }
    return nt_stream_sync(part, error) &&
           nt_job_edit(store_of(call), &job, add_part, &upload, error) && answer_job(call, job);
}

static gboolean enqueue(json_t *job, gpointer user_data, GError **error)
{
    const Upload *upload = user_data;
    if (!check_offset(job, upload, error))
        return FALSE;
    json_object_set_new(job, "state", json_string("queued"));
    json_object_set(job, "coverage", json_object_get(upload->call->summary, "coverage"));
    return TRUE;
}

static gboolean start_job(NtCall *call, GError **error)
{
    Upload upload = {.call = call};
    g_autoptr(json_t) job = uploading_job(&upload, "bytes", error);
    if (!job || !nt_call_add_evidence(call, error) ||
        !nt_job_edit(store_of(call), &job, enqueue, &upload, error))
        return FALSE;
    nt_worker_wake(call->sink, &nt_job_work);
    return answer_job(call, job);
}

static gboolean set_cancelled(json_t *job, gpointer user_data G_GNUC_UNUSED, GError **error)
{
    if (is_open(job))
        nt_job_end(job, "cancelled");
    return nt_job_is(job, "cancelled") || refuse_state(job, error);
}

static gboolean cancel_job(NtCall *call, GError **error)
{
    g_autoptr(json_t) job = named_job(call, error);
    return job && nt_job_edit(store_of(call), &job, set_cancelled, NULL, error) &&
           nt_call_say(call, "Job %s is cancelled.", nt_json_text(job, "id"));
}

static json_t *finished_job(NtCall *call, NtResultFormat *format, GError **error)
{
    const char *name = nt_call_text(call, "format");
    gboolean bom = TRUE, ok = nt_call_flag(call, "bom", &bom, error);
    *format = NT_RESULT_JSON;
    if (g_strcmp0(name, "csv") == 0)
        *format = bom ? NT_RESULT_CSV : NT_RESULT_PLAIN_CSV;
    else if (g_strcmp0(name, "xlsx") == 0)
        *format = NT_RESULT_XLSX;
    else if (ok && name && !g_str_equal(name, "json"))
        ok = nt_fail(error, NT_ERROR_INVALID, "format \"%.40s\": expected csv, json or xlsx", name);
    g_autoptr(json_t) job = ok ? named_job(call, error) : NULL;
    return job && (nt_job_is(job, "done") || refuse_state(job, error)) ? g_steal_pointer(&job)
                                                                       : NULL;
}

static gboolean send_result(NtCall *call, GError **error)
{
    static const char *const types[] = {
        "text/csv; charset=utf-8", "text/csv; charset=utf-8", "application/jsonl",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"};
    NtResultFormat format;
    g_autoptr(json_t) job = finished_job(call, &format, error);
    const json_t *file = job ? nt_job_file(call->sink, &job, format, error) : NULL;
    if (!file)
        return FALSE;
    const json_t *stream = json_object_get(file, "cells");
    guint cells = nt_stream_cells(stream), parts = (cells + CELLS_PER_PART - 1) / CELLS_PER_PART;
    guint64 part = 0;
    if (!nt_call_number(call, "part", 0, parts - 1, &part, error))
        return FALSE;
    guint first = (guint)part * CELLS_PER_PART;
    guint end = nt_call_text(call, "part") ? MIN(first + CELLS_PER_PART, cells) : cells;
    for (guint i = first; i < end; i++) {
        g_autoptr(GBytes) cell =
            nt_stream_read(store_of(call), nt_json_text(job, "id"), stream, i, error);
        if (!cell)
            return FALSE;
        nt_put_slice(call->answer, nt_slice_of_bytes(cell));
        nt_call_relieve(call);
    }
    call->content_type = types[format];
    nt_call_summarise(call, "parts", parts);
    nt_call_summarise(call, "bytes", nt_json_int(file, "bytes"));
    return TRUE;
}

static gboolean send_manifest(NtCall *call, GError **error)
{
    NtResultFormat format;
    g_autoptr(json_t) job = finished_job(call, &format, error);
    g_autoptr(json_t) manifest = job ? nt_job_manifest(call->sink, &job, format, error) : NULL;
    if (manifest)
        nt_call_answer_json(call, manifest);
    return manifest != NULL;
}

static gboolean send_key(NtCall *call, GError **error G_GNUC_UNUSED)
{
    const NtPublicKey *key = &call->sink->config->key.public_key;
    g_autoptr(json_t) answer = json_pack("{so}", "key", nt_json_hex(key, sizeof *key));
    nt_call_answer_json(call, answer);
    return TRUE;
}

const NtRoute nt_jobs_routes[] = {
    {"GET", "/v1/jobs", NT_ROLE_AUDITOR, list_jobs, "format id", 0},
    {"GET", "/v1/jobs/show", NT_ROLE_AUDITOR, show_job, "id", 0},
    {"POST", "/v1/jobs/create", NT_ROLE_AUDITOR, create_job,
     "name priority from to possible summary " NT_LIST_PARAMETERS, 0},
    {"POST", "/v1/jobs/upload", NT_ROLE_AUDITOR, upload_part, "id offset", UPLOAD_PART_BYTES_MAX},
    {"POST", "/v1/jobs/start", NT_ROLE_AUDITOR, start_job, "id bytes", 0},
    {"POST", "/v1/jobs/cancel", NT_ROLE_AUDITOR, cancel_job, "id", 0},
    {"GET", "/v1/jobs/result", NT_ROLE_AUDITOR, send_result, "id format bom part", 0},
    {"GET", "/v1/jobs/manifest", NT_ROLE_AUDITOR, send_manifest, "id format bom", 0},
    {"GET", "/v1/key", NT_ROLE_TELLER, send_key, "", 0},
    {0},
};
