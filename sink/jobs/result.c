#include "sink/jobs/result.h"

#include "lib/base/error.h"
#include "lib/base/priority.h"
#include "lib/base/scratch.h"
#include "lib/base/seal.h"
#include "lib/note/timestamp.h"
#include "lib/write/rows.h"
#include "lib/write/workbook.h"

static const char *const format_names[] = {"csv", "plain-csv", "json", "xlsx"};

typedef struct {
    NtSink *sink;
    const json_t *job;
    NtResultFormat format;
    const char **columns;
    NtStreamWriter *writer;
    GChecksum *sum;
    json_int_t bytes;
    GError *error;
} Writing;

json_t *nt_job_time(const NtSink *sink, gint64 time_ms)
{
    char text[NT_TIME_TEXT_BYTES];
    nt_time_format(time_ms, nt_time_zone_offset_minutes(sink->config->zone, time_ms), text);
    return time_ms > 0 ? json_string(text) : json_null();
}

/* All of a manifest that does not depend on the file. */
static json_t *describe(const NtSink *sink, const json_t *job)
{
    json_t *counts = json_copy(json_object_get(job, "counts"));
    json_object_set(counts, "entries", json_object_get(job, "entries"));
    return json_pack("{ss ss ss ss ss so sO so sO}", "kind", "lookup", "job",
                     nt_json_text(job, "id"), "list", nt_json_text(job, "name"), "list_sha256",
                     nt_json_text(job, "list_sha256"), "who", nt_json_text(job, "user"), "when",
                     nt_job_time(sink, nt_json_int(job, "finished") / 1000 * 1000), "options",
                     json_object_get(job, "options"), "counts", counts, "coverage",
                     json_object_get(job, "coverage"));
}

static void add_facts(json_t *facts, json_t *object, const char *heading)
{
    if (heading) {
        json_array_append_new(facts, json_array());
        json_array_append_new(facts, json_pack("[s]", heading));
    }
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        if (json_is_boolean(value))
            json_array_append_new(facts,
                                  json_pack("[ss]", name, json_is_true(value) ? "yes" : "no"));
        else if (json_is_string(value) || json_is_number(value))
            json_array_append_new(facts, json_pack("[sO]", name, value));
    }
}

static json_t *summary_sheet(const Writing *writing)
{
    g_autoptr(json_t) about = describe(writing->sink, writing->job);
    json_t *facts = json_array(), *coverage = json_object_get(about, "coverage"), *gap;
    add_facts(facts, about, NULL);
    add_facts(facts, json_object_get(about, "counts"), "Counts");
    add_facts(facts, json_object_get(about, "options"), "Options");
    add_facts(facts, coverage, "Coverage");
    gsize i;
    json_array_foreach (json_object_get(coverage, "gaps"), i, gap)
        json_array_append_new(facts,
                              json_pack("[s s? s? s? s?]", "gap", nt_json_text(gap, "device"),
                                        nt_json_text(gap, "reason"), nt_json_text(gap, "from"),
                                        nt_json_text(gap, "to")));
    return facts;
}

static gboolean put(Writing *writing, NtSlice bytes, GError **error)
{
    g_checksum_update(writing->sum, bytes.data, (gssize)bytes.len);
    writing->bytes += (json_int_t)bytes.len;
    return nt_stream_put(writing->writer, bytes, error);
}

static guint result_cells(const Writing *writing)
{
    return nt_stream_cells(json_object_get(writing->job, "results"));
}

static GBytes *read_rows(const Writing *writing, guint cell, GError **error)
{
    return nt_stream_read(writing->sink->tables->store, nt_json_text(writing->job, "id"),
                          json_object_get(writing->job, "results"), cell, error);
}

