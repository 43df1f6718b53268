#include "agent/spool/spool.h"

#include "agent/spool/replace.h"
#include "lib/base/error.h"
#include "lib/base/folder.h"

#include <glib/gstdio.h>

enum {
    RESERVE_BYTES = 512 * 1024,
    LOCK_WAIT_US = 10000,
    OPEN_WAITS_MAX = 1000,
    /* nt_spool_is_claimed() holds the lock for an instant. */
    CLAIM_WAITS_MAX = 20,
};

static const char DAMAGE_MARK[] = "-damaged";
static const char RESERVE[] = "-reserve";

static NtLock *open_lock(const char *path, const char *suffix, GError **error)
{
    g_autofree char *lock_path = g_strconcat(path, suffix, NULL);
    return nt_lock_open(lock_path, error);
}

gboolean nt_spool_needs_replacing(const char *path)
{
    g_autofree char *mark = g_strconcat(path, DAMAGE_MARK, NULL);
    return !g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(mark, G_FILE_TEST_EXISTS);
}

gboolean nt_spool_end(NtSpool *spool, GError **error)
{
    GError *failure = NULL;
    if (nt_db_end(spool->db, &failure))
        return TRUE;
    if (failure->code == NT_ERROR_CORRUPT) {
        g_autofree char *mark = g_strconcat(spool->path, DAMAGE_MARK, NULL);
        g_file_set_contents_full(mark, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    } else if (spool->db->disk_failed) {
        g_autofree char *reserve = g_strconcat(spool->path, RESERVE, NULL);
        g_unlink(reserve);
    }
    g_propagate_error(error, failure);
    return FALSE;
}

gboolean nt_spool_keep_reserve(NtSpool *spool)
{
    g_autofree char *reserve = g_strconcat(spool->path, RESERVE, NULL);
    GStatBuf status;
    if (g_stat(reserve, &status) == 0 && status.st_size == RESERVE_BYTES)
        return TRUE;
    g_autofree char *filler = g_malloc(RESERVE_BYTES);
    nt_random_bytes(filler, RESERVE_BYTES); /* which a compressing file system cannot shrink */
    if (g_file_set_contents_full(reserve, filler, RESERVE_BYTES, G_FILE_SET_CONTENTS_NONE, 0600,
                                 NULL))
        return TRUE;
    g_unlink(reserve);
    return FALSE;
}

static gboolean replace_file(const char *path, GError **error)
{
    g_autofree char *mark = g_strconcat(path, DAMAGE_MARK, NULL);
    if (!nt_spool_replace(path, error))
        return FALSE;
    g_unlink(mark);
    return nt_sync_parent(path, error);
}

/* Ends with a file that is fit for use, and a shared lock that keeps it from being replaced. */
static gboolean share_file(NtSpool *spool, GError **error)
{
    for (int waits = 0; waits < OPEN_WAITS_MAX && !nt_stop_requested(); waits++) {
        if (nt_spool_needs_replacing(spool->path) &&
            nt_lock_try(spool->in_use, NT_LOCK_EXCLUSIVE) &&
            nt_spool_needs_replacing(spool->path) && !replace_file(spool->path, error))
            return FALSE;
        if (nt_lock_try(spool->in_use, NT_LOCK_SHARED) && !nt_spool_needs_replacing(spool->path))
            return TRUE;
        nt_lock_try(spool->in_use, NT_LOCK_NONE);
        g_usleep(LOCK_WAIT_US);
    }
    return nt_fail(error, NT_ERROR_UNAVAILABLE,
                   "%s: the spool is damaged or gone, and another process is still using it",
                   spool->path);
}

static gboolean connect_to_file(NtSpool *spool, GError **error)
{
    NtDb *db = spool->db = nt_db_open(spool->path);
    /* A spool is complete before it gets its name, so an empty one has been cut short. SQLite
     * would delete its log. */
    GStatBuf status;
    if (g_stat(spool->path, &status) == 0 && status.st_size == 0)
        nt_db_fail(db, NT_ERROR_CORRUPT, "the file is empty");
    gint64 version = nt_db_int(db, "PRAGMA user_version");
    if (version > NT_SPOOL_VERSION)
        nt_db_fail(db, NT_ERROR_INVALID, "a newer notetrail-agent wrote this spool");
    else if (version != NT_SPOOL_VERSION)
        nt_db_fail(db, NT_ERROR_CORRUPT, "the file has no format version");
    nt_db_script(db, "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
                     "PRAGMA wal_autocheckpoint = 512; PRAGMA journal_size_limit = 16777216;"
                     "PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY");
    if (!nt_stream_current(db))
        nt_db_fail(db, NT_ERROR_CORRUPT, "the spool has no stream");
    return nt_spool_end(spool, error);
}

static void disconnect(NtSpool *spool)
{
    /* A damaged file is kept as it was found. */
    if (spool->db && spool->db->handle && nt_spool_needs_replacing(spool->path))
        sqlite3_db_config(spool->db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    g_clear_pointer(&spool->db, nt_db_free);
}

NtSpool *nt_spool_open(const char *path, gint64 bytes_max, GError **error)
{
    g_autoptr(NtSpool) spool = g_new0(NtSpool, 1);
    spool->path = g_strdup(path);
    spool->bytes_max = bytes_max;
    if (!(spool->in_use = open_lock(path, "-lock", error)) || !share_file(spool, error))
        return NULL;
    /* A first failure marks damage or frees the reserve, and either may let a second try pass. */
    if (!connect_to_file(spool, NULL)) {
        disconnect(spool);
        if (!share_file(spool, error) || !connect_to_file(spool, error))
            return NULL;
    }
    return g_steal_pointer(&spool);
}

void nt_spool_free(NtSpool *spool)
{
    disconnect(spool);
    nt_lock_free(spool->in_use);
    g_free(spool->path);
    g_free(spool);
}

gboolean nt_spool_check(NtSpool *spool, GError **error)
{
    NtDb *db = spool->db;
    if (nt_db_int(db, "SELECT count(*) FROM pragma_integrity_check('blocks')"
                      " WHERE integrity_check != 'ok'") ||
        nt_db_int(db, "SELECT 1 FROM blocks WHERE stream NOT IN (SELECT id FROM streams)"))
        nt_db_fail(db, NT_ERROR_CORRUPT, "the list of blocks is inconsistent");
    return nt_spool_end(spool, error);
}

NtLock *nt_spool_claim(const char *path, GError **error)
{
    g_autoptr(NtLock) lock = open_lock(path, "-run", error);
    if (!lock)
        return NULL;
    for (int waits = 0; waits < CLAIM_WAITS_MAX; waits++) {
        if (nt_lock_try(lock, NT_LOCK_EXCLUSIVE))
            return g_steal_pointer(&lock);
        g_usleep(LOCK_WAIT_US);
    }
    g_set_error(error, NT_ERROR, NT_ERROR_CONFLICT,
                "%s: another agent is already running on this spool", path);
    return NULL;
}

gboolean nt_spool_is_claimed(const char *path)
{
    g_autoptr(NtLock) lock = open_lock(path, "-run", NULL);
    return lock && !nt_lock_try(lock, NT_LOCK_SHARED);
}
