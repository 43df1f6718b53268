#include "lib/base/program.h"
#include "sink/api/routes.h"

/* Anyone may ask, so a write that succeeded stands for this long. */
enum {
    PROOF_MS = 1000
};

static gboolean answer_health(NtCall *call, GError **error)
{
    static GMutex lock;
    static gint64 proven_until_ms;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (nt_monotonic_ms() >= proven_until_ms) {
        g_autoptr(NtBatch) batch = nt_batch_new();
        NtRegistryRow row = nt_registry_row(NT_KIND_HEALTH, NULL);
        nt_batch_add(batch, NT_FAMILY_REGISTRY, row.bytes, nt_slice(NULL, 0), nt_slice("{}", 2));
        if (!nt_store_put(call->sink->tables->store, batch, error))
            return FALSE;
        proven_until_ms = nt_monotonic_ms() + PROOF_MS;
    }
    g_autoptr(json_t) answer = json_pack("{ss}", "status", "ok");
    nt_call_answer_json(call, answer);
    return TRUE;
}

const NtRoute nt_health_routes[] = {
    {"GET", "/healthz", NT_ROLE_NOBODY, answer_health, "", 0},
    {0},
};
