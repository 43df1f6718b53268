#include "lib/base/error.h"
#include "lib/base/priority.h"
#include "lib/block/envelope.h"
#include "lib/block/payload.h"
#include "sink/api/routes.h"
#include "sink/intake/intake.h"

static gboolean answer_import(NtCall *call, GError **error)
{
    nt_thread_give_way();
    NtUnpacker records;
    g_autoptr(GBytes) packed = nt_payload_open(nt_slice_of_buffer(call->body), &records, error);
    g_autofree char *source = g_strconcat("import:", nt_json_text(call->user, "name"), NULL);
    g_auto(NtStaged) staged = {0};
    if (!packed || !nt_intake_records(call->sink->intake, &records, source, &staged, error))
        return FALSE;
    if (staged.bad_records)
        return nt_fail(error, NT_ERROR_INVALID,
                       "%" G_GUINT64_FORMAT " bad records, the rest stored; %s", staged.bad_records,
                       staged.first_fault);
    nt_call_summarise(call, "records", (gint64)staged.records);
    nt_call_answer_json(call, call->summary);
    return TRUE;
}

const NtRoute nt_import_routes[] = {
    {"POST", "/v1/import", NT_ROLE_ADMINISTRATOR, answer_import, "", NT_ENVELOPE_BYTES_MAX},
    {0},
};
