#include "sink/audit/verify.h"

#define NUMBER "%" G_GUINT64_FORMAT

/* A chain is read from its end back to its start. */
typedef struct {
    NtChainReport report;
    gboolean seen;
    NtHead awaited;  /* where the next older group must end */
    GArray *claimed; /* heads that it must pass through */
} Chain;

typedef struct {
    NtDigest key;
    GHashTable *by_id;
    GPtrArray *chains;
} Check;

static void chain_free(gpointer data)
{
    Chain *chain = data;
    g_array_unref(chain->claimed);
    g_free(chain->report.fault);
    g_free(chain);
}

static Chain *chain_of(Check *check, const char *id)
{
    Chain *chain = g_hash_table_lookup(check->by_id, id);
    if (!chain) {
        chain = g_new0(Chain, 1);
        chain->claimed = g_array_new(FALSE, FALSE, sizeof(NtHead));
        g_strlcpy(chain->report.head.chain, id, sizeof chain->report.head.chain);
        g_hash_table_insert(check->by_id, chain->report.head.chain, chain);
        g_ptr_array_add(check->chains, chain);
    }
    return chain;
}

/* Takes `fault`. */
static void blame(Chain *chain, char *fault)
{
    g_free(chain->report.fault);
    chain->report.fault = fault;
}

static char *missing(guint64 first, guint64 last, const char *where)
{
    return first == last ? g_strdup_printf("entry " NUMBER " is missing%s", first, where)
                         : g_strdup_printf("entries " NUMBER " to " NUMBER " are missing%s", first,
                                           last, where);
}

static gboolean same_link(const NtLink *a, const NtLink *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static void claim(Check *check, const char *text)
{
    g_autoptr(GArray) heads = g_array_new(FALSE, FALSE, sizeof(NtHead));
    nt_heads_find(text, heads);
    for (guint i = 0; i < heads->len; i++) {
        const NtHead *head = &g_array_index(heads, NtHead, i);
        Chain *chain = chain_of(check, head->chain);
        g_array_append_vals(chain->claimed, head, 1);
        chain->report.anchored = TRUE;
    }
}

static gboolean check_anchor(const NtCell *cell, gpointer user_data)
{
    Check *check = user_data;
    g_autoptr(json_t) anchor = nt_json_parse(cell->value, NULL);
    const char *id = nt_json_text(anchor, "chain");
    Chain *chain = chain_of(check, id && strlen(id) == 2UL * NT_CHAIN_ID_BYTES ? id : "unknown");
    if (nt_anchor_is_sealed(anchor, &check->key))
        claim(check, nt_json_text(anchor, "heads"));
    else
        blame(chain, g_strdup("the record of its start or end was altered, or has another key"));
    return TRUE;
}

static gboolean contradicts_claim(const Chain *chain, const NtHead *head)
{
    for (guint i = 0; i < chain->claimed->len; i++) {
        const NtHead *claimed = &g_array_index(chain->claimed, NtHead, i);
        if (claimed->entries == head->entries && !same_link(&claimed->link, &head->link))
            return TRUE;
    }
    return FALSE;
}

static gboolean check_group(const NtCell *cell, gpointer user_data)
{
    Check *check = user_data;
    NtGroup group = nt_group_open(cell);
    Chain *chain = chain_of(check, group.head.chain);
    NtHead start = group.head;
    char *fault = NULL;
    for (NtLink before = start.link; nt_group_next(&group); before = group.head.link) {
        NtLink link = nt_link_next(&check->key, &before, cell->row.data, group.text);
        if (!fault &&
            (!same_link(&link, &group.head.link) || contradicts_claim(chain, &group.head)))
            fault = g_strdup_printf("entry " NUMBER " was altered", group.head.entries);
    }
    guint64 last = group.head.entries, awaited = chain->awaited.entries;
    if (!fault && (group.rest.failed || last == start.entries))
        fault = g_strdup_printf("entry " NUMBER " was altered", MAX(last, start.entries + 1));
    if (!fault && chain->seen && last < awaited)
        fault = missing(last + 1, awaited, "");
    if (!fault && chain->seen && !chain->report.fault &&
        (last > awaited || !same_link(&group.head.link, &chain->awaited.link)))
        fault =
            g_strdup_printf("entry " NUMBER " does not follow from the one before", awaited + 1);
    if (fault)
        blame(chain, fault);

    if (!chain->seen) {
        chain->report.head = group.head;
        chain->report.last_ms = group.time_ms;
    }
    chain->seen = TRUE;
    chain->report.first_ms = group.time_ms;
    chain->awaited = start;
    return TRUE;
}

static void check_ends(gpointer data, gpointer user_data G_GNUC_UNUSED)
{
    Chain *chain = data;
    guint64 stored = chain->report.head.entries, claimed = 0;
    for (guint i = 0; i < chain->claimed->len; i++)
        claimed = MAX(claimed, g_array_index(chain->claimed, NtHead, i).entries);
    if (chain->awaited.entries)
        blame(chain, missing(1, chain->awaited.entries, " from its start"));
    else if (claimed > stored && !chain->report.fault)
        blame(chain, missing(stored + 1, claimed, " from its end"));
}

static int oldest_first(gconstpointer a, gconstpointer b)
{
    gint64 first = (*(Chain *const *)a)->report.first_ms;
    gint64 second = (*(Chain *const *)b)->report.first_ms;
    return (first > second) - (first < second);
}

GPtrArray *nt_audit_verify(NtStore *store, const NtSigningKey *sink_key, const char *kept,
                           GError **error)
{
    /* Anchors come first: what they name was durable before they were written. */
    static const NtKind kinds[] = {NT_KIND_AUDIT_START, NT_KIND_AUDIT_END, NT_KIND_AUDIT_ENTRIES};
    g_autoptr(GPtrArray) chains = g_ptr_array_new_with_free_func(chain_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    Check check = {nt_audit_key(sink_key), by_id, chains};
    if (kept)
        claim(&check, kept);
    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
        NtRegistryRow start = nt_registry_row(kinds[i], NULL);
        NtCellFunc found = kinds[i] == NT_KIND_AUDIT_ENTRIES ? check_group : check_anchor;
        if (!nt_registry_scan(store, &start, 1, found, &check, error))
            return NULL;
    }
    g_ptr_array_foreach(chains, check_ends, NULL);
    g_ptr_array_sort(chains, oldest_first);
    return g_steal_pointer(&chains);
}
