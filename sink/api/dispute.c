/* Withdrawals, and the dispute check that opens a case. */
#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/dispute/verdict.h"
#include "lib/table/cases.h"
#include "sink/api/asking.h"
#include "sink/api/routes.h"

#define NARROWING "branch device from to around minutes amount card"

enum {
    AROUND_MINUTES = 30,
    PERIOD_DAYS_MAX = 92,
    DAY_MINUTES = 24 * 60,
};

static gboolean read_window(NtCall *call, NtFilter *filter, GError **error)
{
    gboolean has_from = nt_call_text(call, "from") != NULL,
             has_to = nt_call_text(call, "to") != NULL;
    if (nt_call_text(call, "around") ? has_from || has_to
                                     : !has_from || !has_to || nt_call_text(call, "minutes"))
        return nt_fail(error, NT_ERROR_INVALID, "give either around, or both from and to");
    if (has_from)
        return nt_call_period(call, &filter->from_ms, &filter->to_ms, error) &&
               ((filter->to_ms - filter->from_ms) / NT_MINUTE_MS <=
                    (gint64)PERIOD_DAYS_MAX * DAY_MINUTES ||
                nt_fail(error, NT_ERROR_INVALID, "the period is longer than %d days",
                        PERIOD_DAYS_MAX));
    guint64 minutes = AROUND_MINUTES;
    if (!nt_call_number(call, "minutes", 0, DAY_MINUTES, &minutes, error) ||
        !nt_call_time(call, "around", FALSE, &filter->from_ms, error) ||
        !nt_call_time(call, "around", TRUE, &filter->to_ms, error))
        return FALSE;
    filter->from_ms -= (gint64)minutes * NT_MINUTE_MS;
    filter->to_ms += (gint64)minutes * NT_MINUTE_MS + 1;
    return TRUE;
}

static gboolean read_narrowing(NtCall *call, NtFilter *filter, GError **error)
{
    NtSlice *text = filter->text;
    if (!nt_call_field(call, "card", NT_TEXT_ACCOUNT, &text[NT_TEXT_ACCOUNT], error) ||
        !nt_call_field(call, "amount", NT_TEXT_AMOUNT, &text[NT_TEXT_AMOUNT], error) ||
        !nt_call_field(call, "device", NT_TEXT_DEVICE, &text[NT_TEXT_DEVICE], error) ||
        !nt_call_field(call, "branch", NT_TEXT_BRANCH, &text[NT_TEXT_BRANCH], error))
        return FALSE;
    if (text[NT_TEXT_ACCOUNT].len && text[NT_TEXT_ACCOUNT].len < strlen("****1234"))
        return nt_fail(error, NT_ERROR_INVALID, "card: expected its last four digits");
    if (!text[NT_TEXT_DEVICE].len && !text[NT_TEXT_BRANCH].len)
        return nt_fail(error, NT_ERROR_INVALID, "give a branch or a device");
    return read_window(call, filter, error);
}

static void put_withdrawal(NtWithdrawal *withdrawal, gboolean is_certain, gpointer user_data)
{
    NtCall *call = user_data;
    nt_rows_withdrawal(&call->rows, withdrawal, is_certain);
    nt_call_relieve(call);
}

static gboolean answer_withdrawals(NtCall *call, GError **error)
{
    NtFilter filter = nt_filter_any(nt_call_atlas(call, error));
    return filter.atlas && read_narrowing(call, &filter, error) &&
           nt_call_start_rows(call, nt_withdrawal_columns, error) &&
           nt_withdrawals_list(call->sink->tables, &filter, put_withdrawal, call, error);
}

