#include "agent/spool/replace.h"

#include "agent/platform.h"
#include "agent/redact.h"
#include "agent/spool/schema.h"
#include "lib/base/folder.h"
#include "lib/block/payload.h"

#include <glib/gstdio.h>

/* How far past the last readable row to look where the highest id cannot be read. */
enum {
    UNREADABLE_IDS_MAX = 100000
};

typedef struct {
    NtDb *from, *to;
    GArray *unnumbered; /* ids of readable payloads whose row in `blocks` is not */
    guint rescued;
    gboolean incomplete;
} Rescue;

static gboolean read_payload(NtDb *db, gint64 id, NtSpoolBlock *block)
{
    sqlite3_stmt *row =
        nt_db_query(db, "SELECT digest, payload FROM payloads WHERE block = ?", NT_INT(id));
    if (nt_db_next(db, row)) {
        NtSlice payload = nt_db_column(row, 1);
        block->digest = nt_digest(payload);
        if (nt_slice_equal(nt_db_column(row, 0), nt_slice(&block->digest, NT_DIGEST_BYTES)))
            block->payload = g_bytes_new(payload.data, payload.len);
    }
    nt_db_end(db, NULL);
    return block->payload != NULL;
}

static gboolean copy_block(Rescue *rescue, gint64 id, gint64 stream, guint64 number,
                           gboolean urgent)
{
    NtSpoolBlock block = {.urgent = urgent};
    if (!read_payload(rescue->from, id, &block))
        return FALSE;
    NtUnpacker unpacker;
    g_autoptr(GBytes) unpacked = nt_payload_open(nt_slice_of_bytes(block.payload), &unpacker, NULL);
    if (unpacked) {
        block.records = (guint)unpacker.left;
        block.received_ms = unpacker.record.received_ms;
        nt_block_insert(rescue->to, stream,
                        number ? number : nt_stream_next_number(rescue->to, stream), &block);
        rescue->rescued++;
    }
    g_bytes_unref(block.payload);
    return unpacked != NULL;
}

/* A block keeps its stream and number where it can, so that the sink is left with no gap. */
static void rescue_block(Rescue *rescue, gint64 id)
{
    NtDb *from = rescue->from, *to = rescue->to;
    sqlite3_stmt *row =
        nt_db_query(from,
                    "SELECT confirmed_ms IS NOT NULL, random, highest, number, urgent FROM blocks"
                    " LEFT JOIN streams ON streams.id = stream WHERE blocks.id = ?",
                    NT_INT(id));
    gboolean unconfirmed = nt_db_next(from, row) && !sqlite3_column_int(row, 0);
    NtStreamId random = {0};
    gint64 highest = 0, number = 0;
    gboolean urgent = FALSE;
    if (unconfirmed) {
        nt_db_column_into(from, row, 1, &random, sizeof random);
        highest = sqlite3_column_int64(row, 2);
        number = sqlite3_column_int64(row, 3);
        urgent = sqlite3_column_int(row, 4) != 0;
    }
    gboolean readable = nt_db_end(from, NULL);
    if (readable && !unconfirmed)
        return;
    if (!readable || number < 1 || number > highest ||
        nt_db_int(to,
                  "SELECT 1 FROM blocks JOIN streams ON streams.id = stream"
                  " WHERE random = ? AND number = ?",
                  NT_BLOB_OF(random), NT_INT(number))) {
        g_array_append_val(rescue->unnumbered, id);
        return;
    }
    nt_db_run(to, "INSERT OR IGNORE INTO streams(random, highest) VALUES(?, ?)", NT_BLOB_OF(random),
              NT_INT(highest));
    gint64 stream = nt_db_int(to, "SELECT id FROM streams WHERE random = ?", NT_BLOB_OF(random));
    if (!copy_block(rescue, id, stream, (guint64)number, urgent))
        rescue->incomplete = TRUE;
}

