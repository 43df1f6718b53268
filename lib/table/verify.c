/* The cells that the journal implies and those that are stored go into two piles of hashes. Where
 * these differ, a second pass tells a real fault from a block that arrived in between. */
#include "lib/table/verify.h"

#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/table/hash_pile.h"
#include "lib/table/journal.h"
#include "lib/table/notes.h"
#include "lib/table/removal.h"
#include "lib/table/staging.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    IMPLIED,
    STORED
};

enum {
    /* How long a block may be between its journal and its notes before that counts as a fault. */
    IN_FLIGHT_MS = 3000,
    REPAIR_BYTES_FULL = 8 * 1024 * 1024,
};

typedef struct Check Check;
typedef gboolean (*CellFunc)(Check *check, NtFamily family, const NtCell *cell, GError **error);

struct Check {
    NtTables *tables;
    NtVerification *result;
    NtHashPile *piles[2];
    GArray *only[2];
    guint8 *settled[2]; /* for each hash in `only` */
    gint64 in_flight_until_ms;
    NtBatch *repairs;
    gint64 removals; /* their edition at the start */
    /* Of the pass under way. */
    CellFunc take;
    NtFamily family;
    GError *error;
};

static guint64 hash_of(NtFamily family, const NtCell *cell)
{
    return XXH3_64bits_withSeed(cell->qualifier.data, cell->qualifier.len,
                                XXH3_64bits(cell->row.data, cell->row.len) + family);
}

static void report(Check *check, const char *problem, NtFamily family, const NtCell *cell)
{
    NtSighting sighting;
    gboolean readable =
        (family == NT_FAMILY_NOTES || family == NT_FAMILY_PARTIAL) &&
        nt_sighting_load(check->tables, cell->row.data, cell->qualifier, &sighting, NULL);
    check->result->problems++;
    check->result->found(&(NtFinding){problem, family, cell, readable ? &sighting.record : NULL},
                         check->result->user_data);
}

static gboolean pile_implied(Check *check, NtFamily family, const NtCell *cell,
                             GError **error G_GNUC_UNUSED)
{
    nt_hash_pile_add(check->piles[IMPLIED], hash_of(family, cell));
    return TRUE;
}

static gboolean pile_stored(Check *check, NtFamily family, const NtCell *cell,
                            GError **error G_GNUC_UNUSED)
{
    check->result->cells++;
    nt_hash_pile_add(check->piles[STORED], hash_of(family, cell));
    return TRUE;
}

/* TRUE the first time that it is given a cell which only that pile holds. */
static gboolean settle(Check *check, guint pile, NtFamily family, const NtCell *cell)
{
    guint64 hash = hash_of(family, cell);
    guint at;
    if (!g_array_binary_search(check->only[pile], &hash, nt_hash_compare, &at) ||
        check->settled[pile][at])
        return FALSE;
    return check->settled[pile][at] = TRUE;
}

static gboolean match_qualifier(const NtCell *cell, gpointer wanted)
{
    if (nt_slice_equal(cell->qualifier, ((NtCell *)wanted)->qualifier))
        ((NtCell *)wanted)->row = nt_slice(NULL, 0);
    return FALSE;
}

static gboolean await_cell(Check *check, NtFamily family, const NtCell *cell, gboolean *stored,
                           GError **error)
{
    for (;; g_usleep(100 * G_TIME_SPAN_MILLISECOND)) {
        NtCell wanted = *cell;
        if (!nt_store_get_from(check->tables->store, family, cell->row.data, cell->qualifier,
                               match_qualifier, &wanted, error))
            return FALSE;
        *stored = wanted.row.len == 0;
        if (*stored || nt_monotonic_ms() >= check->in_flight_until_ms)
            return TRUE;
    }
}

/* During a removal the tables differ, and a repair would bring deleted notes back. */
static gboolean check_undisturbed(const Check *check, GError **error)
{
    gint64 removals;
    return nt_removal_edition(check->tables->store, &removals, error) &&
           ((removals >= 0 && removals == check->removals) ||
            nt_fail(error, NT_ERROR_CONFLICT,
                    "retention is deleting data; verify when it is done"));
}

static gboolean write_repairs(Check *check, GError **error)
{
    g_autoptr(NtBatch) repairs = g_steal_pointer(&check->repairs);
    check->repairs = nt_batch_new();
    return check_undisturbed(check, error) && nt_store_put(check->tables->store, repairs, error);
}

