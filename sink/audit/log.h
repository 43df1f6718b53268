/* Writes this run's chain of the audit log. It has a group commit of its own: threads that append
 * at once share one sync, and none queues behind ingest's writer. Any thread may call. */
#pragma once

#include "sink/audit/chain.h"

typedef struct NtAuditLog NtAuditLog;

NtAuditLog *nt_audit_log_new(NtStore *store, const NtSigningKey *sink_key);
/* Records where the chain ends, if the store answers, and frees the log. */
void nt_audit_log_close(NtAuditLog *log);

/* Returns once `entry` is durable. After a failure it may still be stored later. */
gboolean nt_audit_log_append(NtAuditLog *log, const json_t *entry, GError **error);

/* The end of what this run knows to be durable. */
NtHead nt_audit_log_head(NtAuditLog *log);
