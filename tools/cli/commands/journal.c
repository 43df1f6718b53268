/* The commands that read the journal. */
#include "lib/base/error.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/evidence.h"
#include "tools/cli/filter_options.h"
#include "tools/cli/listing.h"

static gboolean list_journal(NtRun *run, GError **error)
{
    const char *parameter = run->command->parameter;
    if (parameter && nt_run_option(run, parameter))
        return nt_fail(error, NT_ERROR_INVALID, "the %s is named twice; leave out --%s", parameter,
                       parameter);
    if (parameter)
        json_object_set_new(run->options, parameter, nt_json_string(run->arguments[0]));
    json_object_set_new(run->options, "limit", json_string("10000"));
    g_autoptr(json_t) summary = nt_listing_run(run, run->command->path, error);
    if (summary && run->status == NT_EXIT_NOTHING_FOUND) {
        g_printerr("not found\n");
        nt_evidence_print(summary);
    }
    return summary != NULL;
}

/* clang-format off */
#define NARROWING \
    NT_FILTER_OPTIONS, \
    {"kind", "KIND", "Only devices registered as this kind"}, \
    {"regex", "PATTERN", "Only where the serial or another field matches this regular expression"}, \
    {"with-images", NULL, "Only where there is a serial image"}
#define BY_EVENT {"events", NULL, "One row for each event, not for each note"}
/* clang-format on */

const NtCommand nt_command_journal = {
    .name = "journal",
    .arguments = "DEVICE",
    .summary = "Show all that a device reported, newest first",
    .details = "It takes in the device's aliases, status events and notes that were hardly read.",
    .run = list_journal,
    .options = {BY_EVENT, NARROWING},
    .lists = TRUE,
    .writes_fsn = TRUE,
    .path = "/v1/journal",
    .parameter = "device",
};

const NtCommand nt_command_transaction = {
    .name = "transaction",
    .arguments = "ID",
    .summary = "List the notes of a transaction",
    .run = list_journal,
    .options = {BY_EVENT, NARROWING},
    .lists = TRUE,
    .writes_fsn = TRUE,
    .path = "/v1/transaction",
    .parameter = "transaction",
};

const NtCommand nt_command_container = {
    .name = "container",
    .arguments = "ID",
    .summary = "List the notes of a cassette, bundle or bag",
    .run = list_journal,
    .options = {BY_EVENT, NARROWING},
    .lists = TRUE,
    .writes_fsn = TRUE,
    .path = "/v1/container",
    .parameter = "container",
};

const NtCommand nt_command_events = {
    .name = "events",
    .arguments = "",
    .summary = "Find events and images across devices",
    .details = "The rows come by device, and then newest first.",
    .run = list_journal,
    .options = {{"notes", NULL, "One row for each note, not for each event"}, NARROWING},
    .lists = TRUE,
    .writes_fsn = TRUE,
    .path = "/v1/events",
};
