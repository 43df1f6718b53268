#include "lib/write/sighting.h"

const char *const nt_sighting_columns[] = {
    "serial",  "time",   "device",      "event",  "currency", "value",     "edition",
    "verdict", "id",     "transaction", "branch", "operator", "container", "account",
    "outcome", "amount", "status",      "match",  "remark",   NULL};

void nt_rows_sighting(NtRows *rows, const NtRecord *record, NtMatch match, const char *remark)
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
    nt_rows_string(rows, nt_match_names[match]);

    g_autofree char *remarks =
        record->time_ms == NT_TIME_UNKNOWN
            ? g_strjoin("; ", "no valid date: this is the time received", remark, NULL)
            : NULL;
    nt_rows_string(rows, remarks ? remarks : remark);
}

void nt_rows_no_sighting(NtRows *rows, NtSlice listed, NtMatch match, const char *remark)
{
    nt_rows_text(rows, listed);
    while (rows->columns[rows->column + 2])
        nt_rows_string(rows, NULL);
    nt_rows_string(rows, nt_match_names[match]);
    nt_rows_string(rows, remark);
}
