/* Works through the queue of jobs, a page at a time. Of several sinks, one does so. */
#include "lib/base/error.h"
#include "lib/base/priority.h"
#include "lib/base/program.h"
#include "lib/base/scratch.h"
#include "lib/read/options.h"
#include "sink/jobs/engine.h"
#include "sink/jobs/job.h"

#include <errno.h>

#define LEASE "jobs"

enum {
    CHECK_EVERY_MS = 500,
    PULSES_PER_CLOCK_READING = 32,
};

/* One job's turn. NT_ERROR_CONFLICT ends it with no harm: the job has passed out of our hands. */
typedef struct {
    NtWorker *worker;
    NtSink *sink;
    NtStore *store;
    json_t *job;
    NtStreamWriter *writer; /* of the pages, then of the results */
    GString *rows;
    json_t *news; /* for the next checkpoint */
    guint pulses;
    gint64 check_at_ms;
} Turn;

static gboolean interrupted(GError **error)
{
    return nt_fail(error, NT_ERROR_CONFLICT, "the job's turn is over");
}

static gboolean check_turn(Turn *turn, GError **error)
{
    if (nt_worker_stopping(turn->worker))
        return interrupted(error);
    if (nt_monotonic_ms() < turn->check_at_ms)
        return TRUE;
    turn->check_at_ms = nt_monotonic_ms() + CHECK_EVERY_MS;
    g_autoptr(json_t) stored = NULL;
    gboolean held;
    return nt_worker_lease(turn->worker, LEASE, &held, error) &&
           nt_registry_get(turn->store, NT_KIND_JOB, nt_json_text(turn->job, "id"), &stored,
                           error) &&
           ((held && nt_job_is_due(stored)) || interrupted(error));
}

static gboolean set_state(json_t *job, gpointer state, GError **error)
{
    if (!nt_job_is_due(job))
        return interrupted(error);
    json_object_set_new(job, "state", json_string(state));
    return TRUE;
}

static gboolean set_failed(json_t *job, gpointer message, GError **error G_GNUC_UNUSED)
{
    if (nt_job_is_due(job)) {
        nt_job_end(job, "failed");
        json_object_set_new(job, "error", nt_json_string(message));
    }
    return TRUE;
}

static gboolean advance(json_t *job, gpointer user_data, GError **error)
{
    Turn *turn = user_data;
    if (!nt_job_is_due(job) || nt_json_int(job, "page") != nt_json_int(turn->job, "page") ||
        nt_json_int(job, "entries") != nt_json_int(turn->job, "entries"))
        return interrupted(error);
    nt_stream_record(turn->writer, job, json_object_get(job, "pages") ? "results" : "pages");
    json_object_update(job, turn->news);
    if (nt_json_int(job, "page") == nt_stream_cells(json_object_get(job, "pages")))
        nt_job_end(job, "done");
    return TRUE;
}

static gboolean checkpoint(Turn *turn, GError **error)
{
    gboolean ok = nt_stream_sync(turn->writer, error) &&
                  nt_job_edit(turn->store, &turn->job, advance, turn, error);
    json_object_clear(turn->news);
    return ok;
}

static gboolean scratch_fault(GError **error)
{
    return nt_fail(error, NT_ERROR_TOO_LARGE, "the sink cannot hold the list in %s: %s",
                   g_get_tmp_dir(), g_strerror(errno));
}

static gboolean copy_upload(Turn *turn, FILE *file, GError **error)
{
    g_autofree char *space = nt_job_upload_space(turn->job);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    const json_t *upload = json_object_get(turn->job, "upload");
    for (guint i = 0, cells = nt_stream_cells(upload); i < cells; i++) {
        g_autoptr(GBytes) cell = nt_stream_read(turn->store, space, upload, i, error);
        g_autoptr(GBytes) plain =
            cell ? nt_decrypt(&turn->sink->config->key, nt_slice_of_bytes(cell), error) : NULL;
        if (!plain || !check_turn(turn, error))
            return FALSE;
        NtSlice bytes = nt_slice_of_bytes(plain);
        g_checksum_update(sum, bytes.data, (gssize)bytes.len);
        if (fwrite(bytes.data, 1, bytes.len, file) != bytes.len)
            return scratch_fault(error);
    }
    json_object_set_new(turn->news, "list_sha256", json_string(g_checksum_get_string(sum)));
    return fseek(file, 0, SEEK_SET) == 0 || scratch_fault(error);
}