static gboolean recheck_implied(Check *check, NtFamily family, const NtCell *cell, GError **error)
{
    settle(check, STORED, family, cell);
    gboolean stored = TRUE;
    if (settle(check, IMPLIED, family, cell) && !await_cell(check, family, cell, &stored, error))
        return FALSE;
    if (stored)
        return TRUE;
    report(check, check->result->repair ? "was missing; written again" : "missing", family, cell);
    if (!check->result->repair)
        return TRUE;
    check->result->repaired++;
    nt_batch_add(check->repairs, family, cell->row.data, cell->qualifier, cell->value);
    return nt_batch_bytes(check->repairs) < REPAIR_BYTES_FULL || write_repairs(check, error);
}

static gboolean recheck_stored(Check *check, NtFamily family, const NtCell *cell,
                               GError **error G_GNUC_UNUSED)
{
    if (settle(check, STORED, family, cell))
        report(check, "not in the journal", family, cell);
    return TRUE;
}

static gboolean take_chunk(const NtChunk *chunk, gpointer user_data, GError **error)
{
    Check *check = user_data;
    g_autoptr(NtBatch) batch = nt_batch_new();
    gboolean whole, first_pass = check->take == pile_implied;
    if (!nt_stage_chunk(check->tables, chunk, batch, &whole, error))
        return FALSE;
    check->result->chunks += first_pass;
    if (!whole && first_pass)
        report(check, "damaged chunk", NT_FAMILY_JOURNAL,
               &(NtCell){.row = nt_slice(&chunk->row, sizeof chunk->row)});
    for (NtFamily family = NT_FAMILY_NOTES; whole && family <= NT_FAMILY_INDEX; family++) {
        for (gsize i = 0; i < nt_batch_count(batch, family); i++) {
            NtCell cell = nt_batch_cell(batch, family, i);
            if (!check->take(check, family, &cell, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean walk_journal(Check *check, CellFunc take, GError **error)
{
    check->take = take;
    return nt_journal_scan(check->tables->store, &(NtScan){0}, take_chunk, check, error);
}

static gboolean take_stored(const NtCell *cell, gpointer user_data)
{
    Check *check = user_data;
    return check->take(check, check->family, cell, &check->error);
}

static gboolean walk_stored(Check *check, CellFunc take, GError **error)
{
    check->take = take;
    for (check->family = NT_FAMILY_NOTES; check->family <= NT_FAMILY_INDEX; check->family++) {
        gboolean read = nt_store_scan(check->tables->store, check->family, &(NtScan){0},
                                      take_stored, check, error);
        if (!nt_pass_on(read, check->error, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean explain_differences(Check *check, GError **error)
{
    guint strays = check->only[STORED]->len;
    g_autofree guint8 *implied_settled = check->settled[IMPLIED] =
        g_malloc0(check->only[IMPLIED]->len);
    g_autofree guint8 *stored_settled = check->settled[STORED] = g_malloc0(strays);
    if (check->only[IMPLIED]->len == 0 && strays == 0)
        return TRUE;
    if (!walk_journal(check, recheck_implied, error) || !write_repairs(check, error))
        return FALSE;
    return !strays || !memchr(stored_settled, FALSE, strays) ||
           walk_stored(check, recheck_stored, error);
}

gboolean nt_verify_tables(NtTables *tables, NtVerification *verification, GError **error)
{
    g_autoptr(NtHashPile) implied = nt_hash_pile_new(error);
    g_autoptr(NtHashPile) stored = implied ? nt_hash_pile_new(error) : NULL;
    g_autoptr(GArray) only_implied = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_autoptr(GArray) only_stored = g_array_new(FALSE, FALSE, sizeof(guint64));
    Check check = {.tables = tables,
                   .result = verification,
                   .piles = {implied, stored},
                   .only = {only_implied, only_stored}};
    if (!stored || !nt_removal_edition(tables->store, &check.removals, error) ||
        !check_undisturbed(&check, error) || !walk_journal(&check, pile_implied, error))
        return FALSE;
    check.in_flight_until_ms = nt_monotonic_ms() + IN_FLIGHT_MS;
    if (!walk_stored(&check, pile_stored, error) ||
        !nt_hash_piles_compare(check.piles, check.only, error))
        return FALSE;

    check.repairs = nt_batch_new();
    gboolean ok = explain_differences(&check, error);
    nt_batch_free(check.repairs);
    return ok && (verification->problems == 0 || check_undisturbed(&check, error));
}
