#include "sink/audit/log.h"

#include "lib/base/program.h"

enum {
    GROUP_ENTRIES_MAX = 256,
    CHAINS_WITNESSED = 32, /* each witnesses older ones in turn */
};

typedef struct {
    NtSlice text;
    GCond woken;
    gboolean done;
    GError *error;
} Waiter;

struct NtAuditLog {
    NtStore *store;
    NtDigest key;
    GMutex lock;
    GQueue waiters; /* the first one writes for those behind it */
    NtHead published;
    /* Only the writing thread uses these. */
    NtHead durable, staged;
    gint64 last_ms;
    NtBatch *unsure; /* the write that leads from `durable` to `staged` */
};

NtAuditLog *nt_audit_log_new(NtStore *store, const NtSigningKey *sink_key)
{
    NtAuditLog *log = g_new0(NtAuditLog, 1);
    log->store = store;
    log->key = nt_audit_key(sink_key);
    g_mutex_init(&log->lock);
    return log;
}

/* A write that failed may land at any time, so it is repeated unchanged before any other. */
static gboolean settle(NtAuditLog *log, GError **error)
{
    if (log->unsure && !nt_store_put(log->store, log->unsure, error))
        return FALSE;
    g_clear_pointer(&log->unsure, nt_batch_free);
    log->durable = log->staged;
    return TRUE;
}

/* It names only what is durable already, because HBase may store one row of a batch alone. */
static void stage_end(NtAuditLog *log, NtBatch *batch)
{
    g_autofree char *head = nt_head_format(&log->durable);
    nt_anchor_stage(batch, &log->key, NT_KIND_AUDIT_END, log->durable.chain, head);
}

static gboolean keep_anchor(const NtCell *cell, gpointer anchors)
{
    json_t *anchor = nt_json_parse(cell->value, NULL);
    if (anchor)
        g_ptr_array_add(anchors, anchor);
    return TRUE;
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    gint64 first = nt_json_int(*(json_t *const *)a, "time");
    gint64 second = nt_json_int(*(json_t *const *)b, "time");
    return (first < second) - (first > second);
}

static gboolean begin_chain(NtAuditLog *log, GError **error)
{
    g_autoptr(GPtrArray) ends = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    NtRegistryRow start = nt_registry_row(NT_KIND_AUDIT_END, NULL);
    if (!nt_registry_scan(log->store, &start, 1, keep_anchor, ends, error))
        return FALSE;
    g_ptr_array_sort(ends, newest_first);
    g_autoptr(GString) heads = g_string_new(NULL);
    for (guint i = 0; i < MIN(ends->len, CHAINS_WITNESSED); i++)
        if (nt_anchor_is_sealed(ends->pdata[i], &log->key))
            g_string_append_printf(heads, "%s ", nt_json_text(ends->pdata[i], "heads"));

    guint8 id[NT_CHAIN_ID_BYTES];
    nt_random_bytes(id, sizeof id);
    g_autofree char *chain = nt_hex(id, sizeof id);
    log->staged = (NtHead){0};
    g_strlcpy(log->staged.chain, chain, sizeof log->staged.chain);
    log->last_ms = 0;
    log->unsure = nt_batch_new();
    nt_anchor_stage(log->unsure, &log->key, NT_KIND_AUDIT_START, chain, heads->str);
    return settle(log, error);
}

static gboolean write_group(NtAuditLog *log, Waiter **group, guint count, GError **error)
{
    if (!settle(log, error))
        return FALSE;
    /* Rows are ordered by time, so a clock that steps back needs a new chain. */
    gint64 now_ms = nt_now_ms();
    if ((!*log->durable.chain || now_ms < log->last_ms) && !begin_chain(log, error))
        return FALSE;
    log->last_ms = now_ms;

    NtHead *head = &log->staged;
    NtRegistryRow row = nt_group_row(head, now_ms);
    g_autoptr(GString) value = g_string_new(NULL);
    nt_put(value, &head->link, sizeof head->link);
    for (guint i = 0; i < count; i++) {
        head->link = nt_link_next(&log->key, &head->link, row.bytes, group[i]->text);
        head->entries++;
        nt_put(value, &head->link, sizeof head->link);
        nt_put_sized(value, group[i]->text);
    }
    log->unsure = nt_batch_new();
    nt_batch_add(log->unsure, NT_FAMILY_REGISTRY, row.bytes, nt_slice(NULL, 0),
                 nt_slice_of_buffer(value));
    stage_end(log, log->unsure);
    return settle(log, error);
}

/* Called with the lock, which it gives up while it writes. */
static void lead(NtAuditLog *log)
{
    Waiter *group[GROUP_ENTRIES_MAX];
    guint count = 0;
    for (GList *at = log->waiters.head; at && count < GROUP_ENTRIES_MAX; at = at->next)
        group[count++] = at->data;
    g_mutex_unlock(&log->lock);
    g_autoptr(GError) fault = NULL;
    write_group(log, group, count, &fault);
    g_mutex_lock(&log->lock);

    log->published = log->durable;
    for (guint i = 0; i < count; i++) {
        g_queue_pop_head(&log->waiters);
        group[i]->error = fault ? g_error_copy(fault) : NULL;
        group[i]->done = TRUE;
        g_cond_signal(&group[i]->woken);
    }
    Waiter *next = g_queue_peek_head(&log->waiters);
    if (next)
        g_cond_signal(&next->woken);
}

gboolean nt_audit_log_append(NtAuditLog *log, const json_t *entry, GError **error)
{
    g_autoptr(GBytes) text = nt_json_bytes(entry);
    Waiter waiter = {.text = nt_slice_of_bytes(text)};
    g_cond_init(&waiter.woken);
    g_mutex_lock(&log->lock);
    g_queue_push_tail(&log->waiters, &waiter);
    while (!waiter.done && g_queue_peek_head(&log->waiters) != &waiter)
        g_cond_wait(&waiter.woken, &log->lock);
    if (!waiter.done)
        lead(log);
    g_mutex_unlock(&log->lock);
    g_cond_clear(&waiter.woken);
    if (!waiter.error)
        return TRUE;
    g_propagate_prefixed_error(error, waiter.error, "the audit log cannot be written: ");
    return FALSE;
}

NtHead nt_audit_log_head(NtAuditLog *log)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&log->lock);
    return log->published;
}

void nt_audit_log_close(NtAuditLog *log)
{
    g_autoptr(GError) fault = NULL;
    if (log->durable.entries) {
        g_autoptr(NtBatch) batch = nt_batch_new();
        stage_end(log, batch);
        if (!nt_store_put(log->store, batch, &fault))
            g_warning("the end of the audit chain was not recorded: %s", fault->message);
    }
    g_clear_pointer(&log->unsure, nt_batch_free);
    g_mutex_clear(&log->lock);
    g_free(log);
}
