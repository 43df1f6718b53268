#include "lib/read/captures.h"
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/block/payload.h"
#include "sink/api/routes.h"
#include "sink/intake/intake.h"

enum {
    BODY_BYTES_MAX = 2 * 1024 * 1024, /* as in etc/nginx.conf */
    PROBLEMS_LISTED_MAX = 1000,
};

typedef struct {
    NtSink *sink;
    const char *device;
    NtPacker *packer;
    json_t *problems;
    gint64 records, bad_records, foreign_records;
} Posting;

/* Rewrites a valid JSON object as one line, or an array as a line for each item. It works on the
 * text, because a parser would round long numbers. */
static void rewrite_as_lines(char *text, gboolean is_array)
{
    int depth = 0;
    gboolean in_string = FALSE;
    for (char *at = text; *at; at++) {
        if (*at == '"') {
            in_string = !in_string;
        } else if (in_string) {
            at += *at == '\\';
        } else if (*at == '[' || *at == '{') {
            if (++depth == 1 && is_array)
                *at = ' ';
        } else if (*at == ']' || *at == '}') {
            if (--depth == 0 && is_array)
                *at = ' ';
        } else if (*at == '\n' || *at == '\r') {
            *at = ' ';
        } else if (*at == ',' && depth == 1 && is_array) {
            *at = '\n';
        }
    }
}

static gboolean make_json_lines(GString *body, GError **error)
{
    char *text = body->str + (g_str_has_prefix(body->str, "\xEF\xBB\xBF") ? 3 : 0);
    char first = text[strspn(text, " \t\r\n")];
    if (strlen(body->str) != body->len || !strpbrk(text, "{["))
        return nt_fail(error, NT_ERROR_INVALID,
                       "the body must be a JSON object, an array of them or JSON Lines, in UTF-8");
    json_error_t fault;
    g_autoptr(json_t) whole = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    if (whole)
        rewrite_as_lines(text, first == '[');
    else if (first == '[') /* the parser's own words may quote an account */
        return nt_fail(error, NT_ERROR_INVALID, "body: line %d, column %d: not valid JSON",
                       fault.line, fault.column);
    return TRUE;
}

/* A message may quote a field, and a card number may have strayed into it. */
static char *mask_long_numbers(const char *message)
{
    g_autoptr(GRegex) leading = g_regex_new("(?:\\d[ -]?){9,}(?=\\d{4})", 0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    return g_regex_replace_literal(leading, valid, -1, 0, "****", 0, NULL);
}

static void take_problem(const char *message, gpointer user_data)
{
    Posting *posting = user_data;
    if (++posting->bad_records > PROBLEMS_LISTED_MAX)
        return;
    g_autofree char *masked = mask_long_numbers(message);
    json_array_append_new(posting->problems, nt_json_string(masked));
}

static gboolean store_packed(Posting *posting, GError **error)
{
    if (nt_packer_count(posting->packer) == 0)
        return TRUE;
    g_autoptr(GBytes) payload = nt_payload_make(posting->packer, nt_now_ms());
    NtUnpacker records;
    g_autoptr(GBytes) packed = nt_payload_open(nt_slice_of_bytes(payload), &records, error);
    /* Like an import, a post says nothing of what may be missing. */
    g_autofree char *source = g_strconcat("import:device:", posting->device, NULL);
    g_auto(NtStaged) staged = {0};
    if (!packed || !nt_intake_records(posting->sink->intake, &records, source, &staged, error))
        return FALSE;
    posting->records += (gint64)staged.records;
    if (staged.bad_records) {
        take_problem(staged.first_fault, posting);
        posting->bad_records += (gint64)staged.bad_records - 1;
    }
    return TRUE;
}

static gboolean take_record(const NtRecord *record, gpointer user_data, GError **error)
{
    Posting *posting = user_data;
    NtSlice device = record->text[NT_TEXT_DEVICE];
    if (nt_slice_equal(device, nt_slice_of_text(posting->device))) {
        nt_packer_add(posting->packer, record);
        return !nt_payload_is_full(posting->packer) || store_packed(posting, error);
    }
    char serial[NT_SERIAL_TEXT_BYTES];
    nt_serial_format(&record->serial, serial);
    g_autofree char *message = g_strdup_printf(
        "body: record \"%s\": it is of device \"%.*s\", and the token is for \"%s\"", serial,
        NT_SLICE_ARGS(device), posting->device);
    take_problem(message, posting);
    posting->foreign_records++;
    return TRUE;
}

static gboolean store_body(Posting *posting, GString *body, GError **error)
{
    FILE *file = fmemopen(body->str, body->len, "rb");
    if (!file)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "out of memory");
    const NtReadOptions options = {.zone = posting->sink->config->zone, .device = posting->device};
    const NtReadHandlers handlers = {
        .record = take_record, .problem = take_problem, .user_data = posting};
    NtReadSummary summary;
    g_autoptr(GError) cause = NULL;
    gboolean read = nt_read_captures(file, "body", &options, &handlers, &summary, &cause);
    fclose(file);
    if (read)
        return store_packed(posting, error);
    g_autofree char *masked = mask_long_numbers(cause->message);
    g_set_error_literal(error, cause->domain, cause->code, masked);
    return FALSE;
}

static gboolean refuse_all(const Posting *posting, GError **error)
{
    g_autoptr(GString) message = g_string_new("nothing was stored");
    for (gsize i = 0; i < json_array_size(posting->problems); i++)
        g_string_append_printf(message, "; %s",
                               json_string_value(json_array_get(posting->problems, i)));
    return nt_fail(error, posting->foreign_records ? NT_ERROR_DENIED : NT_ERROR_INVALID, "%s",
                   message->str);
}

static gboolean answer_captures(NtCall *call, GError **error)
{
    call->body_is_secret = TRUE; /* its digest would confirm a guess at a card number */
    if (nt_user_role(call->user) != NT_ROLE_DEVICE)
        return nt_fail(error, NT_ERROR_DENIED,
                       "this request needs a device's token: see \"tokens create --device\"");
    g_autoptr(NtPacker) packer = nt_packer_new();
    g_autoptr(json_t) problems = json_array();
    Posting posting = {.sink = call->sink,
                       .device = nt_json_text(call->user, "device"),
                       .packer = packer,
                       .problems = problems};
    if (!make_json_lines(call->body, error) || !store_body(&posting, call->body, error))
        return FALSE;
    if (posting.bad_records && !posting.records)
        return refuse_all(&posting, error);
    nt_call_summarise(call, "records", posting.records);
    nt_call_summarise(call, "bad_records", posting.bad_records);
    g_autoptr(json_t) answer = json_copy(call->summary);
    json_object_set(answer, "problems", problems);
    nt_call_answer_json(call, answer);
    return TRUE;
}

const NtRoute nt_captures_routes[] = {
    {"POST", "/v1/captures", NT_ROLE_DEVICE, answer_captures, "", BODY_BYTES_MAX},
    {0},
};
