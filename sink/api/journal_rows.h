/* The rows of the journal's answers. */
#pragma once

#include "lib/query/events.h"
#include "sink/http/call.h"

gboolean nt_call_start_journal_rows(NtCall *call, gboolean by_event, GError **error);
void nt_call_put_record(NtCall *call, const NtRecord *record);
/* `kind` is the device's, or NULL. */
void nt_call_put_event(NtCall *call, const NtEventSum *event, const char *kind);
