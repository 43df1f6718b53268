/* The agent's metrics, in Prometheus's text format. */
#pragma once

#include "agent/settings.h"
#include "agent/spool/summary.h"

/* For g_free(). */
char *nt_agent_metrics(const NtAgentSettings *settings, const NtSpoolSummary *spool);

/* Starts zeroed. */
typedef struct {
    gint64 due_ms;
    gboolean is_failing;
} NtMetricsFile;

/* Replaces `metrics_file` in one step, if it is set and due. A fault is logged once, and never
 * stops the agent. */
void nt_metrics_file_step(NtMetricsFile *file, const NtAgentSettings *settings, NtSpool *spool);
