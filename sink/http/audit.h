/* What the audit log says of a request. */
#pragma once

#include "sink/http/call.h"

/* Logs the call durably if its route needs a login, or its handler noted a fact. */
gboolean nt_call_audit(NtCall *call, guint status, const GError *fault, GError **error);