static gboolean has_option(const json_t *job, const char *name)
{
    return nt_json_true(json_object_get(job, "options"), name);
}

static gboolean store_page(NtSlice page, gpointer user_data, GError **error)
{
    Turn *turn = user_data;
    if (!json_object_get(turn->news, "columns")) {
        g_auto(GStrv) names = nt_lookup_columns(page, has_option(turn->job, "summary"));
        json_t *columns = json_array();
        for (char **name = names; *name; name++)
            json_array_append_new(columns, json_string(*name));
        json_object_set_new(turn->news, "columns", columns);
    }
    return check_turn(turn, error) && nt_stream_put_cell(turn->writer, page, error);
}

static gboolean read_list(Turn *turn, GError **error)
{
    g_autoptr(NtStreamWriter) pages =
        nt_stream_writer_new(turn->store, nt_json_text(turn->job, "id"));
    g_autoptr(FILE) file = nt_scratch_open(error);
    guint64 entries;
    turn->writer = pages;
    g_auto(NtReadSettings) settings = {0};
    if (!file || !nt_read_settings_load(&settings, json_object_get(turn->job, "options"), error))
        return FALSE;
    g_autoptr(GString) skipped = settings.options.skipped = g_string_new(NULL);
    if (!copy_upload(turn, file, error) ||
        !nt_list_paginate(file, nt_json_text(turn->job, "name"), &settings.options,
                          NT_LIST_PAGE_BYTES, store_page, turn, &entries, error))
        return FALSE;
    nt_read_note_skipped(turn->news, skipped);
    json_object_set_new(turn->news, "entries", json_integer((json_int_t)entries));
    return checkpoint(turn, error);
}

static gboolean store_rows(Turn *turn, GError **error)
{
    gboolean ok = turn->rows->len == 0 ||
                  nt_stream_put_cell(turn->writer, nt_slice_of_buffer(turn->rows), error);
    g_string_truncate(turn->rows, 0);
    return ok;
}

static gboolean pulse(gpointer user_data, GError **error)
{
    Turn *turn = user_data;
    return (turn->rows->len < NT_LIST_PAGE_BYTES || store_rows(turn, error)) &&
           (++turn->pulses % PULSES_PER_CLOCK_READING || check_turn(turn, error));
}

static gboolean answer_next_page(Turn *turn, GError **error)
{
    g_autoptr(json_t) job = json_incref(turn->job);
    gint64 number = nt_json_int(job, "page");
    g_autoptr(GBytes) page = nt_stream_read(turn->store, nt_json_text(job, "id"),
                                            json_object_get(job, "pages"), (guint)number, error);
    g_autoptr(NtAtlas) atlas = page ? nt_atlas_cache_get(turn->sink->atlas, error) : NULL;
    if (!atlas || !check_turn(turn, error))
        return FALSE;
    g_autofree const char **columns = nt_job_columns(job);
    NtRows rows = nt_rows_start(turn->rows, NT_FORMAT_PACKED, columns);
    NtLookupTask task = {
        .tables = turn->sink->tables,
        .filter = {.atlas = atlas,
                   .from_ms = nt_json_int(job, "from_ms"),
                   .to_ms = nt_json_int(job, "to_ms")},
        .possible = has_option(job, "possible"),
        .summary = has_option(job, "summary"),
        .rows = &rows,
        .pulse = pulse,
        .user_data = turn,
    };
    g_autoptr(json_t) counts = json_copy(json_object_get(job, "counts"));
    if (!nt_lookup_answer(&task, nt_slice_of_bytes(page), counts, error) ||
        !store_rows(turn, error))
        return FALSE;
    json_object_set_new(counts, "rows",
                        json_integer(nt_json_int(counts, "rows") + (json_int_t)rows.count));
    json_object_set(turn->news, "counts", counts);
    json_object_set_new(turn->news, "page", json_integer(number + 1));
    return checkpoint(turn, error);
}

