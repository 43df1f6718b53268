#include "sink/api/journal_rows.h"

#include "lib/write/sighting.h"

static gpointer list_record_columns(gpointer unused G_GNUC_UNUSED)
{
    g_autoptr(GStrvBuilder) columns = g_strv_builder_new();
    g_strv_builder_addv(columns, (const char **)nt_sighting_columns);
    g_strv_builder_add_many(columns, "received", "image", NULL);
    return g_strv_builder_end(columns);
}

gboolean nt_call_start_journal_rows(NtCall *call, gboolean by_event, GError **error)
{
    static const char *const event_columns[] = {
        "time",      "started",  "device",  "kind",   "branch",   "event", "transaction",
        "container", "operator", "account", "notes",  "currency", "value", "amount",
        "rejected",  "suspect",  "images",  "status", NULL};
    static GOnce record_columns = G_ONCE_INIT;
    return nt_call_start_rows(
        call, by_event ? event_columns : g_once(&record_columns, list_record_columns, NULL), error);
}

void nt_call_put_record(NtCall *call, const NtRecord *record)
{
    nt_rows_sighting(&call->rows, record, NT_MATCHES, NULL);
    nt_call_put_time(call, record->received_ms);
    nt_call_put_value(call, json_boolean(record->image_format != NT_IMAGE_NONE));
}

void nt_call_put_event(NtCall *call, const NtEventSum *event, const char *kind)
{
    NtRows *rows = &call->rows;
    const NtRecord *last = &event->last;
    nt_rows_time(rows, nt_record_time(last), last->offset_minutes);
    nt_rows_time(rows, event->first_ms, last->offset_minutes);
    nt_rows_text(rows, last->text[NT_TEXT_DEVICE]);
    nt_rows_string(rows, kind);
    nt_rows_text(rows, last->text[NT_TEXT_BRANCH]);
    nt_rows_string(rows, nt_event_names[last->event]);
    nt_rows_text(rows, last->text[NT_TEXT_TRANSACTION]);
    g_autoptr(GString) containers = g_string_new(NULL);
    for (guint i = 0; i < event->containers->len; i++)
        g_string_append_printf(containers, "%s%s", i ? ", " : "",
                               (const char *)event->containers->pdata[i]);
    nt_rows_text(rows, nt_slice_of_buffer(containers));
    nt_rows_text(rows, last->text[NT_TEXT_OPERATOR]);
    nt_rows_text(rows, last->text[NT_TEXT_ACCOUNT]);
    nt_rows_int(rows, event->notes);
    nt_rows_text(rows, last->text[NT_TEXT_CURRENCY]);
    char value[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(value, sizeof value, "%.12g", event->value);
    nt_rows_decimal(rows, nt_slice_of_text(event->value > 0 ? value : NULL));
    nt_rows_decimal(rows, last->text[NT_TEXT_AMOUNT]);
    nt_rows_int(rows, event->rejected);
    nt_rows_int(rows, event->suspect);
    nt_rows_int(rows, event->images);
    nt_rows_text(rows, last->text[NT_TEXT_STATUS]);
}
