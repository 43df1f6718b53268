/* Fills in heartbeats. A device's time is claimed only once every block that was spooled before
 * that time became known is confirmed. */
#pragma once

#include "agent/spool/spool.h"
#include "lib/block/receipt.h"

typedef struct NtCoverage NtCoverage;

NtCoverage *nt_coverage_new(const char *agent_name);
void nt_coverage_free(NtCoverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtCoverage, nt_coverage_free)

/* Fills in all but `echo_ms`, for a report on `stream`. `clean_scan_ms` is the start of the last
 * clean scan of the inbox, or 0. Both times are on the wall clock. */
gboolean nt_coverage_heartbeat(NtCoverage *coverage, NtSpool *spool, gint64 stream, gint64 now_ms,
                               gint64 clean_scan_ms, NtHeartbeat *heartbeat, GError **error);
