#include "agent/spool/db.h"

#include "agent/platform.h"
#include "lib/base/error.h"

enum {
    BUSY_WAITS_MAX = 30000 /* of a millisecond or more each */
};

void nt_db_fail(NtDb *db, int code, const char *cause)
{
    if (!db->error)
        g_set_error(&db->error, NT_ERROR, code, "%s: %s", db->path, cause);
}

static gboolean check(NtDb *db, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return TRUE;
    /* Our statements are fixed and valid, so a missing table or a broken constraint is damage. */
    gboolean damaged = result == SQLITE_CORRUPT || result == SQLITE_NOTADB ||
                       result == SQLITE_ERROR || result == SQLITE_CONSTRAINT;
    db->disk_failed = result == SQLITE_FULL || result == SQLITE_IOERR;
    nt_db_fail(db, damaged ? NT_ERROR_CORRUPT : NT_ERROR_UNAVAILABLE, sqlite3_errmsg(db->handle));
    return FALSE;
}

static int wait_while_busy(void *user_data, int waits)
{
    (void)user_data;
    g_usleep(1000);
    return waits < BUSY_WAITS_MAX && !nt_stop_requested();
}

static void finalize(gpointer statement)
{
    sqlite3_finalize(statement);
}

NtDb *nt_db_open(const char *path)
{
    NtDb *db = g_new0(NtDb, 1);
    db->path = g_strdup(path);
    db->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    if (check(db, sqlite3_open_v2(path, &db->handle, SQLITE_OPEN_READWRITE, NULL)))
        sqlite3_busy_handler(db->handle, wait_while_busy, NULL);
    return db;
}

void nt_db_free(NtDb *db)
{
    g_hash_table_unref(db->statements);
    sqlite3_close(db->handle);
    g_clear_error(&db->error);
    g_free(db->path);
    g_free(db);
}

void nt_db_script(NtDb *db, const char *sql)
{
    if (!db->error)
        check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

void nt_db_begin_read(NtDb *db)
{
    nt_db_run(db, "BEGIN");
}

void nt_db_begin_write(NtDb *db)
{
    nt_db_run(db, "BEGIN IMMEDIATE");
}

gboolean nt_db_end(NtDb *db, GError **error)
{
    for (sqlite3_stmt *each = NULL; db->handle && (each = sqlite3_next_stmt(db->handle, each));)
        sqlite3_reset(each);
    if (!db->error && !sqlite3_get_autocommit(db->handle))
        nt_db_run(db, "COMMIT");
    if (!db->error) {
        db->disk_failed = FALSE;
        return TRUE;
    }
    sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    g_propagate_error(error, g_steal_pointer(&db->error));
    return FALSE;
}

static int bind_value(sqlite3_stmt *query, int place, NtDbValue value)
{
    if (value.type == SQLITE_INTEGER)
        return sqlite3_bind_int64(query, place, value.number);
    if (value.type == SQLITE_TEXT)
        return sqlite3_bind_text(query, place, (const char *)value.bytes.data, (int)value.bytes.len,
                                 SQLITE_STATIC);
    return sqlite3_bind_blob(query, place, value.bytes.data, (int)value.bytes.len, SQLITE_STATIC);
}

static sqlite3_stmt *prepare(NtDb *db, const char *sql, va_list values)
{
    if (db->error)
        return NULL;
    sqlite3_stmt *query = g_hash_table_lookup(db->statements, sql);
    if (!query) {
        if (!check(db, sqlite3_prepare_v2(db->handle, sql, -1, &query, NULL)))
            return NULL;
        g_hash_table_insert(db->statements, (gpointer)sql, query);
    }
    sqlite3_reset(query);
    for (int place = 1; place <= sqlite3_bind_parameter_count(query); place++)
        check(db, bind_value(query, place, va_arg(values, NtDbValue)));
    return query;
}

gboolean nt_db_next(NtDb *db, sqlite3_stmt *query)
{
    if (db->error)
        return FALSE;
    int result = sqlite3_step(query);
    return check(db, result) && result == SQLITE_ROW;
}

sqlite3_stmt *nt_db_query(NtDb *db, const char *sql, ...)
{
    va_list values;
    va_start(values, sql);
    sqlite3_stmt *query = prepare(db, sql, values);
    va_end(values);
    return query;
}

static gint64 first_int(NtDb *db, sqlite3_stmt *query)
{
    gint64 value = nt_db_next(db, query) ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_reset(query);
    return value;
}

void nt_db_run(NtDb *db, const char *sql, ...)
{
    va_list values;
    va_start(values, sql);
    first_int(db, prepare(db, sql, values));
    va_end(values);
}

gint64 nt_db_int(NtDb *db, const char *sql, ...)
{
    va_list values;
    va_start(values, sql);
    gint64 value = first_int(db, prepare(db, sql, values));
    va_end(values);
    return value;
}

NtSlice nt_db_column(sqlite3_stmt *query, int column)
{
    const void *data = sqlite3_column_blob(query, column);
    return nt_slice(data, (gsize)sqlite3_column_bytes(query, column));
}

char *nt_db_column_text(sqlite3_stmt *query, int column)
{
    return g_strdup((const char *)sqlite3_column_text(query, column));
}

void nt_db_column_into(NtDb *db, sqlite3_stmt *query, int column, void *out, gsize len)
{
    NtCursor value = nt_cursor(nt_db_column(query, column));
    nt_take_into(&value, out, len);
    if (value.failed || value.left)
        nt_db_fail(db, NT_ERROR_CORRUPT, "a value has the wrong size");
}