static gboolean read_note(NtCall *call, NtDisputed *note, GError **error)
{
    const char *typed = nt_call_required(call, "serial", error);
    if (!typed)
        return FALSE;
    if (!nt_serial_parse(nt_slice_of_text(typed), &note->serial, error) ||
        (nt_serial_unread(&note->serial) &&
         !nt_fail(error, NT_ERROR_INVALID, "a dispute needs every character of the serial"))) {
        g_prefix_error(error, "serial \"%.70s\": ", typed);
        return FALSE;
    }
    return nt_call_field(call, "currency", NT_TEXT_CURRENCY, &note->currency, error) &&
           nt_call_field(call, "value", NT_TEXT_VALUE, &note->value, error);
}

static gboolean check_not_narrowed(const NtCall *call, GError **error)
{
    g_auto(GStrv) names = g_strsplit(NARROWING, " ", -1);
    for (char **name = names; *name; name++)
        if (nt_call_text(call, *name))
            return nt_fail(error, NT_ERROR_INVALID, "give a withdrawal or %s, not both", *name);
    return TRUE;
}

static gboolean open_case(NtCall *call, json_t *evidence, GError **error)
{
    /* It tells apart two cases that say the same. */
    guint8 nonce[16];
    nt_random_bytes(nonce, sizeof nonce);
    json_object_set_new(evidence, "nonce", nt_json_hex(nonce, sizeof nonce));
    json_object_set(evidence, "asked", call->parameters);
    const json_t *withdrawal = json_object_get(evidence, "withdrawal");
    g_autoptr(json_t) entry =
        json_pack("{so ss ss ss ss ss? ss? s[]}", "opened",
                  nt_time_json(call->sink->config->zone, nt_now_ms() / 1000 * 1000), "opened_by",
                  nt_json_text(call->user, "name"), "status", "open", "serial",
                  nt_json_text(evidence, "serial"), "verdict", nt_json_text(evidence, "verdict"),
                  "device", nt_json_text(withdrawal, "device"), "branch",
                  nt_json_text(withdrawal, "branch"), "comments");
    g_autoptr(GBytes) bytes = nt_json_bytes(evidence);
    if (!nt_case_open(call->sink->tables->store, entry, nt_slice_of_bytes(bytes), error))
        return FALSE;
    json_object_set(evidence, "case", json_object_get(entry, "number"));
    nt_call_note(call, "case", json_incref(json_object_get(entry, "number")));
    nt_call_note(call, "evidence_digest", json_incref(json_object_get(entry, "evidence_digest")));
    return TRUE;
}

static gboolean answer_dispute(NtCall *call, GError **error)
{
    NtFilter filter = nt_filter_any(nt_call_atlas(call, error));
    NtDisputed note = {
        .tables = call->sink->tables, .atlas = filter.atlas, .zone = call->sink->config->zone};
    const char *reference = nt_call_text(call, "withdrawal");
    NtLanguage language;
    if (!filter.atlas || !nt_call_language(call, &language, error) ||
        !(reference ? check_not_narrowed(call, error) : read_narrowing(call, &filter, error)) ||
        !read_note(call, &note, error))
        return FALSE;
    g_autoptr(json_t) evidence = nt_dispute_settle(&note, reference, &filter, error);
    if (!evidence)
        return FALSE;
    json_t *verdict = json_object_get(evidence, "verdict");
    if (verdict)
        nt_call_note(call, "verdict", json_incref(verdict));
    if (verdict && g_str_equal(call->route->method, "POST") && !open_case(call, evidence, error))
        return FALSE;
    nt_dispute_translate(evidence, language);
    nt_call_answer_json(call, evidence);
    return TRUE;
}

#define DISPUTE "serial currency value withdrawal language " NARROWING

const NtRoute nt_dispute_routes[] = {
    {"GET", "/v1/withdrawals", NT_ROLE_TELLER, answer_withdrawals, "format " NARROWING, 0},
    {"GET", "/v1/dispute", NT_ROLE_TELLER, answer_dispute, DISPUTE, 0},
    {"POST", "/v1/dispute", NT_ROLE_TELLER, answer_dispute, DISPUTE, 0},
    {0},
};
