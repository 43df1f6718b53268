#include "lib/base/error.h"
#include "lib/base/progress.h"
#include "lib/base/scratch.h"
#include "lib/read/serial_list.h"
#include "tools/cli/commands.h"
#include "tools/cli/evidence.h"
#include "tools/cli/listing.h"

/* Pages start small, so that a short list keeps several of the sink's cores busy too. */
enum {
    PAGE_SERIALS_FIRST = 2500,
    PAGE_SERIALS_MAX = 40000,
    PAGES_IN_FLIGHT = 4,
};

typedef struct {
    NtRun *run;
    FILE *list;
    guint64 list_bytes;
    NtProgress *progress;
    json_t *parameters, *summary;
    GString *page;
    guint page_serials, page_serials_full;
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

static gboolean send_page(Lookup *lookup, GError **error)
{
    if (lookup->pages_sent - lookup->pages_printed == PAGES_IN_FLIGHT &&
        !print_next_page(lookup, error))
        return FALSE;
    g_autoptr(GBytes) body = g_bytes_new(lookup->page->str, lookup->page->len);
    nt_client_start(lookup->run->client, "/v1/lookup", lookup->parameters, body,
                    &lookup->replies[lookup->pages_sent++ % PAGES_IN_FLIGHT]);
    g_string_truncate(lookup->page, 0);
    lookup->page_serials = 0;
    if (lookup->pages_sent % 2 == 0)
        lookup->page_serials_full = MIN(lookup->page_serials_full * 4, PAGE_SERIALS_MAX);
    return TRUE;
}

static gboolean add_listed(const NtListed *listed, gpointer user_data, GError **error)
{
    Lookup *lookup = user_data;
    nt_put_slice(lookup->page, listed->text);
    nt_put_byte(lookup->page, '\n');
    return ++lookup->page_serials < lookup->page_serials_full || send_page(lookup, error);
}

static gboolean look_up_all(Lookup *lookup, const char *path, GError **error)
{
    if (!nt_read_serial_list(lookup->list, path, add_listed, lookup, error))
        return FALSE;
    if (lookup->pages_sent == 0 && lookup->page_serials == 0)
        return nt_fail(error, NT_ERROR_INVALID, "%s: it lists no serial", path);
    if (lookup->page_serials && !send_page(lookup, error))
        return FALSE;
    while (lookup->pages_printed < lookup->pages_sent)
        if (!print_next_page(lookup, error))
            return FALSE;
    return TRUE;
}

static gboolean look_up(NtRun *run, GError **error)
{
    g_autoptr(FILE) list = nt_open_input(run->arguments[0], error);
    if (!list)
        return FALSE;
    g_autoptr(json_t) summary = json_object();
    g_autoptr(GString) page = g_string_new(NULL);
    g_autoptr(NtProgress) progress = nt_progress_new("looking up");
    nt_listing_set_format(run, run->options);
    Lookup lookup = {
        .run = run,
        .list = list,
        .list_bytes = nt_input_size(list),
        .progress = progress,
        .parameters = run->options,
        .summary = summary,
        .page = page,
        .page_serials_full = PAGE_SERIALS_FIRST,
    };
    gboolean ok = look_up_all(&lookup, run->arguments[0], error);
    for (guint i = 0; i < PAGES_IN_FLIGHT; i++)
        g_clear_pointer(&lookup.replies[i], nt_reply_free);
    nt_progress_hide(progress);
    if (!ok)
        return FALSE;

    g_printerr("%ld found, %ld not found, %ld invalid\n", (long)nt_json_int(summary, "found"),
               (long)nt_json_int(summary, "not_found"), (long)nt_json_int(summary, "invalid"));
    if (nt_json_int(summary, "not_found"))
        nt_evidence_print(summary);
    if (nt_json_int(summary, "found") == 0)
        run->status = NT_EXIT_NOTHING_FOUND;
    return TRUE;
}

const NtCommand nt_command_lookup = {
    .name = "lookup",
    .arguments = "FILE",
    .summary = "Show every exact sighting of every listed serial, in list order",
    .details =
        "FILE holds one serial a line, or a table with a serial column; - is standard input.\n"
        "A serial with no sighting gets one row, whose match is \"none\" or \"invalid\".",
    .run = look_up,
    .lists = TRUE,
};
