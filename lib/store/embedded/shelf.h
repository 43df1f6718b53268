/* The cell sets that hold the notes, partial and index tables. Private to the embedded back end.
 *
 * RocksDB lists them by name, with the bytes of those too small for a file. So a set enters or
 * leaves in the same atomic, synced write as other cells, and a missing file is noticed. */
#pragma once

#include "lib/store/embedded/private.h"
#include "lib/store/embedded/sets/set.h"

typedef struct {
    NtFamily family;
    char *name, *path;
    NtCellSet *set;
    gboolean is_pending; /* its write has not returned, or failed */
    gboolean is_damaged; /* merging leaves it alone */
} NtShelved;

/* An entry with a new name and no set yet. */
NtShelved *nt_shelved_new(NtEmbedded *store, NtFamily family);
void nt_shelved_unref(NtShelved *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtShelved, nt_shelved_unref)
/* An array that owns its NtShelved. */
GPtrArray *nt_shelved_array_new(void);
void nt_shelved_delete_files(const GPtrArray *entries);

/* Reads the list of the database that has just been opened, and deletes the files not on it. */
gboolean nt_shelf_load(NtEmbedded *store, GError **error);

/* Writes `writes` and lists `entries` in one step. The caller has entered the store. */
gboolean nt_shelf_write(NtEmbedded *store, rocksdb_writebatch_t *writes, const GPtrArray *entries,
                        GError **error);
/* Puts `fresh` in the place of `stale`, or fails if the store has been opened again meanwhile. */
gboolean nt_shelf_replace(NtEmbedded *store, const GPtrArray *stale, NtShelved *fresh,
                          GError **error);

/* The NtCellSet of every write that readers can see. The caller has entered the store. The caller
 * frees the result. */
GPtrArray *nt_shelf_sets(NtEmbedded *store, NtFamily family, GError **error);
/* The NtShelved that are not pending. The caller frees the result. */
GPtrArray *nt_shelf_entries(NtEmbedded *store, NtFamily family);
