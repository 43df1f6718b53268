/* SQLite with cached statements and a sticky error: after a failure, calls do nothing and yield
 * zeros until nt_db_end() reports it. One thread uses one NtDb. */
#pragma once

#include "lib/base/bytes.h"

#include <sqlite3.h>

typedef struct {
    sqlite3 *handle;
    char *path;
    GHashTable *statements; /* by the address of their text */
    GError *error;
    gboolean disk_failed; /* the last error was a full disk or an I/O fault */
} NtDb;

/* A parameter. Calls take one for each that their SQL has, and the SQL must be a literal. */
typedef struct {
    int type;
    gint64 number;
    NtSlice bytes;
} NtDbValue;

#define NT_INT(value) ((NtDbValue){.type = SQLITE_INTEGER, .number = (gint64)(value)})
#define NT_BLOB(slice) ((NtDbValue){.type = SQLITE_BLOB, .bytes = (slice)})
#define NT_BLOB_OF(object) NT_BLOB(nt_slice(&(object), sizeof(object)))
/* NULL binds as SQL's NULL. */
#define NT_TEXT(text) ((NtDbValue){.type = SQLITE_TEXT, .bytes = nt_slice_of_text(text)})

/* The file must exist. A failure shows in nt_db_end(). */
NtDb *nt_db_open(const char *path);
void nt_db_free(NtDb *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtDb, nt_db_free)

void nt_db_begin_read(NtDb *db);
void nt_db_begin_write(NtDb *db);
/* Ends all queries, and commits the open transaction, or rolls it back and gives the error. */
gboolean nt_db_end(NtDb *db, GError **error);

void nt_db_script(NtDb *db, const char *sql);
void nt_db_run(NtDb *db, const char *sql, ...);
/* The first column of the first row; 0 if there is none. */
gint64 nt_db_int(NtDb *db, const char *sql, ...);
/* Borrows the parameters until the last row is read. */
sqlite3_stmt *nt_db_query(NtDb *db, const char *sql, ...);
gboolean nt_db_next(NtDb *db, sqlite3_stmt *query);

NtSlice nt_db_column(sqlite3_stmt *query, int column);
/* A copy for g_free(), or NULL. */
char *nt_db_column_text(sqlite3_stmt *query, int column);
/* A value of any other size means that the file is damaged. */
void nt_db_column_into(NtDb *db, sqlite3_stmt *query, int column, void *out, gsize len);

/* Fails the transaction, unless it has failed already. `code` is an NtErrorCode. */
void nt_db_fail(NtDb *db, int code, const char *cause);
