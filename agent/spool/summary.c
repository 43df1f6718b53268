#include "agent/spool/summary.h"

#include "agent/redact.h"

NtInboxCounts nt_inbox_counts_read(NtDb *db)
{
    return (NtInboxCounts){
        .unfinished = nt_state_int(db, "files_unfinished"),
        .unreadable = nt_state_int(db, "files_unreadable"),
        .refused = nt_state_int(db, "files_refused"),
        .refused_in_place = nt_state_int(db, "files_refused_in_place"),
        .partly_bad = nt_state_int(db, "files_partly_bad"),
        .bad_records = nt_state_int(db, "bad_records"),
    };
}

void nt_inbox_counts_write(NtDb *db, const NtInboxCounts *counts)
{
    nt_state_set(db, "files_unfinished", NT_INT(counts->unfinished));
    nt_state_set(db, "files_unreadable", NT_INT(counts->unreadable));
    nt_state_set(db, "files_refused", NT_INT(counts->refused));
    nt_state_set(db, "files_refused_in_place", NT_INT(counts->refused_in_place));
    nt_state_set(db, "files_partly_bad", NT_INT(counts->partly_bad));
    nt_state_set(db, "bad_records", NT_INT(counts->bad_records));
}

static char *file_beside(NtSpool *spool, const char *key)
{
    g_autofree char *name = nt_state_text(spool->db, key);
    if (!name)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(spool->path);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

void nt_spool_summary_read(NtSpool *spool, NtSpoolSummary *summary)
{
    NtDb *db = spool->db;
    sqlite3_stmt *row = nt_db_query(
        db, "SELECT count(*), sum(records), sum(bytes), min(received_ms), min(id),"
            " min(id) FILTER (WHERE set_aside IS NULL), count(set_aside), min(set_aside)"
            " FROM blocks INDEXED BY backlog WHERE confirmed_ms IS NULL");
    *summary = (NtSpoolSummary){0};
    if (nt_db_next(db, row)) {
        summary->backlog_blocks = sqlite3_column_int64(row, 0);
        summary->backlog_records = sqlite3_column_int64(row, 1);
        summary->backlog_bytes = sqlite3_column_int64(row, 2);
        summary->oldest_received_ms = sqlite3_column_int64(row, 3);
        summary->first_unconfirmed = sqlite3_column_int64(row, 4);
        summary->first_waiting = sqlite3_column_int64(row, 5);
        summary->set_aside_blocks = sqlite3_column_int64(row, 6);
        summary->set_aside_reason = nt_db_column_text(row, 7);
    }
    summary->last_block = nt_block_last_id(db);
    summary->confirmed_ms = nt_state_int(db, "confirmed_ms");
    summary->delivery_error = nt_state_text(db, "delivery_error");
    summary->next_retry_ms = nt_state_int(db, "next_retry_ms");
    summary->intake_error = nt_state_text(db, "intake_error");
    summary->inbox = nt_inbox_counts_read(db);
    summary->damaged_spool = file_beside(spool, "loss_in");
    summary->blocks_lost = summary->damaged_spool != NULL;
    if (!summary->blocks_lost)
        summary->damaged_spool = file_beside(spool, "damaged_spool");
}

gboolean nt_spool_summarise(NtSpool *spool, NtSpoolSummary *summary, GError **error)
{
    nt_db_begin_read(spool->db);
    nt_spool_summary_read(spool, summary);
    return nt_spool_end(spool, error);
}

void nt_spool_summary_clear(NtSpoolSummary *summary)
{
    g_free(summary->set_aside_reason);
    g_free(summary->delivery_error);
    g_free(summary->intake_error);
    g_free(summary->damaged_spool);
}

static void set_message(NtDb *db, const char *key, const char *message)
{
    g_autofree char *redacted = message ? nt_redact(message) : NULL;
    nt_state_set(db, key, NT_TEXT(redacted));
}

void nt_spool_note_delivery(NtSpool *spool, const char *message, gint64 next_retry_ms)
{
    nt_db_begin_write(spool->db);
    set_message(spool->db, "delivery_error", message);
    nt_state_set(spool->db, "next_retry_ms", NT_INT(next_retry_ms));
    nt_spool_end(spool, NULL);
}

void nt_spool_note_intake(NtSpool *spool, const char *message)
{
    set_message(spool->db, "intake_error", message);
    nt_spool_end(spool, NULL);
}
