#include "lib/write/sighting.h"

#include "lib/note/grammar.h"

const char *const nt_sighting_columns[] = {
    "serial",  "time",   "device",      "event",  "currency", "value",     "edition",
    "verdict", "id",     "transaction", "branch", "operator", "container", "account",
    "outcome", "amount", "status",      "match",  "remark",   NULL};

enum {
    VALUE_COLUMN = 5,
    AMOUNT_COLUMN = 15,
};

void nt_rows_sighting(NtRows *rows, const NtRecord *record, NtMatch match, const char *remark)
{
    nt_rows_sighting_as(rows, record, nt_match_names[match], remark);
}

void nt_rows_sighting_as(NtRows *rows, const NtRecord *record, const char *match,
                         const char *remark)
{
    const char *remarks[] = {
        record->time_ms == NT_TIME_UNKNOWN ? "no valid date: this is the time received" : NULL,
        nt_serial_flaw(&record->serial, record->text[NT_TEXT_CURRENCY]), remark, NULL};
    guint count = 0;
    for (guint i = 0; i < G_N_ELEMENTS(remarks); i++)
        if (remarks[i])
            remarks[count++] = remarks[i];
    remarks[count] = NULL;
    g_autofree char *joined = count ? g_strjoinv("; ", (char **)remarks) : NULL;

    char serial[NT_SERIAL_TEXT_BYTES], time[NT_TIME_TEXT_BYTES];
    const NtSlice *text = record->text;
    const NtSlice cells[] = {
        nt_slice(serial, nt_serial_format(&record->serial, serial)),
        nt_slice(time, nt_time_format(nt_record_time(record), record->offset_minutes, time)),
        text[NT_TEXT_DEVICE],
        nt_slice_of_text(nt_event_names[record->event]),
        text[NT_TEXT_CURRENCY],
        text[NT_TEXT_VALUE],
        text[NT_TEXT_EDITION],
        nt_slice_of_text(nt_verdict_names[record->verdict]),
        text[NT_TEXT_ID],
        text[NT_TEXT_TRANSACTION],
        text[NT_TEXT_BRANCH],
        text[NT_TEXT_OPERATOR],
        text[NT_TEXT_CONTAINER],
        text[NT_TEXT_ACCOUNT],
        nt_slice_of_text(nt_outcome_names[record->outcome]),
        text[NT_TEXT_AMOUNT],
        text[NT_TEXT_STATUS],
        nt_slice_of_text(match),
        nt_slice_of_text(joined),
    };
    nt_rows_cells(rows, cells, G_N_ELEMENTS(cells), 1 << VALUE_COLUMN | 1 << AMOUNT_COLUMN);
}

void nt_rows_no_sighting(NtRows *rows, NtSlice listed, NtMatch match, const char *remark)
{
    NtSlice cells[G_N_ELEMENTS(nt_sighting_columns) - 1] = {listed};
    cells[G_N_ELEMENTS(cells) - 2] = nt_slice_of_text(nt_match_names[match]);
    cells[G_N_ELEMENTS(cells) - 1] = nt_slice_of_text(remark);
    nt_rows_cells(rows, cells, G_N_ELEMENTS(cells), 0);
}
