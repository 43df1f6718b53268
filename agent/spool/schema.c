#include "agent/spool/schema.h"

static const char TABLES[] =
    "CREATE TABLE streams(id INTEGER PRIMARY KEY, random BLOB NOT NULL UNIQUE,"
    "  highest INTEGER NOT NULL DEFAULT 0, first_witness INTEGER, last_witness INTEGER);"
    "CREATE TABLE blocks(id INTEGER PRIMARY KEY AUTOINCREMENT, stream INTEGER NOT NULL,"
    "  number INTEGER NOT NULL, digest BLOB NOT NULL, records INTEGER NOT NULL,"
    "  bytes INTEGER NOT NULL, urgent INTEGER NOT NULL, received_ms INTEGER NOT NULL,"
    "  confirmed_ms INTEGER, confirmation INTEGER, set_aside TEXT, UNIQUE(stream, number));"
    "CREATE INDEX backlog ON blocks(urgent DESC, id) WHERE confirmed_ms IS NULL;"
    "CREATE TABLE payloads(block INTEGER PRIMARY KEY, digest BLOB NOT NULL,"
    "  payload BLOB NOT NULL);"
    "CREATE TABLE positions(head BLOB PRIMARY KEY, records INTEGER NOT NULL, chain BLOB NOT NULL,"
    "  first_block INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX positions_by_block ON positions(first_block);"
    "CREATE TABLE files(path_hash INTEGER PRIMARY KEY, signature INTEGER NOT NULL,"
    "  problems INTEGER NOT NULL);"
    "CREATE TABLE devices(name TEXT PRIMARY KEY, latest_ms INTEGER NOT NULL,"
    "  complete_ms INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE state(key TEXT PRIMARY KEY, value) WITHOUT ROWID;";

void nt_schema_create(NtDb *db)
{
    g_autofree char *version = g_strdup_printf("PRAGMA user_version = %d", NT_SPOOL_VERSION);
    nt_db_script(db, "PRAGMA page_size = 8192; PRAGMA synchronous = FULL");
    nt_db_begin_write(db);
    nt_db_script(db, TABLES);
    nt_db_script(db, version);
}

gint64 nt_stream_current(NtDb *db)
{
    return nt_db_int(db, "SELECT max(id) FROM streams");
}

void nt_stream_start(NtDb *db)
{
    NtStreamId random;
    nt_random_bytes(&random, sizeof random);
    nt_db_run(db, "INSERT INTO streams(random) VALUES(?)", NT_BLOB_OF(random));
}

guint64 nt_stream_next_number(NtDb *db, gint64 stream)
{
    nt_db_run(db, "UPDATE streams SET highest = highest + 1 WHERE id = ?", NT_INT(stream));
    return nt_db_int(db, "SELECT highest FROM streams WHERE id = ?", NT_INT(stream));
}

gint64 nt_block_insert(NtDb *db, gint64 stream, guint64 number, const NtSpoolBlock *block)
{
    NtSlice payload = nt_slice_of_bytes(block->payload);
    nt_db_run(db,
              "INSERT INTO blocks(stream, number, digest, records, bytes, urgent, received_ms)"
              " VALUES(?, ?, ?, ?, ?, ?, ?)",
              NT_INT(stream), NT_INT(number), NT_BLOB_OF(block->digest), NT_INT(block->records),
              NT_INT(payload.len), NT_INT(block->urgent), NT_INT(block->received_ms));
    gint64 id = sqlite3_last_insert_rowid(db->handle);
    nt_db_run(db, "INSERT INTO payloads VALUES(?, ?, ?)", NT_INT(id), NT_BLOB_OF(block->digest),
              NT_BLOB(payload));
    return id;
}

gint64 nt_block_last_id(NtDb *db)
{
    return nt_db_int(db, "SELECT seq FROM sqlite_sequence WHERE name = 'blocks'");
}

gint64 nt_state_int(NtDb *db, const char *key)
{
    return nt_db_int(db, "SELECT value FROM state WHERE key = ?", NT_TEXT(key));
}

char *nt_state_text(NtDb *db, const char *key)
{
    sqlite3_stmt *query = nt_db_query(db, "SELECT value FROM state WHERE key = ?", NT_TEXT(key));
    char *text = nt_db_next(db, query) ? nt_db_column_text(query, 0) : NULL;
    sqlite3_reset(query);
    return text;
}

void nt_state_set(NtDb *db, const char *key, NtDbValue value)
{
    nt_db_run(db,
              "INSERT INTO state VALUES(?1, ?2)"
              " ON CONFLICT DO UPDATE SET value = ?2 WHERE value IS NOT ?2",
              NT_TEXT(key), value);
}
