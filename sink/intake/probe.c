#include "sink/intake/probe.h"

#include "lib/base/program.h"

/* Nothing else that a sink signs starts with this. */
#define MAGIC "NTPR"

enum {
    LIFE_MS = 3600 * 1000,
    ROWS = 4096,
};

static NtSlice signed_part(const NtProbe *probe)
{
    return nt_slice(probe, offsetof(NtProbe, signature));
}

NtProbe nt_probe_new(const NtSigningKey *key)
{
    NtProbe probe;
    memcpy(probe.magic, MAGIC, sizeof probe.magic);
    nt_random_bytes(probe.id, sizeof probe.id);
    nt_store_be(probe.expires_ms, (guint64)nt_now_ms() + LIFE_MS, sizeof probe.expires_ms);
    nt_sign(key, signed_part(&probe), probe.signature);
    return probe;
}

const NtProbe *nt_probe_open(NtSlice event, const NtSigningKey *key)
{
    const NtProbe *probe = (const NtProbe *)event.data;
    gboolean is_ours = event.len == sizeof *probe &&
                       memcmp(probe->magic, MAGIC, sizeof probe->magic) == 0 &&
                       nt_verify(&key->public_key, signed_part(probe), probe->signature);
    return is_ours ? probe : NULL;
}

static NtRegistryRow row_of(const NtProbe *probe)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_HEALTH, "probe");
    nt_store_be(row.bytes + NT_REGISTRY_NAME_END, nt_load_be(probe->id, 2) % ROWS, 2);
    return row;
}

void nt_probe_stage(const NtProbe *probe, NtBatch *batch)
{
    NtRegistryRow row = row_of(probe);
    if (nt_load_be(probe->expires_ms, sizeof probe->expires_ms) > (guint64)nt_now_ms())
        nt_batch_add(batch, NT_FAMILY_REGISTRY, row.bytes, nt_slice(NULL, 0),
                     nt_slice(probe->id, sizeof probe->id));
}

gboolean nt_probe_is_stored(const NtProbe *probe, NtStore *store, gboolean *stored, GError **error)
{
    NtRegistryRow row = row_of(probe);
    g_autoptr(GBytes) mark = NULL;
    gboolean ok = nt_registry_read(store, &row, &mark, error);
    *stored =
        mark && nt_slice_equal(nt_slice_of_bytes(mark), nt_slice(probe->id, sizeof probe->id));
    return ok;
}
