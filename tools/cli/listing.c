#include "tools/cli/listing.h"

#include "lib/base/error.h"
#include "lib/write/table.h"
#include "tools/cli/fsn_output.h"

#include <errno.h>

void nt_listing_set_format(const NtRun *run, json_t *parameters)
{
    NtFormat asked = run->format == NT_FORMAT_CSV ? NT_FORMAT_CSV : NT_FORMAT_JSON;
    json_object_set_new(parameters, "format",
                        json_string(run->fsn_path ? "fsn" : nt_format_names[asked]));
}

gboolean nt_listing_print(NtRun *run, const NtReply *reply, GError **error)
{
    NtCursor rows = nt_cursor(nt_slice_of_buffer(reply->body));
    g_autoptr(GString) table = NULL;
    if (run->format == NT_FORMAT_CSV && run->printed_header)
        nt_take_line(&rows);
    if (run->format == NT_FORMAT_TABLE && rows.left) {
        table = g_string_new(run->printed_header ? "\n" : "");
        if (!nt_table_put(table, nt_slice_of_buffer(reply->body), error))
            return FALSE;
        rows = nt_cursor(nt_slice_of_buffer(table));
    }
    run->printed_header |= rows.left > 0;
    return (fwrite(rows.at, 1, rows.left, stdout) == rows.left && fflush(stdout) == 0) ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "standard output: %s", g_strerror(errno));
}

void nt_summary_add(json_t *total, const NtReply *reply)
{
    g_autoptr(json_t) summary = nt_reply_summary(reply);
    const char *name;
    json_t *value;
    json_object_foreach (summary, name, value) {
        if (json_is_integer(value))
            json_integer_set(value, json_integer_value(value) + nt_json_int(total, name));
        /* The first page's evidence is the oldest, so it holds for all. */
        if (!g_str_equal(name, "coverage") || !json_object_get(total, name))
            json_object_set(total, name, value);
    }
}

json_t *nt_listing_run(NtRun *run, const char *path, GError **error)
{
    g_autoptr(json_t) total = json_object(), parameters = json_copy(run->options);
    nt_listing_set_format(run, parameters);
    g_autoptr(NtFsnOutput) fsn = NULL;
    if (run->fsn_path && !(fsn = nt_fsn_output_open(run->fsn_path, error)))
        return NULL;
    do {
        json_object_del(total, "next");
        g_autoptr(NtReply) reply = nt_client_call(run->client, path, parameters, NULL, error);
        if (!reply ||
            !(fsn ? nt_fsn_output_add(fsn, reply, error) : nt_listing_print(run, reply, error)))
            return NULL;
        nt_summary_add(total, reply);
    } while (json_object_set(parameters, "position", json_object_get(total, "next")) == 0);

    if (fsn && !nt_fsn_output_finish(fsn, total, error))
        return NULL;
    if (nt_json_int(total, "rows") == 0)
        run->status = NT_EXIT_NOTHING_FOUND;
    return g_steal_pointer(&total);
}
