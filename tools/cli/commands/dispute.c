/* Withdrawals, disputes and cases. */
#include "lib/base/error.h"
#include "lib/note/normal.h"
#include "lib/write/table.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_options.h"
#include "tools/cli/listing.h"
#include "tools/cli/plain.h"

/* clang-format off */
#define NARROWING_OPTIONS \
    {"branch", "NAME", "At this branch"}, \
    {"device", "NAME", "At this ATM or counter"}, \
    NT_PERIOD_OPTIONS, \
    {"around", "TIME", "Near this time, in place of --from and --to"}, \
    {"minutes", "N", "How near (30)"}, \
    {"amount", "N", "Of this amount"}, \
    {"card", "DIGITS", "With this card. Only its last four digits are sent"}
/* clang-format on */

static gboolean mask_card(NtRun *run, GError **error)
{
    const char *card = nt_run_option(run, "card");
    g_autoptr(GString) scratch = g_string_new(NULL);
    NtSlice masked;
    if (!card)
        return TRUE;
    if (!nt_text_normalise(NT_TEXT_ACCOUNT, nt_slice_of_text(card), scratch, &masked, error))
        return FALSE;
    json_object_set_new(run->options, "card", json_stringn((const char *)masked.data, masked.len));
    return TRUE;
}

static gboolean list_withdrawals(NtRun *run, GError **error)
{
    if (!mask_card(run, error) || !nt_plain_list(run, error))
        return FALSE;
    if (run->status == NT_EXIT_NOTHING_FOUND)
        g_printerr("no withdrawal on record fits; \"gaps\" shows what may be missing\n");
    return TRUE;
}

static void print(const GString *text)
{
    fwrite(text->str, 1, text->len, stdout);
}

/* Prints these columns of the objects in `rows`, or of the one object that it is. */
static gboolean print_table(const char *title, json_t *rows, const char *names, GError **error)
{
    g_auto(GStrv) columns = g_strsplit(names, " ", -1);
    g_autoptr(json_t) list = json_is_object(rows) ? json_pack("[O]", rows) : json_incref(rows);
    g_autoptr(GString) lines = g_string_new(NULL), table = g_string_new(title);
    json_t *row;
    gsize i;
    json_array_foreach (list, i, row) {
        g_autoptr(json_t) cells = json_object();
        for (char **column = columns; *column; column++) {
            json_t *cell = json_object_get(row, *column);
            gboolean is_image = g_str_equal(*column, "image") && json_is_string(cell);
            json_object_set_new(cells, *column,
                                is_image ? json_string("yes")
                                         : json_incref(cell ? cell : json_null()));
        }
        char *line = json_dumps(cells, JSON_COMPACT);
        g_string_append_printf(lines, "%s\n", line);
        free(line);
    }
    if (!nt_table_put(table, nt_slice_of_buffer(lines), error))
        return FALSE;
    if (lines->len)
        print(table);
    return TRUE;
}

#define WITHDRAWAL "reference time device branch transaction account direction amount total notes"
#define SIGHTING "serial match time received device event transaction value outcome image remark"

static gboolean print_evidence(json_t *evidence, GError **error)
{
    printf("%s: %s\n", nt_json_text(evidence, "serial"), nt_json_text(evidence, "text"));
    json_t *reason, *cassettes = json_object_get(evidence, "cassettes");
    gsize i;
    json_array_foreach (json_object_get(evidence, "reasons"), i, reason)
        printf("  %s\n", nt_json_text(reason, "text"));
    if (nt_json_text(cassettes, "text"))
        printf("  %s\n", nt_json_text(cassettes, "text"));
    json_t *elsewhere = json_object_get(evidence, "elsewhere");
    g_autofree char *outside =
        g_strdup_printf("\nOutside the withdrawal (%zu of %ld):\n", json_array_size(elsewhere),
                        (long)nt_json_int(evidence, "elsewhere_in_all"));
    return print_table("\n", json_object_get(evidence, "withdrawal"), WITHDRAWAL, error) &&
           print_table("\nIn the withdrawal:\n", json_object_get(evidence, "matches"), SIGHTING,
                       error) &&
           print_table("\nIn the cassettes:\n", json_object_get(cassettes, "matches"),
                       SIGHTING " container", error) &&
           print_table(outside, elsewhere, SIGHTING, error);
}

static json_t *ask(NtRun *run, gboolean posts, GError **error)
{
    if (run->format == NT_FORMAT_CSV) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "this answer is no list: use table or json");
        return NULL;
    }
    g_autofree char *typed = g_strjoinv(" ", run->arguments);
    json_object_set_new(run->options, run->command->parameter, nt_json_string(typed));
    g_autoptr(GBytes) body = posts ? g_bytes_new_static("", 0) : NULL;
    g_autoptr(NtReply) reply =
        nt_client_call(run->client, run->command->path, run->options, body, error);
    if (reply && run->format == NT_FORMAT_JSON)
        print(reply->body);
    return reply ? nt_json_parse(nt_slice_of_buffer(reply->body), error) : NULL;
}

