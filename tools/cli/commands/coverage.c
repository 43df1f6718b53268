#include "lib/base/error.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_options.h"
#include "tools/cli/listing.h"

static gboolean show_coverage(NtRun *run, GError **error)
{
    g_autofree char *path = g_strdup(nt_run_option(run, "manifest"));
    json_object_del(run->options, "manifest");
    /* The sink signs the very bytes that it sends, and it sends no aligned table. */
    if (path && run->format == NT_FORMAT_TABLE)
        run->format = NT_FORMAT_CSV;
    g_autoptr(json_t) summary = nt_listing_run(run, run->command->path, error);
    if (!summary)
        return FALSE;
    const json_t *manifest = json_object_get(summary, "manifest");
    if (!manifest)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "the sink's answer lacks its manifest");

    g_printerr("%ld device days", (long)nt_json_int(manifest, "rows"));
    const char *state;
    json_t *count;
    json_object_foreach (json_object_get(manifest, "counts"), state, count)
        g_printerr(", %ld %s", (long)json_integer_value(count), state);
    g_printerr("\n");
    g_autoptr(GString) text = g_string_new(NULL);
    nt_json_put(text, manifest);
    nt_put_byte(text, '\n');
    return !path || g_file_set_contents(path, text->str, (gssize)text->len, error);
}

const NtCommand nt_command_coverage = {
    .name = "coverage",
    .arguments = "",
    .summary = "Show for each device and day whether its data is known to be complete",
    .details = "It needs --from and --to, and takes whole days in the sink's zone.",
    .run = show_coverage,
    .options = {NT_PERIOD_OPTIONS,
                {"device", "NAME", "Only this device"},
                {"manifest", "FILE", "Write a signed manifest here; the table is CSV or JSON"}},
    .lists = TRUE,
    .path = "/v1/coverage",
};
