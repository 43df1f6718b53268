#include "lib/table/cases.h"
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/dispute/comparison.h"
#include "lib/dispute/notice.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"

enum {
    PAGE_CASES_MAX = 10000,
    COMMENT_CHARACTERS_MAX = 2000,
    RESULT_CHARACTERS_MAX = 300,
    /* It leaves room to check and close the case. */
    COMMENTS_BYTES_MAX = NT_CASE_CELL_BYTES_MAX - 16 * 1024,
};

static const char *const columns[] = {"number",     "opened", "status", "serial",
                                      "verdict",    "device", "branch", "opened_by",
                                      "checked_by", "result", NULL};

typedef struct {
    NtCall *call;
    const char *status;
    guint64 limit;
} Listing;

static gboolean put_case(json_t *entry, gpointer user_data, GError **error G_GNUC_UNUSED)
{
    const Listing *listing = user_data;
    NtCall *call = listing->call;
    if (listing->status && g_strcmp0(listing->status, nt_json_text(entry, "status")) != 0)
        return TRUE;
    if (call->rows.count == listing->limit) {
        json_object_set_new(call->summary, "next",
                            json_sprintf("%ld", (long)nt_json_int(entry, "number")));
        return FALSE;
    }
    for (const char *const *column = columns; *column; column++)
        nt_call_put_value(call, json_object_get(entry, *column));
    nt_call_relieve(call);
    return TRUE;
}

static gboolean answer_cases(NtCall *call, GError **error)
{
    static const char *const statuses[] = {"open", "checked", "closed", NULL};
    Listing listing = {call, nt_call_text(call, "status"), G_MAXUINT64};
    guint64 highest = G_MAXINT64;
    if (listing.status && !g_strv_contains(statuses, listing.status))
        return nt_fail(error, NT_ERROR_INVALID,
                       "status \"%.40s\" is not one of open, checked, closed", listing.status);
    return nt_call_number(call, "limit", 1, PAGE_CASES_MAX, &listing.limit, error) &&
           nt_call_number(call, "position", 1, G_MAXINT64, &highest, error) &&
           nt_call_start_rows(call, columns, error) &&
           nt_cases_scan(call->sink->tables->store, (gint64)highest, put_case, &listing, error);
}

static gboolean read_number(const NtCall *call, guint64 *number, GError **error)
{
    return nt_call_required(call, "number", error) &&
           nt_call_number(call, "number", 1, G_MAXINT32, number, error);
}

/* The case, with its "evidence". */
static json_t *read_case(const NtCall *call, GError **error)
{
    NtStore *store = call->sink->tables->store;
    guint64 number = 0;
    g_autoptr(json_t) entry =
        read_number(call, &number, error) ? nt_case_get(store, (gint64)number, error) : NULL;
    g_autoptr(GString) evidence = g_string_new(NULL);
    if (!entry || !nt_case_read_evidence(store, entry, evidence, error) ||
        json_object_set_new(entry, "evidence", nt_json_parse(nt_slice_of_buffer(evidence), error)))
        return NULL;
    return g_steal_pointer(&entry);
}

static gboolean answer_show(NtCall *call, GError **error)
{
    NtLanguage language;
    g_autoptr(json_t) entry =
        nt_call_language(call, &language, error) ? read_case(call, error) : NULL;
    if (!entry)
        return FALSE;
    /* With no language, the evidence is as it was stored. */
    if (nt_call_text(call, "language"))
        nt_dispute_translate(json_object_get(entry, "evidence"), language);
    nt_call_answer_json(call, entry);
    return TRUE;
}

static gboolean answer_notice(NtCall *call, GError **error)
{
    NtLanguage language;
    g_autoptr(json_t) entry =
        nt_call_language(call, &language, error) ? read_case(call, error) : NULL;
    if (!entry)
        return FALSE;
    call->content_type = "text/html; charset=utf-8";
    nt_notice_put(call->answer, entry, json_object_get(entry, "evidence"), language);
    return TRUE;
}

typedef struct {
    const char *user, *text;
    json_t *time;
} Change;

