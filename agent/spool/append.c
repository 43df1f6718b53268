#include "agent/spool/append.h"

#include "lib/base/error.h"

enum {
    /* Left free on the disk, so that the log can always be folded into the main file. */
    DISK_MARGIN_BYTES = 8 * 1024 * 1024,
    /* What a commit writes to the log besides payloads. */
    LOG_MARGIN_BYTES = 256 * 1024,
};

static void clear_block(gpointer block)
{
    g_bytes_unref(((NtSpoolBlock *)block)->payload);
}

void nt_spool_batch_init(NtSpoolBatch *batch)
{
    *batch = (NtSpoolBatch){
        .blocks = g_array_new(FALSE, FALSE, sizeof(NtSpoolBlock)),
        .positions = g_array_new(FALSE, FALSE, sizeof(NtPosition)),
    };
    g_array_set_clear_func(batch->blocks, clear_block);
}

void nt_spool_batch_add(NtSpoolBatch *batch, const NtSpoolBlock *block)
{
    g_array_append_vals(batch->blocks, block, 1);
    batch->bytes += g_bytes_get_size(block->payload);
}

void nt_spool_batch_empty(NtSpoolBatch *batch)
{
    g_array_set_size(batch->blocks, 0);
    g_array_set_size(batch->positions, 0);
    batch->bytes = 0;
}

void nt_spool_batch_clear(NtSpoolBatch *batch)
{
    g_array_unref(batch->blocks);
    g_array_unref(batch->positions);
}

/* Positions go with their blocks, so that submitting an old file again sends it again. */
static void forget_positions_through(NtDb *db, gint64 block)
{
    if (block > nt_state_int(db, "deleted_through"))
        nt_state_set(db, "deleted_through", NT_INT(block));
    nt_db_run(db, "DELETE FROM positions WHERE first_block <= ?", NT_INT(block));
}

static gboolean delete_oldest_confirmed(NtDb *db)
{
    gint64 block =
        nt_db_int(db, "SELECT id FROM blocks WHERE confirmed_ms IS NOT NULL ORDER BY id LIMIT 1");
    if (!block)
        return FALSE;
    nt_db_run(db, "DELETE FROM blocks WHERE id = ?", NT_INT(block));
    nt_db_run(db, "DELETE FROM payloads WHERE block = ?", NT_INT(block));
    forget_positions_through(db, block);
    return TRUE;
}

static void make_room(NtSpool *spool, gint64 bytes)
{
    static const char DISK_FULL[] = "the disk is full";
    NtDb *db = spool->db;
    gint64 disk_free = nt_disk_free_bytes(spool->path);
    /* Deleting blocks frees pages in the file, but no disk space for the log. */
    if (disk_free < bytes + LOG_MARGIN_BYTES || !nt_spool_keep_reserve(spool)) {
        nt_db_fail(db, NT_ERROR_THROTTLED, DISK_FULL);
        return;
    }
    gint64 page_bytes = nt_db_int(db, "SELECT * FROM pragma_page_size");
    gint64 file_bytes = page_bytes * nt_db_int(db, "PRAGMA page_count");
    while (!db->error) {
        gint64 reusable = page_bytes * nt_db_int(db, "PRAGMA freelist_count");
        gboolean fits_disk =
            reusable >= bytes + LOG_MARGIN_BYTES || disk_free >= 2 * bytes + DISK_MARGIN_BYTES;
        gboolean fits_cap = file_bytes - reusable + bytes <= spool->bytes_max ||
                            !nt_db_int(db, "SELECT 1 FROM blocks LIMIT 1");
        if (fits_disk && fits_cap)
            return;
        if (!delete_oldest_confirmed(db))
            nt_db_fail(db, NT_ERROR_THROTTLED,
                       fits_disk ? "the spool is full of unconfirmed blocks (spool_max_mb)"
                                 : DISK_FULL);
    }
}

gboolean nt_spool_append(NtSpool *spool, const NtSpoolBatch *batch, gint64 *first_block,
                         GError **error)
{
    NtDb *db = spool->db;
    nt_db_begin_write(db);
    make_room(spool, (gint64)batch->bytes);
    gint64 stream = nt_stream_current(db);
    *first_block = nt_block_last_id(db) + 1;
    for (guint i = 0; i < batch->blocks->len; i++)
        nt_block_insert(db, stream, nt_stream_next_number(db, stream),
                        &g_array_index(batch->blocks, NtSpoolBlock, i));
    for (guint i = 0; i < batch->positions->len; i++) {
        const NtPosition *position = &g_array_index(batch->positions, NtPosition, i);
        nt_db_run(db, "INSERT OR REPLACE INTO positions VALUES(?, ?, ?, ?)",
                  NT_BLOB_OF(position->head), NT_INT(position->records),
                  NT_BLOB_OF(position->chain),
                  NT_INT(position->first_block ? position->first_block : *first_block));
    }
    if (batch->also)
        batch->also(batch->user_data);
    return nt_spool_end(spool, error);
}

gboolean nt_spool_position(NtSpool *spool, NtPosition *position, GError **error)
{
    NtDb *db = spool->db;
    position->records = 0;
    position->first_block = 0;
    sqlite3_stmt *row = nt_db_query(
        db,
        "SELECT records, chain, first_block FROM positions WHERE head = ? AND first_block >"
        " coalesce((SELECT value FROM state WHERE key = 'deleted_through'), 0)",
        NT_BLOB_OF(position->head));
    if (nt_db_next(db, row)) {
        position->records = (guint64)sqlite3_column_int64(row, 0);
        nt_db_column_into(db, row, 1, &position->chain, sizeof position->chain);
        position->first_block = sqlite3_column_int64(row, 2);
    }
    return nt_spool_end(spool, error);
}

gboolean nt_spool_expire(NtSpool *spool, gint64 confirmed_before_ms, GError **error)
{
    NtDb *db = spool->db;
    NtDbValue before = NT_INT(confirmed_before_ms);
    gint64 last = nt_db_int(db, "SELECT max(id) FROM blocks WHERE confirmed_ms < ?", before);
    if (last) {
        nt_db_begin_write(db);
        nt_db_run(db,
                  "DELETE FROM payloads WHERE block IN"
                  " (SELECT id FROM blocks WHERE confirmed_ms < ? AND id <= ?)",
                  before, NT_INT(last));
        nt_db_run(db, "DELETE FROM blocks WHERE confirmed_ms < ? AND id <= ?", before,
                  NT_INT(last));
        forget_positions_through(db, last);
    }
    return nt_spool_end(spool, error);
}