static gboolean write_text(Writing *writing, GError **error)
{
    g_autoptr(GString) text =
        g_string_new(writing->format == NT_RESULT_CSV ? NT_BYTE_ORDER_MARK : "");
    NtRows rows = nt_rows_start(
        text, writing->format == NT_RESULT_JSON ? NT_FORMAT_JSON : NT_FORMAT_CSV, writing->columns);
    for (guint i = 0, cells = result_cells(writing); i < cells; i++) {
        g_autoptr(GBytes) packed = read_rows(writing, i, error);
        if (!packed)
            return FALSE;
        nt_rows_unpack(&rows, nt_slice_of_bytes(packed));
        if (!put(writing, nt_slice_of_buffer(text), error))
            return FALSE;
        g_string_truncate(text, 0);
    }
    return TRUE;
}

static gboolean write_workbook(Writing *writing, GError **error)
{
    g_autoptr(json_t) facts = summary_sheet(writing);
    g_autoptr(NtWorkbook) book = nt_workbook_new(writing->columns, facts, NT_SHEET_ROWS_MAX, error);
    for (guint i = 0, cells = result_cells(writing); book && i < cells; i++) {
        g_autoptr(GBytes) packed = read_rows(writing, i, error);
        if (!packed || !nt_workbook_add(book, nt_slice_of_bytes(packed), error))
            return FALSE;
    }
    g_autoptr(FILE) file = book ? nt_workbook_finish(book, error) : NULL;
    if (!file)
        return FALSE;
    g_autofree guint8 *buffer = g_malloc(NT_STREAM_CELL_BYTES);
    while (!feof(file) && !ferror(file))
        if (!put(writing, nt_slice(buffer, fread(buffer, 1, NT_STREAM_CELL_BYTES, file)), error))
            return FALSE;
    return !ferror(file) ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "the workbook cannot be read back");
}

static gpointer write_file(gpointer data)
{
    Writing *writing = data;
    nt_thread_give_way();
    if ((writing->format == NT_RESULT_XLSX ? write_workbook : write_text)(writing, &writing->error))
        nt_stream_sync(writing->writer, &writing->error);
    return NULL;
}

static json_t *stored_file(const json_t *job, NtResultFormat format)
{
    return json_object_get(json_object_get(job, "files"), format_names[format]);
}

static gboolean add_file(json_t *job, gpointer user_data, GError **error G_GNUC_UNUSED)
{
    const Writing *writing = user_data;
    if (stored_file(job, writing->format))
        return TRUE;
    json_t *file = json_pack("{ss sI}", "sha256", g_checksum_get_string(writing->sum), "bytes",
                             writing->bytes);
    nt_stream_record(writing->writer, file, "cells");
    json_object_set_new(json_object_get(job, "files"), format_names[writing->format], file);
    return TRUE;
}

const json_t *nt_job_file(NtSink *sink, json_t **job, NtResultFormat format, GError **error)
{
    if (stored_file(*job, format))
        return stored_file(*job, format);
    g_autofree const char **columns = nt_job_columns(*job);
    g_autoptr(NtStreamWriter) writer =
        nt_stream_writer_new(sink->tables->store, nt_json_text(*job, "id"));
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    Writing writing = {sink, *job, format, columns, writer, sum, 0, NULL};
    /* A thread cannot take back a priority that it has given up. */
    g_thread_join(g_thread_new("result", write_file, &writing));
    return nt_pass_on(TRUE, writing.error, error) &&
                   nt_job_edit(sink->tables->store, job, add_file, &writing, error)
               ? stored_file(*job, format)
               : NULL;
}

json_t *nt_job_manifest(NtSink *sink, json_t **job, NtResultFormat format, GError **error)
{
    const json_t *file = nt_job_file(sink, job, format, error);
    if (!file)
        return NULL;
    json_t *manifest = describe(sink, *job);
    json_object_set(manifest, "result_sha256", json_object_get(file, "sha256"));
    json_object_set_new(manifest, "format", json_string(format_names[format]));
    nt_json_seal(manifest, &sink->config->key);
    return manifest;
}
