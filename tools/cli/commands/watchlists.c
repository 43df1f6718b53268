#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/watch/entry.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/plain.h"
#include "tools/cli/read_options.h"

#include <errno.h>

static gboolean read_whole(const char *path, GString *list, GError **error)
{
    g_autoptr(FILE) file = nt_open_input(path, error);
    if (!file)
        return FALSE;
    char buffer[BUFSIZ];
    for (gsize len; list->len <= NT_WATCH_FILE_BYTES_MAX && (len = fread(buffer, 1, BUFSIZ, file));)
        nt_put(list, buffer, len);
    if (list->len > NT_WATCH_FILE_BYTES_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "%s: a list file may have at most %d MiB", path,
                       NT_WATCH_FILE_BYTES_MAX >> 20);
    return !ferror(file) || nt_fail(error, NT_ERROR_INVALID, "%s: %s", path, g_strerror(errno));
}

/* Each is checked here, so that the sink's reader can take none for a title. */
static gboolean list_arguments(char **entries, GString *list, GError **error)
{
    g_string_append(list, "serial\n");
    for (; *entries; entries++) {
        NtSelector selector;
        if (!nt_selector_parse(nt_slice_of_text(*entries), &selector, error) ||
            !nt_watch_check_width(&selector, error)) {
            g_prefix_error(error, "\"%s\": ", *entries);
            return FALSE;
        }
        char text[NT_SELECTOR_TEXT_BYTES];
        nt_put(list, text, nt_selector_format(&selector, text));
        nt_put_byte(list, '\n');
    }
    return TRUE;
}

static gboolean send_entries(NtRun *run, GError **error)
{
    const char *path = nt_run_option(run, "file");
    char **entries = run->arguments + 1;
    if (!path == !*entries)
        return nt_fail(error, NT_ERROR_INVALID, "give either entries or --file FILE");
    g_autoptr(GString) list = g_string_new(NULL);
    if (path ? !read_whole(path, list, error) : !list_arguments(entries, list, error))
        return FALSE;

    json_object_set_new(run->options, "name", nt_json_string(run->arguments[0]));
    g_autoptr(GBytes) body = g_string_free_to_bytes(g_steal_pointer(&list));
    g_autoptr(NtReply) reply =
        nt_client_call(run->client, run->command->path, run->options, body, error);
    g_autoptr(json_t) answer = reply ? nt_json_parse(nt_slice_of_buffer(reply->body), error) : NULL;
    if (!answer)
        return FALSE;
    g_printerr("%s\n", nt_json_text(answer, "message"));
    if (json_object_get(answer, "removed") && nt_json_int(answer, "removed") == 0)
        run->status = NT_EXIT_NOTHING_FOUND;
    return TRUE;
}

/* clang-format off */
#define ENTRY_OPTIONS \
    {"file", "FILE", "A list file, in place of entries; - is standard input"}, \
    NT_READ_OPTIONS, \
    {"currency", "CODE", "Of the entries that name none"}, \
    {"value", "N", "Of the entries that name none"}, \
    {"skip-invalid", NULL, "Take the file's good lines even if others are bad"}
/* clang-format on */

const NtCommand nt_command_watchlists = {
    .name = "watchlists",
    .arguments = "",
    .summary = "List the watchlists",
    .run = nt_plain_list,
    .path = "/v1/watchlists",
    .lists = TRUE,
};

const NtCommand nt_command_watchlists_add = {
    .name = "watchlists add",
    .arguments = "NAME [ENTRY...]",
    .summary = "Watch for serials, patterns or ranges, in history and from now on",
    .details = "An entry is a serial, a pattern such as F5F83853??, or a range FIRST..LAST.",
    .run = send_entries,
    .options = {ENTRY_OPTIONS, {"note", "TEXT", "Shown in alerts; agents never get it"}},
    .path = "/v1/watchlists/add",
};

const NtCommand nt_command_watchlists_show = {
    .name = "watchlists show",
    .arguments = "NAME",
    .summary = "List a watchlist's entries",
    .run = nt_plain_list,
    .path = "/v1/watchlists/entries",
    .parameter = "name",
    .lists = TRUE,
};

const NtCommand nt_command_watchlists_remove = {
    .name = "watchlists remove",
    .arguments = "NAME [ENTRY...]",
    .summary = "Take entries off a watchlist",
    .run = send_entries,
    .options = {ENTRY_OPTIONS},
    .path = "/v1/watchlists/remove",
};

const NtCommand nt_command_watchlists_delete = {
    .name = "watchlists delete",
    .arguments = "NAME",
    .summary = "Delete a watchlist; its alerts stay",
    .run = nt_plain_post,
    .path = "/v1/watchlists/delete",
    .parameter = "name",
};
