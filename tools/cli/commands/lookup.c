#include "lib/base/error.h"
#include "lib/base/progress.h"
#include "lib/base/scratch.h"
#include "lib/read/list/page.h"
#include "lib/read/options.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/jobs.h"
#include "tools/cli/filter_options.h"
#include "tools/cli/listing.h"
#include "tools/cli/read_options.h"

enum {
    PAGE_BYTES = 224 * 1024,
    PAGES_IN_FLIGHT = 4,
};

typedef struct {
    NtRun *run;
    FILE *list;
    const NtReadOptions *options;
    guint64 list_bytes;
    NtProgress *progress;
    json_t *summary;
    guint pages_sent, pages_printed;
    NtReply *replies[PAGES_IN_FLIGHT]; /* of pages that finished before their turn */
} Lookup;

static gboolean print_next_page(Lookup *lookup, GError **error)
{
    NtReply **next = &lookup->replies[lookup->pages_printed % PAGES_IN_FLIGHT];
    while (!*next) {
        NtReply *reply = nt_client_wait(lookup->run->client, error);
        if (!reply)
            return FALSE;
        *(NtReply **)reply->tag = reply;
    }
    g_autoptr(NtReply) reply = g_steal_pointer(next);
    lookup->pages_printed++;
    nt_summary_add(lookup->summary, reply);
    nt_progress_hide(lookup->progress);
    if (!nt_listing_print(lookup->run, reply, error))
        return FALSE;
    nt_progress_update(lookup->progress,
                       lookup->list_bytes ? (guint64)ftello(lookup->list)
                                          : (guint64)nt_json_int(lookup->summary, "rows"),
                       lookup->list_bytes);
    return TRUE;
}

static gboolean send_page(NtSlice page, gpointer user_data, GError **error)
{
    Lookup *lookup = user_data;
    if (lookup->pages_sent - lookup->pages_printed == PAGES_IN_FLIGHT &&
        !print_next_page(lookup, error))
        return FALSE;
    g_autoptr(GBytes) body = g_bytes_new(page.data, page.len);
    nt_client_start(lookup->run->client, "/v1/lookup", lookup->run->options, body,
                    &lookup->replies[lookup->pages_sent++ % PAGES_IN_FLIGHT]);
    return TRUE;
}

static gboolean skip_page(NtSlice page G_GNUC_UNUSED, gpointer user_data G_GNUC_UNUSED,
                          GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

/* A file that may have too many entries is refused before any is looked up. */
static gboolean check_length(const Lookup *lookup, const char *path, GError **error)
{
    guint64 entries;
    off_t start = ftello(lookup->list);
    g_autoptr(GString) said_later = g_string_new(NULL);
    NtReadOptions options = *lookup->options;
    options.skipped = said_later;
    return lookup->list_bytes <= 2 * (guint64)NT_LIST_ENTRIES_MAX ||
           (nt_list_paginate(lookup->list, path, &options, PAGE_BYTES, skip_page, NULL, &entries,
                             error) &&
            (fseeko(lookup->list, start, SEEK_SET) == 0 ||
             nt_fail(error, NT_ERROR_UNAVAILABLE, "%s: it cannot be read again", path)));
}

static gboolean look_up_directly(NtResult *result, FILE *list, const char *path, GError **error)
{
    NtRun *run = result->run;
    g_auto(NtReadSettings) settings = {0};
    if (!nt_read_settings_load(&settings, run->options, error))
        return FALSE;
    json_object_del(run->options, "encoding");
    json_object_del(run->options, "column");
    g_autoptr(json_t) summary = json_object();
    g_autoptr(NtProgress) progress = nt_progress_new("looking up");
    nt_listing_set_format(run, run->options);
    Lookup lookup = {.run = run,
                     .list = list,
                     .options = &settings.options,
                     .list_bytes = nt_input_size(list),
                     .progress = progress,
                     .summary = summary};
    const char *mark = result->path && run->format == NT_FORMAT_CSV ? NT_BYTE_ORDER_MARK : "";
    guint64 entries;
    gboolean ok = check_length(&lookup, path, error) &&
                  nt_result_write(result, nt_slice_of_text(mark), error) &&
                  nt_list_paginate(list, path, lookup.options, PAGE_BYTES, send_page, &lookup,
                                   &entries, error);
    while (ok && lookup.pages_printed < lookup.pages_sent)
        ok = print_next_page(&lookup, error);
    for (guint i = 0; i < PAGES_IN_FLIGHT; i++)
        g_clear_pointer(&lookup.replies[i], nt_reply_free);
    nt_progress_hide(progress);
    if (!ok || !nt_result_finish(result, error))
        return FALSE;
    nt_lookup_report(run, summary);
    return TRUE;
}

static gboolean queue(NtRun *run, FILE *list, const char *path, GError **error)
{
    if (nt_run_option(run, "format") || nt_run_option(run, "output") ||
        nt_run_option(run, "manifest"))
        return nt_fail(
            error, NT_ERROR_INVALID,
            "with --background, give --format, --output and --manifest to \"jobs fetch\"");
    g_autofree char *id = nt_job_submit(run, list, path, error);
    if (!id)
        return FALSE;
    g_print("%s\n", id);
    g_printerr("Queued; \"notetrail jobs fetch %s\" gets the result.\n", id);
    return TRUE;
}

static gboolean look_up(NtRun *run, GError **error)
{
    const char *path = run->arguments[0];
    g_autoptr(FILE) list = nt_open_input(path, error);
    if (!list)
        return FALSE;
    if (json_object_del(run->options, "background") == 0)
        return queue(run, list, path, error);
    g_auto(NtResult) result = {0};
    if (!nt_result_open(&result, run, error))
        return FALSE;
    /* The sink can vouch for a list and a result, or make a workbook, only if it has them whole. */
    if (!result.is_workbook && !result.manifest_path && !nt_run_option(run, "priority"))
        return look_up_directly(&result, list, path, error);
    g_autofree char *id = nt_job_submit(run, list, path, error);
    return id && nt_job_fetch(&result, id, error);
}

const NtCommand nt_command_lookup = {
    .name = "lookup",
    .arguments = "FILE",
    .summary = "Show every exact sighting of every listed serial, in list order",
    .details =
        "FILE holds one serial, range or pattern a line, or is a table, workbook or FSN file;\n"
        "- is standard input. An entry that is not found gets a row whose match is \"none\" or\n"
        "\"invalid\".",
    .run = look_up,
    .options = {NT_PERIOD_OPTIONS,
                NT_READ_OPTIONS,
                {"possible", NULL, "Also show captures whose unread characters fit"},
                {"summary", NULL, "One row an entry: its sightings, and the first and the last"},
                NT_RESULT_OPTIONS,
                {"background", NULL, "Queue it as a job, and print the job's id"},
                {"priority", "LEVEL", "The job's priority: low, normal (the default) or high"}},
};
