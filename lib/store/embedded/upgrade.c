/* A store of layout 1 holds the notes, partial and index tables as RocksDB keys. This moves them
 * into cell sets. A table's keys go only once all are copied, so a crash merely repeats the work.
 */
#include "lib/base/error.h"
#include "lib/store/embedded/private.h"

enum {
    BATCH_BYTES = 64 * 1024 * 1024
};

typedef struct {
    NtEmbedded *store;
    NtFamily family;
    NtBatch *batch;
    guint64 cells;
    GError *error;
} Moving;

static gboolean put_batch(Moving *moving)
{
    g_autoptr(NtBatch) full = g_steal_pointer(&moving->batch);
    moving->batch = nt_batch_new();
    return nt_store_put(&moving->store->base, full, &moving->error);
}

static gboolean move_cell(const NtCell *cell, gpointer user_data)
{
    Moving *moving = user_data;
    if (moving->cells++ == 0)
        g_message("store %s: upgrading table %s", moving->store->path,
                  nt_families[moving->family].table);
    nt_batch_add(moving->batch, moving->family, cell->row.data, cell->qualifier, cell->value);
    return nt_batch_bytes(moving->batch) < BATCH_BYTES || put_batch(moving);
}

static gboolean upgrade_family(NtEmbedded *store, NtFamily family, gboolean *moved, GError **error)
{
    Moving moving = {.store = store, .family = family, .batch = nt_batch_new()};
    gboolean read = nt_embedded_scan_keys(store, family, &(NtScan){0}, move_cell, &moving, error);
    if (read && !moving.error)
        put_batch(&moving);
    nt_batch_free(moving.batch);
    if (!nt_pass_on(read, moving.error, error))
        return FALSE;
    char *fault = NULL;
    *moved |= moving.cells > 0;
    if (moving.cells)
        rocksdb_drop_column_family(store->db, store->families[family], &fault);
    return nt_embedded_check(store, fault, error);
}

gboolean nt_embedded_upgrade(NtEmbedded *store, GError **error)
{
    gboolean moved = FALSE;
    for (NtFamily family = 0; family < NT_FAMILIES; family++)
        if (nt_families[family].is_set && !upgrade_family(store, family, &moved, error))
            return FALSE;
    if (!moved)
        return TRUE;
    /* RocksDB deletes a dropped table's files when its handle goes. */
    nt_embedded_disconnect(store);
    return nt_embedded_connect(store, error);
}
