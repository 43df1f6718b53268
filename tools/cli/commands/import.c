#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/base/progress.h"
#include "lib/base/scratch.h"
#include "lib/block/payload.h"
#include "lib/note/normal.h"
#include "lib/read/names/file_name.h"
#include "lib/read/options.h"
#include "lib/read/text/columns.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/read_options.h"
#include "tools/cli/requests.h"

enum {
    /* The more that wait at once, the larger the sorted groups that the store gets. */
    PAYLOADS_IN_FLIGHT = 32,
    PROBLEMS_SHOWN_MAX = 20,
};

typedef struct {
    NtClient *client;
    NtPacker *packer;
    NtProgress *progress;
    guint64 records, problems;
    gboolean sink_failed;
} Import;

static gboolean wait_until_running(Import *import, guint most, GError **error)
{
    import->sink_failed = !nt_requests_wait(import->client, most, NULL, error);
    if (import->sink_failed)
        g_prefix_error(error, "the import is incomplete, and is safe to run again: ");
    return !import->sink_failed;
}

static gboolean send_payload(Import *import, GError **error)
{
    g_autoptr(GBytes) payload = nt_payload_make(import->packer, nt_now_ms());
    nt_client_start(import->client, "/v1/import", NULL, payload, NULL);
    return wait_until_running(import, PAYLOADS_IN_FLIGHT - 1, error);
}

static gboolean on_record(const NtRecord *record, gpointer user_data, GError **error)
{
    Import *import = user_data;
    nt_packer_add(import->packer, record);
    import->records++;
    return !nt_payload_is_full(import->packer) || send_payload(import, error);
}

static void on_problem(const char *message, gpointer user_data)
{
    Import *import = user_data;
    nt_progress_hide(import->progress);
    if (++import->problems <= PROBLEMS_SHOWN_MAX)
        g_message("%s", message);
}

static void on_progress(guint64 done, guint64 total, gpointer user_data)
{
    nt_progress_update(((Import *)user_data)->progress, done, total);
}

/* A file that is refused spoils only itself. */
static gboolean import_file(Import *import, const char *path, const NtReadOptions *options,
                            GError **error)
{
    NtReadHandlers handlers = {on_record, on_problem, on_progress, import};
    NtReadSummary summary;
    g_autoptr(GError) fault = NULL;
    g_autoptr(FILE) file = nt_open_input(path, &fault);
    if (file && nt_read_captures(file, path, options, &handlers, &summary, &fault))
        return TRUE;
    if (import->sink_failed) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return FALSE;
    }
    on_problem(fault->message, import);
    return TRUE;
}

static gboolean import_files(NtRun *run, const NtReadOptions *options, GError **error)
{
    g_autoptr(NtPacker) packer = nt_packer_new();
    g_autoptr(NtProgress) progress = nt_progress_new("importing");
    Import import = {.client = run->client, .packer = packer, .progress = progress};
    for (char **path = run->arguments; *path; path++)
        if (!import_file(&import, *path, options, error))
            return FALSE;
    if ((nt_packer_count(packer) && !send_payload(&import, error)) ||
        !wait_until_running(&import, 0, error))
        return FALSE;

    nt_progress_hide(progress);
    g_printerr("%" G_GUINT64_FORMAT " records imported", import.records);
    if (import.problems) {
        g_printerr("; %" G_GUINT64_FORMAT " bad records or files left out", import.problems);
        run->status = NT_EXIT_ERROR;
    }
    g_printerr("\n");
    return TRUE;
}

/* What --event and --branch say of records that do not. It may point into `scratch`. */
static gboolean read_context(const NtRun *run, NtRecord *context, GString *scratch, GError **error)
{
    const char *event = nt_run_option(run, "event"), *branch = nt_run_option(run, "branch");
    int found = event ? nt_choice_find(NT_COLUMN_EVENT, nt_slice_of_text(event)) : 0;
    if (found < 0 || found == NT_EVENT_STATUS)
        return nt_fail(error, NT_ERROR_INVALID,
                       "--event: \"%s\" is not an event of notes, such as deposit or withdrawal",
                       event);
    *context = (NtRecord){.event = (guint8)found, .supplied = event ? NT_SUPPLIED_EVENT : 0};
    NtSlice *text = &context->text[NT_TEXT_BRANCH];
    if (branch &&
        !nt_text_normalise(NT_TEXT_BRANCH, nt_slice_of_text(branch), scratch, text, error)) {
        g_prefix_error(error, "--branch: ");
        return FALSE;
    }
    context->supplied |= text->len ? 1 << NT_TEXT_BRANCH : 0;
    return TRUE;
}

static gboolean run_import(NtRun *run, GError **error)
{
    const char *device = nt_run_option(run, "device"), *zone_name = nt_run_option(run, "time-zone");
    g_autoptr(GTimeZone) zone =
        zone_name ? nt_time_zone_load(zone_name, error) : g_time_zone_ref(run->client->zone);
    if (!zone)
        return FALSE;
    g_autoptr(GString) scratch = g_string_new(NULL);
    NtSlice normal;
    if (!nt_text_normalise(NT_TEXT_DEVICE, nt_slice_of_text(device ? device : run->client->device),
                           scratch, &normal, NULL) ||
        normal.len == 0)
        return nt_fail(error, NT_ERROR_INVALID, "a device's name is 1 to %d bytes of text",
                       NT_TEXT_BYTES_MAX);
    g_autofree char *normal_device = nt_slice_dup(normal);
    const char *patterns[] = {nt_run_option(run, "name-pattern"), NULL};
    NtRecord context;
    g_auto(NtReadSettings) settings = {0};
    if (!nt_read_settings_load(&settings, run->options, error) ||
        (patterns[0] && !nt_name_pattern_check(patterns[0], error)) ||
        !read_context(run, &context, scratch, error))
        return FALSE;
    settings.options.zone = zone;
    settings.options.device = normal_device;
    settings.options.context = &context;
    settings.options.name_patterns = patterns;
    return import_files(run, &settings.options, error);
}

const NtCommand nt_command_import = {
    .name = "import",
    .arguments = "FILE...",
    .summary = "Bulk-load history from capture files, tables and workbooks",
    .details = "- is standard input. Importing what is stored already adds nothing.\n"
               "The good records of a partly bad file are kept, and the exit status is 2.",
    .run = run_import,
    .options = {{"device", "NAME", "The device of records that name none"},
                {"time-zone", "ZONE", "The zone of times that have no offset"},
                {"date-order", "ORDER", "Of dates such as 01/02/2024: dmy, mdy or ymd"},
                NT_READ_OPTIONS,
                {"event", "EVENT", "The event of records that name none"},
                {"branch", "NAME", "The branch of records that name none"},
                {"name-pattern", "REGEX", "Its named groups take fields from a file's name"}},
};
