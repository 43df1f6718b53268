/* Takes hours out of the tables so that neither a crash nor data that arrives meanwhile leaves them
 * at odds.
 *
 * The chunks are listed in the registry first. Whatever happens then, settling makes the other
 * tables agree with what the journal still holds of those hours, and drops the list. */
#pragma once

#include "lib/table/journal.h"
#include "lib/table/tables.h"

/* Asked between steps, at least once for each hour. FALSE, with the error set, ends the work. */
typedef struct {
    gboolean (*go_on)(gpointer user_data, GError **error);
    gpointer user_data;
} NtPace;

/* `cells` is all that the chunks stage to. Lists the chunks, and removes their notes, partial and
 * index cells. */
gboolean nt_removal_begin(NtTables *tables, NtBatch *cells, GError **error);

/* Removes the chunks of `cells` that lie in `places`, a sorted array of NtJournalRow. Fails if
 * another sink has settled them meanwhile. */
gboolean nt_removal_commit(NtTables *tables, const NtBatch *cells, GArray *places, GError **error);

/* Settles the chunks of `cells` or, for NULL, those that an interrupted removal left listed. */
gboolean nt_removal_settle(NtTables *tables, const NtBatch *cells, const NtPace *pace,
                           GError **error);

gboolean nt_removal_is_pending(NtStore *store, gboolean *is_pending, GError **error);
/* Sets a number that changes with each removal, or -1 while one is pending. */
gboolean nt_removal_edition(NtStore *store, gint64 *edition, GError **error);