static guint rank(const json_t *job)
{
    guint i = 0;
    while (nt_job_priorities[i] &&
           g_strcmp0(nt_job_priorities[i], nt_json_text(job, "priority")) != 0)
        i++;
    return i;
}

static json_t *most_urgent(const json_t *jobs)
{
    json_t *best = NULL, *job;
    gsize i;
    json_array_foreach (jobs, i, job)
        if (nt_job_is_due(job) && (!best || rank(job) > rank(best) ||
                                   (rank(job) == rank(best) &&
                                    nt_json_int(job, "created") < nt_json_int(best, "created"))))
            best = job;
    return best;
}

static gboolean take_turn(Turn *turn, GError **error)
{
    g_autofree char *upload = nt_job_upload_space(turn->job);
    if (!nt_job_edit(turn->store, &turn->job, set_state, "running", error) ||
        (!json_object_get(turn->job, "pages") && !read_list(turn, error)) ||
        !nt_stream_remove_space(turn->store, upload, error))
        return FALSE;
    g_autoptr(NtStreamWriter) results =
        nt_stream_writer_new(turn->store, nt_json_text(turn->job, "id"));
    turn->writer = results;
    while (nt_job_is_due(turn->job)) {
        g_autoptr(json_t) jobs = nt_registry_list(turn->store, NT_KIND_JOB, error);
        if (!jobs)
            return FALSE;
        const json_t *next = most_urgent(jobs);
        if (next && rank(next) > rank(turn->job))
            return nt_job_edit(turn->store, &turn->job, set_state, "queued", error);
        if (!answer_next_page(turn, error))
            return FALSE;
    }
    return TRUE;
}

/* Fails only where trying again may help. */
static gboolean run_job(NtWorker *worker, NtSink *sink, json_t *job, GError **error)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    g_autoptr(json_t) news = json_object();
    g_autoptr(GError) fault = NULL;
    Turn turn = {.worker = worker,
                 .sink = sink,
                 .store = sink->tables->store,
                 .job = json_incref(job),
                 .rows = rows,
                 .news = news};
    gboolean ok = take_turn(&turn, &fault) || g_error_matches(fault, NT_ERROR, NT_ERROR_CONFLICT);
    if (!ok && g_error_matches(fault, NT_ERROR, NT_ERROR_UNAVAILABLE))
        g_propagate_error(error, g_steal_pointer(&fault));
    else if (!ok)
        ok = nt_job_edit(turn.store, &turn.job, set_failed, fault->message, error);
    json_decref(turn.job);
    return ok;
}

static gboolean work_through_queue(NtWorker *worker, NtSink *sink, GError **error)
{
    nt_thread_give_way();
    while (!nt_worker_stopping(worker)) {
        g_autoptr(json_t) jobs = nt_registry_list(sink->tables->store, NT_KIND_JOB, error);
        if (!jobs)
            return FALSE;
        for (gsize i = 0; i < json_array_size(jobs); i++)
            if (!nt_job_sweep(sink->tables->store, json_array_get(jobs, i), nt_now_ms(), error))
                return FALSE;
        json_t *job = most_urgent(jobs);
        gboolean held = FALSE;
        if (job && !nt_worker_lease(worker, LEASE, &held, error))
            return FALSE;
        if (!held)
            break;
        if (!run_job(worker, sink, job, error))
            return FALSE;
    }
    return TRUE;
}

const NtWork nt_job_work = {"jobs", work_through_queue, 2000};
