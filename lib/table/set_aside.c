#include "lib/table/set_aside.h"

#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/block/envelope.h"

enum {
    ID_BYTES = 12,
    PART_BYTES = 256 * 1024,
    PARTS = NT_ENVELOPE_BYTES_MAX / PART_BYTES,
    /* Each event is charged at least this, which bounds their number too. */
    CHARGE_BYTES_MIN = 32 * 1024,
    /* Other sinks add and remove events too. */
    RECOUNT_MS = 60 * 1000,
};

/* For junk, then for signed blocks. */
static const gint64 quota_bytes[] = {32 << 20, 1024 << 20};

struct NtSetAside {
    NtStore *store;
    GMutex lock;
    gint64 used_bytes[2];
    gint64 recount_at_ms;
    gboolean warned;
};

NtSetAside *nt_set_aside_new(NtStore *store)
{
    NtSetAside *aside = g_new0(NtSetAside, 1);
    aside->store = store;
    g_mutex_init(&aside->lock);
    return aside;
}

void nt_set_aside_free(NtSetAside *aside)
{
    g_mutex_clear(&aside->lock);
    g_free(aside);
}

static char *id_of(NtSlice event)
{
    NtDigest digest = nt_digest(event);
    return nt_hex(&digest, ID_BYTES);
}

/* No agent sends more, so the start of a larger event is enough to see what it was. */
static gsize bytes_to_keep(gsize len)
{
    return len > NT_ENVELOPE_BYTES_MAX ? CHARGE_BYTES_MIN : len;
}

static gint64 charge(const json_t *facts)
{
    return (gint64)MAX(bytes_to_keep((gsize)nt_json_int(facts, "bytes")), CHARGE_BYTES_MIN);
}

static gboolean recount_if_due(NtSetAside *aside, GError **error)
{
    if (nt_monotonic_ms() < aside->recount_at_ms)
        return TRUE;
    g_autoptr(json_t) all = nt_registry_list(aside->store, NT_KIND_SET_ASIDE, error);
    if (!all)
        return FALSE;
    memset(aside->used_bytes, 0, sizeof aside->used_bytes);
    for (gsize i = 0; i < json_array_size(all); i++) {
        const json_t *facts = json_array_get(all, i);
        aside->used_bytes[nt_json_true(facts, "signed")] += charge(facts);
    }
    aside->recount_at_ms = nt_monotonic_ms() + RECOUNT_MS;
    aside->warned = FALSE;
    return TRUE;
}

/* It always has every part, so that the same cells can be removed without reading them. */
static NtBatch *cells_of(const char *id, NtSlice facts, NtSlice event)
{
    NtBatch *batch = nt_batch_new();
    NtRegistryRow row = nt_registry_row(NT_KIND_SET_ASIDE, id);
    nt_batch_add(batch, NT_FAMILY_REGISTRY, row.bytes, nt_slice(NULL, 0), facts);
    row = nt_registry_row(NT_KIND_SET_ASIDE_BODY, id);
    NtCursor rest = nt_cursor(event);
    for (guint part = 0; part < PARTS; part++)
        nt_batch_add(batch, NT_FAMILY_REGISTRY, row.bytes, nt_slice(&(guint8){part}, 1),
                     nt_take(&rest, MIN(rest.left, PART_BYTES)));
    return batch;
}

static gboolean take_quota(NtSetAside *aside, const json_t *facts)
{
    gboolean is_signed = nt_json_true(facts, "signed");
    if (aside->used_bytes[is_signed] + charge(facts) <= quota_bytes[is_signed]) {
        aside->used_bytes[is_signed] += charge(facts);
        return TRUE;
    }
    if (!aside->warned)
        g_warning("no room to set more events aside; dropping them, the first because: %s",
                  nt_json_text(facts, "reason"));
    aside->warned = TRUE;
    return FALSE;
}

gboolean nt_set_aside_put(NtSetAside *aside, NtSlice event, json_t *facts, gboolean *kept,
                          GError **error)
{
    g_autofree char *id = id_of(event);
    json_object_set_new(facts, "id", json_string(id));
    json_object_set_new(facts, "bytes", json_integer((json_int_t)event.len));

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&aside->lock);
    g_autoptr(json_t) earlier = NULL;
    if (!recount_if_due(aside, error) ||
        !nt_registry_get(aside->store, NT_KIND_SET_ASIDE, id, &earlier, error))
        return FALSE;
    *kept = earlier || take_quota(aside, facts);
    json_object_set_new(facts, "time",
                        json_integer(earlier ? nt_json_int(earlier, "time") : nt_now_ms()));
    /* A signed block is written again: a write that failed half way may have left only its facts.
     */
    if (!*kept || (json_equal(earlier, facts) && !nt_json_true(facts, "signed")))
        return TRUE;
    if (!earlier)
        g_warning("set aside %s: %s", id, nt_json_text(facts, "reason"));

    g_autoptr(GBytes) text = nt_json_bytes(facts);
    g_autoptr(NtBatch) batch =
        cells_of(id, nt_slice_of_bytes(text), nt_slice(event.data, bytes_to_keep(event.len)));
    return nt_store_put(aside->store, batch, error);
}

static gboolean append_part(const NtCell *cell, gpointer user_data)
{
    GString **event = user_data;
    if (!*event)
        *event = g_string_new(NULL);
    nt_put_slice(*event, cell->value);
    return TRUE;
}

GBytes *nt_set_aside_event(NtSetAside *aside, const char *id, GError **error)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_SET_ASIDE_BODY, id);
    g_autoptr(GString) event = NULL;
    if (!nt_store_get(aside->store, NT_FAMILY_REGISTRY, row.bytes, 1, append_part, &event, error))
        return NULL;
    if (event)
        return g_string_free_to_bytes(g_steal_pointer(&event));
    g_set_error(error, NT_ERROR, NT_ERROR_NOT_FOUND, "no event is set aside as \"%s\"", id);
    return NULL;
}

gboolean nt_set_aside_remove(NtSetAside *aside, const char *id, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&aside->lock);
    g_autoptr(NtBatch) batch = cells_of(id, nt_slice(NULL, 0), nt_slice(NULL, 0));
    /* Not at once: a replay of many events would recount after each. */
    aside->recount_at_ms = MIN(aside->recount_at_ms, nt_monotonic_ms() + 1000);
    return nt_store_remove(aside->store, batch, error);
}