static gboolean add_comment(json_t *entry, gpointer user_data, GError **error)
{
    const Change *change = user_data;
    json_t *comments = json_object_get(entry, "comments");
    json_array_append_new(comments, json_pack("{sO ss ss}", "time", change->time, "user",
                                              change->user, "text", change->text));
    g_autoptr(GBytes) bytes = nt_json_bytes(comments);
    return g_bytes_get_size(bytes) <= COMMENTS_BYTES_MAX ||
           nt_fail(error, NT_ERROR_TOO_LARGE,
                   "the case's comments are past their limit of %d bytes", COMMENTS_BYTES_MAX);
}

static gboolean check_not_yet(const json_t *entry, const char *step, GError **error)
{
    return !json_object_get(entry, step) ||
           nt_fail(error, NT_ERROR_CONFLICT, "case %ld is %s already",
                   (long)nt_json_int(entry, "number"), step);
}

static gboolean mark_checked(json_t *entry, gpointer user_data, GError **error)
{
    const Change *change = user_data;
    if (!check_not_yet(entry, "closed", error) || !check_not_yet(entry, "checked", error))
        return FALSE;
    if (g_strcmp0(nt_json_text(entry, "opened_by"), change->user) == 0)
        return nt_fail(error, NT_ERROR_DENIED, "a case is checked by another user than opened it");
    json_object_update_new(entry, json_pack("{ss sO ss}", "status", "checked", "checked",
                                            change->time, "checked_by", change->user));
    return TRUE;
}

static gboolean mark_closed(json_t *entry, gpointer user_data, GError **error)
{
    const Change *change = user_data;
    if (!check_not_yet(entry, "closed", error))
        return FALSE;
    json_object_update_new(entry,
                           json_pack("{ss sO ss ss}", "status", "closed", "closed", change->time,
                                     "closed_by", change->user, "result", change->text));
    return TRUE;
}

static gboolean change_case(NtCall *call, NtEditFunc edit, const char *text, const char *outcome,
                            GError **error)
{
    guint64 number = 0;
    g_autoptr(json_t) now = nt_time_json(call->sink->config->zone, nt_now_ms() / 1000 * 1000);
    Change change = {nt_json_text(call->user, "name"), text, now};
    return read_number(call, &number, error) &&
           nt_case_edit(call->sink->tables->store, (gint64)number, edit, &change, error) &&
           nt_call_say(call, "case %ld: %s", (long)number, outcome);
}

/* A text of the body, for g_free(), with anything like a card number masked. */
static char *read_text(NtCall *call, const char *name, glong characters_max, GError **error)
{
    g_autoptr(json_t) body = nt_call_secret_body(call, error);
    if (!body)
        return NULL;
    g_autofree char *text = g_strdup(nt_json_text(body, name));
    if (!text || !*g_strstrip(text) || g_utf8_strlen(text, -1) > characters_max) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "%s: expected 1 to %ld characters", name,
                    characters_max);
        return NULL;
    }
    g_autoptr(GRegex) card = g_regex_new("(?:\\d[ -]?){11,}((?:\\d[ -]?){3}\\d)", 0, 0, NULL);
    return g_regex_replace(card, text, -1, 0, "****\\1", 0, error);
}

static gboolean answer_comment(NtCall *call, GError **error)
{
    g_autofree char *text = read_text(call, "text", COMMENT_CHARACTERS_MAX, error);
    return text && change_case(call, add_comment, text, "comment added", error);
}

static gboolean answer_check(NtCall *call, GError **error)
{
    return change_case(call, mark_checked, NULL, "checked", error);
}

static gboolean answer_close(NtCall *call, GError **error)
{
    g_autofree char *result = read_text(call, "result", RESULT_CHARACTERS_MAX, error);
    return result && change_case(call, mark_closed, result, "closed", error);
}

const NtRoute nt_cases_routes[] = {
    {"GET", "/v1/cases", NT_ROLE_TELLER, answer_cases, "status limit position format", 0},
    {"GET", "/v1/cases/show", NT_ROLE_TELLER, answer_show, "number language", 0},
    {"GET", "/v1/cases/notice", NT_ROLE_TELLER, answer_notice, "number language", 0},
    {"POST", "/v1/cases/comment", NT_ROLE_TELLER, answer_comment, "number",
     NT_SECRET_BODY_BYTES_MAX},
    {"POST", "/v1/cases/check", NT_ROLE_TELLER, answer_check, "number", 0},
    {"POST", "/v1/cases/close", NT_ROLE_TELLER, answer_close, "number", NT_SECRET_BODY_BYTES_MAX},
    {0},
};
