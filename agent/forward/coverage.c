#include "agent/forward/coverage.h"

#include "agent/spool/summary.h"

/* What will be true once the blocks up to `last_block` are confirmed. */
typedef struct {
    gint64 last_block, stream;
    guint64 number;
    GArray *devices; /* NtDeviceProgress */
} Claim;

struct NtCoverage {
    char *agent_name;
    /* Under steady traffic the newest block is never confirmed yet, so an older claim is kept. */
    Claim *held;
};

static void clear_device(gpointer device)
{
    g_free(((NtDeviceProgress *)device)->device);
}

static void claim_free(Claim *claim)
{
    g_array_unref(claim->devices);
    g_free(claim);
}

NtCoverage *nt_coverage_new(const char *agent_name)
{
    NtCoverage *coverage = g_new0(NtCoverage, 1);
    coverage->agent_name = g_strdup(agent_name);
    return coverage;
}

void nt_coverage_free(NtCoverage *coverage)
{
    g_clear_pointer(&coverage->held, claim_free);
    g_free(coverage->agent_name);
    g_free(coverage);
}

static GArray *read_devices(const NtCoverage *coverage, NtDb *db, gint64 now_ms,
                            gint64 clean_scan_ms)
{
    GArray *devices = g_array_new(FALSE, FALSE, sizeof(NtDeviceProgress));
    g_array_set_clear_func(devices, clear_device);
    /* Where there are too many for one heartbeat, each takes a sample. */
    sqlite3_stmt *row =
        nt_db_query(db,
                    "SELECT name, max(complete_ms, iif(name = ?, ?, 0)) AS through FROM devices"
                    " WHERE through BETWEEN 1 AND ? ORDER BY random() LIMIT ?",
                    NT_TEXT(coverage->agent_name), NT_INT(clean_scan_ms), NT_INT(now_ms),
                    NT_INT(NT_HEARTBEAT_DEVICES_MAX));
    while (nt_db_next(db, row)) {
        NtDeviceProgress device = {nt_db_column_text(row, 0), sqlite3_column_int64(row, 1)};
        g_array_append_val(devices, device);
    }
    return devices;
}

static gboolean holds(const Claim *claim, const NtSpoolSummary *spool)
{
    return claim && !spool->blocks_lost &&
           (!spool->first_unconfirmed || spool->first_unconfirmed > claim->last_block);
}

static void state_claim(const Claim *claim, gint64 stream, NtHeartbeat *heartbeat)
{
    if (claim->stream > stream)
        return;
    heartbeat->covered_number = claim->stream == stream ? claim->number : 0;
    for (guint i = 0; i < claim->devices->len; i++) {
        NtDeviceProgress device = g_array_index(claim->devices, NtDeviceProgress, i);
        device.device = g_strdup(device.device);
        g_array_append_val(heartbeat->devices, device);
    }
}

gboolean nt_coverage_heartbeat(NtCoverage *coverage, NtSpool *spool, gint64 stream, gint64 now_ms,
                               gint64 clean_scan_ms, NtHeartbeat *heartbeat, GError **error)
{
    static const char HIGHEST[] = "SELECT highest FROM streams WHERE id = ?";
    NtDb *db = spool->db;
    g_auto(NtSpoolSummary) summary = {0};
    nt_db_begin_read(db);
    nt_spool_summary_read(spool, &summary);
    Claim *fresh = g_new(Claim, 1);
    fresh->last_block = summary.last_block;
    fresh->stream = nt_stream_current(db);
    fresh->number = (guint64)nt_db_int(db, HIGHEST, NT_INT(fresh->stream));
    fresh->devices = read_devices(coverage, db, now_ms, clean_scan_ms);
    heartbeat->highest = (guint64)nt_db_int(db, HIGHEST, NT_INT(stream));
    if (!nt_spool_end(spool, error)) {
        claim_free(fresh);
        return FALSE;
    }

    heartbeat->clock_ms = now_ms;
    heartbeat->backlog_blocks = (guint64)summary.backlog_blocks;
    heartbeat->backlog_records = (guint64)summary.backlog_records;
    heartbeat->files_refused =
        (guint64)(summary.inbox.refused + summary.inbox.partly_bad + summary.inbox.unreadable);

    const Claim *stated = holds(fresh, &summary)            ? fresh
                          : holds(coverage->held, &summary) ? coverage->held
                                                            : NULL;
    if (stated)
        state_claim(stated, stream, heartbeat);
    if (stated || !coverage->held) {
        g_clear_pointer(&coverage->held, claim_free);
        coverage->held = fresh;
    } else {
        claim_free(fresh);
    }
    return TRUE;
}
