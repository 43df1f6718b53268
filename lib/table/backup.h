/* Copies a running store out as pages, and adds such pages to another.
 *
 * It reads against the write order: the registry by falling kind, then the journal. So whatever a
 * copied receipt vouches for is copied too. Notes and indexes are made again from the journal. */
#pragma once

#include "lib/base/crypto.h"
#include "lib/table/tables.h"
#include "lib/table/writer.h"

/* Appends to `page` the page at `position`, which is NULL for the first. Sets `*next` to the next
 * position, for g_free(), or to NULL after the last page. */
gboolean nt_backup_export(NtTables *tables, const NtPublicKey *site, const char *position,
                          GString *page, char **next, GError **error);

/* Whether a registry cell that the store holds should give way to the one that `site` backed up. */
typedef gboolean (*NtYieldsFunc)(const NtCell *held, const NtPublicKey *site, gpointer user_data);

/* Adds what the store lacks of an untrusted page. Restore registry pages last, in reverse order. */
gboolean nt_backup_restore(NtTables *tables, NtWriter *writer, NtSlice page, NtYieldsFunc yields,
                           gpointer user_data, guint64 *records, GError **error);
