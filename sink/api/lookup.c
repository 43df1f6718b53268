#include "lib/query/lookup.h"
#include "lib/base/error.h"
#include "lib/write/sighting.h"
#include "sink/api/evidence.h"
#include "sink/api/routes.h"

enum {
    SERIALS_MAX = 1000000
};

/* The next line that is not empty, without a carriage return. Empty at the end. */
static NtSlice next_listed(NtCursor *in)
{
    NtSlice line = {0};
    while (in->left && line.len == 0) {
        line = nt_take_line(in);
        if (line.len && line.data[line.len - 1] == '\r')
            line.len--;
    }
    return line;
}

static gboolean parse_listed(NtSlice text, NtSerial *serial, GError **error)
{
    return nt_serial_parse(text, serial, error) &&
           (nt_serial_unread(serial) == 0 ||
            nt_fail(error, NT_ERROR_INVALID, "it has unread characters"));
}

static GArray *parse_list(NtSlice list, GError **error)
{
    if (!g_utf8_validate_len((const char *)list.data, list.len, NULL)) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "the list is not UTF-8 text");
        return NULL;
    }
    g_autoptr(GArray) serials = g_array_new(FALSE, FALSE, sizeof(NtSerial));
    NtCursor in = nt_cursor(list);
    for (NtSlice text; (text = next_listed(&in)).len;) {
        if (serials->len == SERIALS_MAX) {
            g_set_error(error, NT_ERROR, NT_ERROR_TOO_LARGE, "a request lists at most %d serials",
                        SERIALS_MAX);
            return NULL;
        }
        NtSerial serial;
        if (!parse_listed(text, &serial, NULL))
            serial = (NtSerial){0};
        g_array_append_val(serials, serial);
    }
    return g_steal_pointer(&serials);
}

static gboolean put_sighting(const NtSighting *sighting, gpointer user_data)
{
    NtCall *call = user_data;
    nt_rows_sighting(&call->rows, &sighting->record, NT_MATCH_EXACT, NULL);
    nt_call_relieve(call);
    return TRUE;
}

static NtMatch put_absent(NtCall *call, NtSlice text, NtSerial serial)
{
    g_autoptr(GError) fault = NULL;
    char spelt[NT_SERIAL_TEXT_BYTES];
    if (serial.len)
        text = nt_slice(spelt, nt_serial_format(&serial, spelt));
    else
        parse_listed(text, &serial, &fault);
    NtMatch match = fault ? NT_MATCH_INVALID : NT_MATCH_NONE;
    nt_rows_no_sighting(&call->rows, text, match, fault ? fault->message : NULL);
    nt_call_relieve(call);
    return match;
}

static gboolean answer_lookup(NtCall *call, GError **error)
{
    if (!nt_call_start_rows(call, nt_sighting_columns, error) || !nt_call_add_evidence(call, error))
        return FALSE;
    g_autoptr(GArray) serials = parse_list(nt_slice_of_buffer(call->body), error);
    g_autoptr(NtLookup) lookup = serials ? nt_lookup_run(call->sink->tables, serials, error) : NULL;
    if (!lookup)
        return FALSE;

    gint64 counts[NT_MATCHES] = {0};
    NtCursor in = nt_cursor(nt_slice_of_buffer(call->body));
    for (guint i = 0; i < serials->len; i++) {
        NtSlice text = next_listed(&in);
        guint64 rows_before = call->rows.count;
        if (!nt_lookup_get(lookup, i, put_sighting, call, error))
            return FALSE;
        counts[call->rows.count > rows_before
                   ? NT_MATCH_EXACT
                   : put_absent(call, text, g_array_index(serials, NtSerial, i))]++;
    }
    nt_call_summarise(call, "found", counts[NT_MATCH_EXACT]);
    nt_call_summarise(call, "not_found", counts[NT_MATCH_NONE]);
    nt_call_summarise(call, "invalid", counts[NT_MATCH_INVALID]);
    return TRUE;
}

const NtRoute nt_lookup_routes[] = {
    {"POST", "/v1/lookup", NT_ROLE_AUDITOR, answer_lookup, "format", 16 << 20},
    {0},
};