static gboolean dispute(NtRun *run, GError **error)
{
    gboolean opens_case = json_object_del(run->options, "dry-run") != 0;
    g_autoptr(json_t) answer = mask_card(run, error) ? ask(run, opens_case, error) : NULL;
    json_t *choices = json_object_get(answer, "choose");
    if (!answer || (run->format == NT_FORMAT_TABLE &&
                    !(choices ? print_table("", choices, WITHDRAWAL " remark", error)
                              : print_evidence(answer, error))))
        return FALSE;
    fflush(stdout);
    if (choices)
        return nt_fail(
            error, NT_ERROR_INVALID,
            "no verdict yet: pick one with --withdrawal (%zu listed of %ld that may fit)",
            json_array_size(choices), (long)nt_json_int(answer, "choose_in_all"));
    if (opens_case)
        g_printerr("case %ld opened\n", (long)nt_json_int(answer, "case"));
    return TRUE;
}

static gboolean show_case(NtRun *run, GError **error)
{
    g_autoptr(json_t) entry = ask(run, FALSE, error);
    if (!entry || run->format == NT_FORMAT_JSON)
        return entry != NULL;
    return print_evidence(json_object_get(entry, "evidence"), error) &&
           print_table("\n", entry,
                       "number former_number status opened opened_by checked_by closed_by result",
                       error) &&
           print_table("\nComments:\n", json_object_get(entry, "comments"), "time user text",
                       error);
}

static gboolean comment(NtRun *run, GError **error)
{
    g_autofree char *text = g_strjoinv(" ", run->arguments + 1);
    g_autoptr(json_t) body = json_pack("{so}", "text", nt_json_string(text));
    return nt_plain_post_body(run, body, error);
}

static gboolean close_case(NtRun *run, GError **error)
{
    g_autoptr(json_t) body = json_pack("{ss?}", "result", nt_run_option(run, "result"));
    return json_object_del(run->options, "result") == 0
               ? nt_plain_post_body(run, body, error)
               : nt_fail(error, NT_ERROR_INVALID, "say how the case ended, with --result");
}

static gboolean print_notice(NtRun *run, GError **error)
{
    json_object_set_new(run->options, "number", nt_json_string(run->arguments[0]));
    g_autoptr(NtReply) reply =
        nt_client_call(run->client, "/v1/cases/notice", run->options, NULL, error);
    return reply && nt_listing_print(&(NtRun){.format = NT_FORMAT_JSON}, reply, error);
}

const NtCommand nt_command_withdrawals = {
    .name = "withdrawals",
    .arguments = "",
    .summary = "List withdrawals, to pick the one that a customer disputes",
    .details = "Give a branch or a device, and a time.",
    .run = list_withdrawals,
    .options = {NARROWING_OPTIONS},
    .lists = TRUE,
    .path = "/v1/withdrawals",
};

const NtCommand nt_command_dispute = {
    .name = "dispute",
    .arguments = "SERIAL...",
    .summary = "Say whether a withdrawal paid out a note, and open a case",
    .details = "Name the withdrawal, or narrow the list down to it. Any verdict exits with 0.",
    .run = dispute,
    .options = {{"withdrawal", "REFERENCE", "From the list of withdrawals"},
                NARROWING_OPTIONS,
                {"currency", "CODE", "The note's currency"},
                {"value", "N", "The note's value"},
                {"dry-run", NULL, "Open no case"}},
    .lists = TRUE,
    .path = "/v1/dispute",
    .parameter = "serial",
};

const NtCommand nt_command_cases = {
    .name = "cases",
    .arguments = "",
    .summary = "List the dispute cases, newest first",
    .run = nt_plain_list,
    .options = {{"status", "STATUS", "Only those that are open, checked or closed"}},
    .lists = TRUE,
    .path = "/v1/cases",
};

const NtCommand nt_command_cases_show = {
    .name = "cases show",
    .arguments = "NUMBER",
    .summary = "Show a case with its evidence and comments",
    .run = show_case,
    .lists = TRUE,
    .path = "/v1/cases/show",
    .parameter = "number",
};

const NtCommand nt_command_cases_comment = {
    .name = "cases comment",
    .arguments = "NUMBER TEXT...",
    .summary = "Add a comment to a case",
    .run = comment,
    .path = "/v1/cases/comment",
    .parameter = "number",
};

const NtCommand nt_command_cases_check = {
    .name = "cases check",
    .arguments = "NUMBER",
    .summary = "Confirm, as second checker, a case that another user opened",
    .run = nt_plain_post,
    .path = "/v1/cases/check",
    .parameter = "number",
};

const NtCommand nt_command_cases_close = {
    .name = "cases close",
    .arguments = "NUMBER",
    .summary = "Close a case with its result",
    .run = close_case,
    .options = {{"result", "TEXT", "How it ended. The notice shows it"}},
    .path = "/v1/cases/close",
    .parameter = "number",
};

const NtCommand nt_command_cases_notice = {
    .name = "cases notice",
    .arguments = "NUMBER",
    .summary = "Write a case's printable notice, as HTML",
    .run = print_notice,
    .options = {{"language", "CODE", "en (the default) or zh"}},
};
