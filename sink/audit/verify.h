/* Checks every chain of the audit log, in one pass, while sinks go on writing. */
#pragma once

#include "sink/audit/chain.h"

typedef struct {
    NtHead head; /* of what is stored */
    gint64 first_ms, last_ms;
    gboolean anchored; /* something outside the entries says how far they must reach */
    char *fault;       /* the earliest sign of tampering, or NULL */
} NtChainReport;

/* An array of NtChainReport, oldest first, which frees them. `kept` is optional: text that holds
 * heads which the log must still reach. */
GPtrArray *nt_audit_verify(NtStore *store, const NtSigningKey *sink_key, const char *kept,
                           GError **error);
