#include "agent/spool/ledger.h"

#include "lib/base/error.h"

gboolean nt_ledger_waiting(NtSpool *spool, guint limit, GArray *blocks, GError **error)
{
    NtDb *db = spool->db;
    g_array_set_size(blocks, 0);
    sqlite3_stmt *row = nt_db_query(db,
                                    "SELECT id, stream, number FROM blocks INDEXED BY backlog"
                                    " WHERE confirmed_ms IS NULL AND set_aside IS NULL"
                                    " ORDER BY urgent DESC, id LIMIT ?",
                                    NT_INT(limit));
    while (nt_db_next(db, row)) {
        NtBlockRef block = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                            (guint64)sqlite3_column_int64(row, 2)};
        g_array_append_val(blocks, block);
    }
    return nt_spool_end(spool, error);
}

gboolean nt_ledger_set_aside(NtSpool *spool, GArray *ids, GError **error)
{
    g_array_set_size(ids, 0);
    sqlite3_stmt *row = nt_db_query(
        spool->db, "SELECT id FROM blocks INDEXED BY backlog"
                   " WHERE confirmed_ms IS NULL AND set_aside IS NOT NULL ORDER BY id DESC");
    while (nt_db_next(spool->db, row)) {
        gint64 id = sqlite3_column_int64(row, 0);
        g_array_append_val(ids, id);
    }
    return nt_spool_end(spool, error);
}

gboolean nt_ledger_load(NtSpool *spool, gint64 block, NtEnvelope *envelope, GBytes **payload,
                        GError **error)
{
    NtDb *db = spool->db;
    *payload = NULL;
    sqlite3_stmt *row = nt_db_query(db,
                                    "SELECT random, number, blocks.digest, payload FROM blocks"
                                    " LEFT JOIN streams ON streams.id = stream"
                                    " LEFT JOIN payloads ON block = blocks.id"
                                    " WHERE blocks.id = ? AND confirmed_ms IS NULL",
                                    NT_INT(block));
    if (nt_db_next(db, row)) {
        nt_db_column_into(db, row, 0, &envelope->stream, sizeof envelope->stream);
        envelope->number = (guint64)sqlite3_column_int64(row, 1);
        NtSlice stored = nt_db_column(row, 3);
        NtDigest digest = nt_digest(stored);
        if (!nt_slice_equal(nt_db_column(row, 2), nt_slice(&digest, sizeof digest)))
            nt_db_fail(db, NT_ERROR_CORRUPT, "a block does not match its digest");
        *payload = g_bytes_new(stored.data, stored.len);
        envelope->content = nt_slice_of_bytes(*payload);
    }
    if (nt_spool_end(spool, error))
        return TRUE;
    g_clear_pointer(payload, g_bytes_unref);
    return FALSE;
}

static void cover(NtQuestion *question, gint64 number)
{
    if (number > 0) {
        question->from = MIN(question->from, (guint64)number);
        question->until = MAX(question->until, (guint64)number);
    }
}

static void cover_scope(NtDb *db, NtQuestion *question, NtAskScope scope)
{
    if (scope == NT_ASK_WITNESSES)
        return;
    sqlite3_stmt *range = nt_db_query(
        db,
        scope == NT_ASK_ALL ? "SELECT min(number), max(number) FROM blocks WHERE stream = ?"
                            : "SELECT min(number), max(number) FROM blocks INDEXED BY backlog"
                              " WHERE confirmed_ms IS NULL AND stream = ?",
        NT_INT(question->stream));
    if (nt_db_next(db, range)) {
        cover(question, sqlite3_column_int64(range, 0));
        cover(question, sqlite3_column_int64(range, 1));
    }
}

gboolean nt_ledger_questions(NtSpool *spool, NtAskScope scope, const GArray *blocks,
                             GArray *questions, GError **error)
{
    NtDb *db = spool->db;
    g_array_set_size(questions, 0);
    nt_db_begin_read(db);
    gint64 current = nt_stream_current(db), confirmations = nt_state_int(db, "confirmations");
    gint64 confirmed_last = nt_state_int(db, "confirmed_stream");
    sqlite3_stmt *row = nt_db_query(
        db, "SELECT id, random, highest, first_witness, last_witness FROM streams ORDER BY id");
    while (nt_db_next(db, row)) {
        NtQuestion question = {
            .stream = sqlite3_column_int64(row, 0),
            .from = (guint64)sqlite3_column_int64(row, 2) + 1,
            .confirmations = confirmations,
        };
        question.current = question.stream == current;
        nt_db_column_into(db, row, 1, &question.random, sizeof question.random);
        cover_scope(db, &question, scope);
        for (guint i = 0; i < blocks->len; i++) {
            const NtBlockRef *block = &g_array_index(blocks, NtBlockRef, i);
            if (block->stream == question.stream)
                cover(&question, (gint64)block->number);
        }
        if (question.until || question.current || question.stream == confirmed_last) {
            cover(&question, sqlite3_column_int64(row, 3));
            cover(&question, sqlite3_column_int64(row, 4));
            g_array_append_val(questions, question);
        }
    }
    if (questions->len == 0)
        nt_db_fail(db, NT_ERROR_CORRUPT, "the spool has no stream");
    return nt_spool_end(spool, error);
}

