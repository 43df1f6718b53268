#include "lib/write/sighting.h"

#include "lib/note/grammar.h"

const char *const nt_sighting_columns[] = {
    "serial",  "time",   "device",      "event",  "currency", "value",     "edition",
    "verdict", "id",     "transaction", "branch", "operator", "container", "account",
    "outcome", "amount", "status",      "match",  "remark",   NULL};

void nt_rows_sighting(NtRows *rows, const NtRecord *record, NtMatch match, const char *remark)
{
    nt_rows_sighting_as(rows, record, nt_match_names[match], remark);
}

void nt_rows_sighting_as(NtRows *rows, const NtRecord *record, const char *match,
                         const char *remark)
{
    char serial[NT_SERIAL_TEXT_BYTES];
    nt_rows_text(rows, nt_slice(serial, nt_serial_format(&record->serial, serial)));
    nt_rows_time(rows, nt_record_time(record), record->offset_minutes);
    nt_rows_text(rows, record->text[NT_TEXT_DEVICE]);
    nt_rows_string(rows, nt_event_names[record->event]);
    nt_rows_text(rows, record->text[NT_TEXT_CURRENCY]);
    nt_rows_decimal(rows, record->text[NT_TEXT_VALUE]);
    nt_rows_text(rows, record->text[NT_TEXT_EDITION]);
    nt_rows_string(rows, nt_verdict_names[record->verdict]);
    for (NtText field = NT_TEXT_ID; field <= NT_TEXT_ACCOUNT; field++)
        nt_rows_text(rows, record->text[field]);
    nt_rows_string(rows, nt_outcome_names[record->outcome]);
    nt_rows_decimal(rows, record->text[NT_TEXT_AMOUNT]);
    nt_rows_text(rows, record->text[NT_TEXT_STATUS]);
    nt_rows_string(rows, match);

    const char *remarks[] = {
        record->time_ms == NT_TIME_UNKNOWN ? "no valid date: this is the time received" : NULL,
        nt_serial_flaw(&record->serial, record->text[NT_TEXT_CURRENCY]), remark, NULL};
    guint count = 0;
    for (guint i = 0; i < G_N_ELEMENTS(remarks); i++)
        if (remarks[i])
            remarks[count++] = remarks[i];
    remarks[count] = NULL;
    g_autofree char *joined = count ? g_strjoinv("; ", (char **)remarks) : NULL;
    nt_rows_string(rows, joined);
}

void nt_rows_no_sighting(NtRows *rows, NtSlice listed, NtMatch match, const char *remark)
{
    nt_rows_text(rows, listed);
    while (nt_sighting_columns[rows->column + 2])
        nt_rows_string(rows, NULL);
    nt_rows_string(rows, nt_match_names[match]);
    nt_rows_string(rows, remark);
}
