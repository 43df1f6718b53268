/* Spools the captures that come through the local socket, and words the answers. */
#pragma once

#include "agent/settings.h"
#include "lib/base/json.h"

typedef struct NtCaptureDesk NtCaptureDesk;

/* Borrows `settings`, and opens the spool for itself. One thread at a time may use it. */
NtCaptureDesk *nt_capture_desk_new(const NtAgentSettings *settings, GError **error);
void nt_capture_desk_free(NtCaptureDesk *desk);

/* A new answer, as docs/agent.md describes. Unless it says "retry", the good records are synced.
 * The caller frees the result. */
json_t *nt_capture_desk_take(NtCaptureDesk *desk, NtSlice capture);
/* A new answer to a capture that was not read. The caller frees the result. */
json_t *nt_capture_refusal(const char *reason);
/* Records how far each device has come. It costs a sync, so it is kept off the path of answers. */
void nt_capture_desk_record_devices(NtCaptureDesk *desk);