guint64 nt_receipt_reach(const NtReceipt *receipt)
{
    const GArray *entries = receipt->entries;
    if (!receipt->more)
        return G_MAXINT64;
    return entries->len
               ? MIN(g_array_index(entries, NtReceiptEntry, entries->len - 1).number, G_MAXINT64)
               : 0;
}

typedef struct {
    gint64 id, number;
    gboolean stored, was_confirmed;
    const char *set_aside_reason;
} Change;

/* The best entry for a block, from `*next` on. Blocks must be taken by rising number. */
static const NtReceiptEntry *find_entry(const NtReceipt *receipt, guint *next, guint64 number,
                                        NtSlice digest, gboolean *foreign)
{
    const NtReceiptEntry *own = NULL;
    for (; *next < receipt->entries->len; ++*next) {
        const NtReceiptEntry *entry = &g_array_index(receipt->entries, NtReceiptEntry, *next);
        if (entry->number > number)
            break;
        if (entry->number < number)
            continue;
        if (!nt_slice_equal(digest, nt_slice(&entry->digest, NT_DIGEST_BYTES)))
            *foreign = TRUE;
        else if (!own || !entry->set_aside_reason)
            own = entry;
    }
    return own;
}

/* Returns TRUE if the receipt shows that someone else has written to the stream. */
static gboolean compare(NtDb *db, const NtQuestion *question, const NtReceipt *receipt,
                        GArray *changes)
{
    const GArray *entries = receipt->entries;
    gboolean foreign =
        entries->len && g_array_index(entries, NtReceiptEntry, entries->len - 1).number >
                            (guint64)nt_db_int(db, "SELECT highest FROM streams WHERE id = ?",
                                               NT_INT(question->stream));
    sqlite3_stmt *row = nt_db_query(
        db,
        "SELECT id, number, digest, confirmed_ms IS NOT NULL, confirmation, set_aside FROM blocks"
        " WHERE stream = ? AND number BETWEEN ? AND ? ORDER BY number",
        NT_INT(question->stream), NT_INT(question->from), NT_INT(nt_receipt_reach(receipt)));
    for (guint next = 0; nt_db_next(db, row);) {
        Change change = {.id = sqlite3_column_int64(row, 0),
                         .number = sqlite3_column_int64(row, 1),
                         .was_confirmed = sqlite3_column_int(row, 3)};
        const NtReceiptEntry *entry =
            find_entry(receipt, &next, (guint64)change.number, nt_db_column(row, 2), &foreign);
        change.stored = entry && !entry->set_aside_reason;
        change.set_aside_reason = entry ? entry->set_aside_reason : NULL;
        /* Another process may have had a later receipt than this one. */
        if (change.was_confirmed && sqlite3_column_int64(row, 4) > question->confirmations)
            continue;
        if (change.stored != change.was_confirmed ||
            g_strcmp0(change.set_aside_reason, (const char *)sqlite3_column_text(row, 5)) != 0)
            g_array_append_val(changes, change);
    }
    return foreign;
}

static void record_changes(NtDb *db, gint64 stream, const GArray *changes, gint64 sink_ms,
                           NtReceiptEffect *effect)
{
    gint64 confirmation = nt_state_int(db, "confirmations") + 1, first = 0, last = 0;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        if (change->stored) {
            nt_db_run(db,
                      "UPDATE blocks SET confirmed_ms = ?, confirmation = ?, set_aside = NULL"
                      " WHERE id = ?",
                      NT_INT(sink_ms), NT_INT(confirmation), NT_INT(change->id));
            first = first ? first : change->number;
            last = change->number;
            effect->confirmed++;
        } else {
            nt_db_run(db, "UPDATE blocks SET confirmed_ms = NULL, set_aside = ? WHERE id = ?",
                      NT_TEXT(change->set_aside_reason), NT_INT(change->id));
            effect->missing += change->was_confirmed;
            effect->set_aside += change->set_aside_reason != NULL;
        }
    }
    if (effect->confirmed) {
        nt_db_run(db, "UPDATE streams SET first_witness = ?, last_witness = ? WHERE id = ?",
                  NT_INT(first), NT_INT(last), NT_INT(stream));
        nt_state_set(db, "confirmations", NT_INT(confirmation));
        nt_state_set(db, "confirmed_stream", NT_INT(stream));
        nt_state_set(db, "confirmed_ms", NT_INT(sink_ms));
    }
}

gboolean nt_ledger_apply(NtSpool *spool, const NtQuestion *question, const NtReceipt *receipt,
                         NtReceiptEffect *effect, GError **error)
{
    NtDb *db = spool->db;
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    *effect = (NtReceiptEffect){0};
    nt_db_begin_write(db);
    effect->new_stream =
        compare(db, question, receipt, changes) && question->stream == nt_stream_current(db);
    record_changes(db, question->stream, changes, receipt->sink_ms, effect);
    if (effect->new_stream)
        nt_stream_start(db);
    return nt_spool_end(spool, error);
}
