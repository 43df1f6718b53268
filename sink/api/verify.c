#include "lib/table/verify.h"
#include "sink/api/routes.h"

static void put_finding(const NtFinding *finding, gpointer user_data)
{
    NtCall *call = user_data;
    NtRecord sighting = finding->sighting ? *finding->sighting : (NtRecord){0};
    char serial[NT_SERIAL_TEXT_BYTES];
    g_autofree char *row = nt_hex(finding->cell->row.data, finding->cell->row.len);
    nt_rows_string(&call->rows, finding->problem);
    nt_rows_string(&call->rows, nt_families[finding->family].table);
    nt_rows_text(&call->rows, nt_slice(serial, nt_serial_format(&sighting.serial, serial)));
    nt_call_put_time(call, nt_record_time(&sighting));
    nt_rows_text(&call->rows, sighting.text[NT_TEXT_DEVICE]);
    nt_rows_string(&call->rows, row);
    nt_call_relieve(call);
}

static gboolean answer_verify(NtCall *call, GError **error)
{
    static const char *const columns[] = {"problem", "table", "serial", "time",
                                          "device",  "row",   NULL};
    NtVerification verification = {.found = put_finding, .user_data = call};
    if (!nt_call_flag(call, "repair", &verification.repair, error) ||
        !nt_call_start_rows(call, columns, error) ||
        !nt_verify_tables(call->sink->tables, &verification, error))
        return FALSE;
    nt_call_summarise(call, "chunks", (gint64)verification.chunks);
    nt_call_summarise(call, "cells", (gint64)verification.cells);
    nt_call_summarise(call, "problems", (gint64)verification.problems);
    nt_call_summarise(call, "repaired", (gint64)verification.repaired);
    return TRUE;
}

const NtRoute nt_verify_routes[] = {
    {"POST", "/v1/verify", NT_ROLE_ADMINISTRATOR, answer_verify, "repair format", 0},
    {0},
};