/* Each id is looked up by itself, so that a damaged page costs only its own rows. */
static void rescue_blocks(Rescue *rescue)
{
    NtDb *from = rescue->from;
    /* This makes SQLite read a file that is shorter than its header says. */
    nt_db_script(from, "PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON");
    nt_db_int(from, "SELECT block FROM payloads LIMIT 0");
    if (!nt_db_end(from, NULL)) {
        rescue->incomplete = TRUE;
        return;
    }
    for (gint64 id = 0, unreadable = 0; unreadable < UNREADABLE_IDS_MAX && id < G_MAXINT64;) {
        gint64 next = nt_db_int(from, "SELECT id FROM blocks WHERE id > ? LIMIT 1", NT_INT(id));
        gboolean listed = nt_db_end(from, NULL);
        if (!listed) {
            next =
                nt_db_int(from, "SELECT block FROM payloads WHERE block > ? LIMIT 1", NT_INT(id));
            listed = nt_db_end(from, NULL);
        }
        if (listed && next == 0)
            return;
        if (listed && next > id) {
            rescue_block(rescue, id = next);
        } else {
            rescue->incomplete = TRUE;
            unreadable++;
            rescue_block(rescue, ++id);
        }
    }
}

static void fill_from_damaged(NtDb *to, const char *path, const char *kept_as)
{
    g_autoptr(GArray) unnumbered = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_autoptr(NtDb) from = nt_db_open(path);
    Rescue rescue = {.from = from, .to = to, .unnumbered = unnumbered};
    GStatBuf status;
    if (from->error || g_stat(path, &status) != 0 || status.st_size == 0) {
        rescue.incomplete = TRUE;
    } else {
        sqlite3_db_config(from->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        rescue_blocks(&rescue);
    }
    nt_stream_start(to);
    for (guint i = 0; i < unnumbered->len; i++) {
        if (!copy_block(&rescue, g_array_index(unnumbered, gint64, i), nt_stream_current(to), 0,
                        FALSE))
            rescue.incomplete = TRUE;
    }
    /* The warning of an earlier accident still stands. */
    g_autofree char *earlier_loss = nt_state_text(from, "loss_in");
    g_autofree char *name = g_path_get_basename(kept_as);
    nt_state_set(to, "damaged_spool", NT_TEXT(name));
    nt_state_set(to, "loss_in", NT_TEXT(rescue.incomplete ? name : earlier_loss));
    nt_agent_log("%s is damaged, and is kept as %s; %u unconfirmed blocks were rescued, %s", path,
                 kept_as, rescue.rescued,
                 rescue.incomplete ? "and others may be lost" : "and none is lost");
}

static void remove_with_suffix(const char *path, const char *suffix)
{
    g_autofree char *name = g_strconcat(path, suffix, NULL);
    g_unlink(name);
}

static gboolean build(const char *path, const char *draft, const char *kept_as, GError **error)
{
    remove_with_suffix(draft, "");
    remove_with_suffix(draft, "-journal");
    remove_with_suffix(draft, "-wal");
    if (!g_file_set_contents_full(draft, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, error))
        return FALSE;
    g_autoptr(NtDb) db = nt_db_open(draft);
    nt_db_script(db, "PRAGMA journal_mode = MEMORY"); /* a broken draft is thrown away */
    nt_schema_create(db);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        fill_from_damaged(db, path, kept_as);
    else
        nt_stream_start(db);
    if (!nt_db_end(db, error))
        return FALSE;
    nt_db_script(db, "PRAGMA journal_mode = WAL");
    return nt_db_end(db, error);
}

static char *fresh_name(const char *path)
{
    for (guint n = 1;; n++) {
        g_autofree char *name = g_strdup_printf("%s.damaged-%u", path, n);
        if (!g_file_test(name, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&name);
    }
}

static gboolean keep_aside(const char *path, const char *kept_as, GError **error)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    g_autofree char *kept_log = g_strconcat(kept_as, "-wal", NULL);
    remove_with_suffix(path, "-shm");
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_unlink(log); /* of a spool that was deleted */
        return TRUE;
    }
    return (!g_file_test(log, G_FILE_TEST_EXISTS) || nt_file_rename(log, kept_log, error)) &&
           nt_file_rename(path, kept_as, error);
}

gboolean nt_spool_replace(const char *path, GError **error)
{
    g_autofree char *draft = g_strconcat(path, "-draft", NULL);
    g_autofree char *ready = g_strconcat(path, "-ready", NULL);
    g_autofree char *kept_as = fresh_name(path);
    if (!g_file_test(ready, G_FILE_TEST_EXISTS) &&
        !(build(path, draft, kept_as, error) && nt_file_rename(draft, ready, error) &&
          nt_sync_parent(path, error))) {
        g_unlink(draft);
        return FALSE;
    }
    return keep_aside(path, kept_as, error) && nt_file_rename(ready, path, error);
}
