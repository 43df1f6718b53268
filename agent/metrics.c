#include "agent/metrics.h"

#include "agent/redact.h"
#include "lib/base/program.h"
#include "lib/write/metrics.h"

#include <glib/gstdio.h>

enum {
    INTERVAL_MS_MAX = 15 * 1000
};

static void put_delivery(NtMetricsText *text, const NtSpoolSummary *spool)
{
    gint64 age_ms = spool->backlog_blocks ? MAX(nt_now_ms() - spool->oldest_received_ms, 0) : 0;
    nt_metrics_single(text, "backlog_blocks", (double)spool->backlog_blocks,
                      "Blocks that no receipt has confirmed.");
    nt_metrics_single(text, "backlog_records", (double)spool->backlog_records,
                      "The records in unconfirmed blocks.");
    nt_metrics_single(text, "backlog_bytes", (double)spool->backlog_bytes,
                      "The size of unconfirmed blocks.");
    nt_metrics_single(text, "backlog_age_seconds", (double)age_ms / 1000,
                      "The age of the oldest unconfirmed block, or 0.");
    nt_metrics_single(text, "confirmation_timestamp_seconds", (double)spool->confirmed_ms / 1000,
                      "When a receipt last confirmed a block, by the sink's clock, or 0.");
    nt_metrics_single(text, "delivery_failing", spool->delivery_error != NULL,
                      "Whether the last attempt to deliver failed.");
    nt_metrics_single(text, "set_aside_blocks", (double)spool->set_aside_blocks,
                      "Unconfirmed blocks that the sink has set aside.");
}

static void put_intake(NtMetricsText *text, const NtSpoolSummary *spool)
{
    nt_metrics_single(text, "intake_failing", spool->intake_error != NULL,
                      "Whether intake is held up by a fault.");
    nt_metrics_single(text, "refused_files", (double)spool->inbox.refused,
                      "Files that were refused whole.");
    nt_metrics_single(text, "unreadable_files", (double)spool->inbox.unreadable,
                      "Files and folders that could not be opened or read.");
    nt_metrics_single(text, "partly_bad_files", (double)spool->inbox.partly_bad,
                      "Files with some bad records.");
}

char *nt_agent_metrics(const NtAgentSettings *settings, const NtSpoolSummary *spool)
{
    g_autofree char *labels = g_strdup_printf("agent=\"%s\"", settings->name);
    NtMetricsText text = {g_string_new(NULL), "notetrail_agent_", labels};
    nt_metrics_single(&text, "written_timestamp_seconds", (double)nt_now_ms() / 1000,
                      "When these metrics were read.");
    put_delivery(&text, spool);
    put_intake(&text, spool);
    nt_metrics_single(&text, "spool_max_bytes", (double)settings->spool_bytes_max,
                      "The cap at which the backlog pauses intake.");
    nt_metrics_single(&text, "disk_free_bytes", (double)nt_disk_free_bytes(settings->spool),
                      "Room on the spool's disk.");
    nt_metrics_single(&text, "spool_damaged", spool->damaged_spool != NULL,
                      "Whether a damaged spool lies beside this one.");
    return g_string_free(text.out, FALSE);
}

static gboolean write_file(const NtAgentSettings *settings, NtSpool *spool, GError **error)
{
    g_auto(NtSpoolSummary) summary = {0};
    if (!nt_spool_summarise(spool, &summary, error))
        return FALSE;
    g_autofree char *text = nt_agent_metrics(settings, &summary);
    g_autofree char *draft = g_strconcat(settings->metrics_file, ".tmp", NULL);
    /* The collector is another user, whatever our umask. Nothing here is worth a sync. */
    return g_file_set_contents_full(draft, text, -1, G_FILE_SET_CONTENTS_NONE, 0644, error) &&
           (g_chmod(draft, 0644) == 0 || nt_fail_errno(error, draft)) &&
           nt_file_rename(draft, settings->metrics_file, error);
}

void nt_metrics_file_step(NtMetricsFile *file, const NtAgentSettings *settings, NtSpool *spool)
{
    if (!settings->metrics_file || nt_monotonic_ms() < file->due_ms)
        return;
    g_autoptr(GError) fault = NULL;
    if (!write_file(settings, spool, &fault) && !file->is_failing)
        nt_agent_log("metrics_file: %s", fault->message);
    file->is_failing = fault != NULL;
    file->due_ms = nt_monotonic_ms() + MIN(settings->heartbeat_ms, INTERVAL_MS_MAX);
}
