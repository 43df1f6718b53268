#include "sink/audit/chain.h"

#include "lib/base/program.h"

#include <sodium.h>

NtDigest nt_audit_key(const NtSigningKey *sink_key)
{
    NtDigest key;
    crypto_kdf_derive_from_key(key.bytes, sizeof key, 1, "auditlog", sink_key->secret);
    return key;
}

NtLink nt_link_next(const NtDigest *key, const NtLink *before, const guint8 *row, NtSlice text)
{
    NtLink link;
    crypto_generichash_state state;
    crypto_generichash_init(&state, key->bytes, sizeof *key, sizeof link);
    crypto_generichash_update(&state, before->bytes, sizeof *before);
    crypto_generichash_update(&state, row, NT_REGISTRY_ROW_BYTES);
    crypto_generichash_update(&state, text.data, text.len);
    crypto_generichash_final(&state, link.bytes, sizeof link);
    return link;
}

NtRegistryRow nt_group_row(const NtHead *head, gint64 time_ms)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_AUDIT_ENTRIES, NULL);
    nt_store_be(row.bytes + 1, (guint64)(NT_AUDIT_TIME_MAX - time_ms), 6);
    nt_unhex(head->chain, row.bytes + 7, NT_CHAIN_ID_BYTES);
    nt_store_be(row.bytes + 7 + NT_CHAIN_ID_BYTES, ~(head->entries + 1), 8);
    return row;
}

NtGroup nt_group_open(const NtCell *cell)
{
    const guint8 *row = cell->row.data;
    NtGroup group = {.time_ms = NT_AUDIT_TIME_MAX - (gint64)nt_load_be(row + 1, 6),
                     .head.entries = ~nt_load_be(row + 7 + NT_CHAIN_ID_BYTES, 8) - 1,
                     .rest = nt_cursor(cell->value)};
    sodium_bin2hex(group.head.chain, sizeof group.head.chain, row + 7, NT_CHAIN_ID_BYTES);
    nt_take_into(&group.rest, &group.head.link, sizeof(NtLink));
    return group;
}

gboolean nt_group_next(NtGroup *group)
{
    if (group->rest.left == 0)
        return FALSE;
    nt_take_into(&group->rest, &group->head.link, sizeof(NtLink));
    group->text = nt_take_sized(&group->rest);
    group->head.entries++;
    return !group->rest.failed;
}

char *nt_head_format(const NtHead *head)
{
    g_autofree char *link = nt_hex(&head->link, sizeof head->link);
    return g_strdup_printf("%s:%" G_GUINT64_FORMAT ":%s", head->chain, head->entries, link);
}

void nt_heads_find(const char *text, GArray *heads)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("([0-9a-f]{16}):([0-9]{1,18}):([0-9a-f]{32})", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        NtHead head = {.entries = g_ascii_strtoull(parts[2], NULL, 10)};
        g_strlcpy(head.chain, parts[1], sizeof head.chain);
        nt_unhex(parts[3], &head.link, sizeof head.link);
        g_array_append_val(heads, head);
    }
}

static json_t *seal_of(const json_t *anchor, const NtDigest *key)
{
    g_autoptr(json_t) rest = json_deep_copy(anchor);
    json_object_del(rest, "seal");
    g_autoptr(GBytes) text = nt_json_bytes(rest);
    NtRegistryRow no_row = {0};
    NtLink seal = nt_link_next(key, &(NtLink){0}, no_row.bytes, nt_slice_of_bytes(text));
    return nt_json_hex(&seal, sizeof seal);
}

void nt_anchor_stage(NtBatch *batch, const NtDigest *key, NtKind kind, const char *chain,
                     const char *heads)
{
    g_autoptr(json_t) anchor =
        json_pack("{ss sI ss}", "chain", chain, "time", (json_int_t)nt_now_ms(), "heads", heads);
    json_object_set_new(anchor, "seal", seal_of(anchor, key));
    g_autoptr(GBytes) text = nt_json_bytes(anchor);
    NtRegistryRow row = nt_registry_row(kind, chain);
    nt_batch_add(batch, NT_FAMILY_REGISTRY, row.bytes, nt_slice(NULL, 0), nt_slice_of_bytes(text));
}

gboolean nt_anchor_is_sealed(const json_t *anchor, const NtDigest *key)
{
    if (!anchor)
        return FALSE;
    g_autoptr(json_t) seal = seal_of(anchor, key);
    return json_equal(seal, json_object_get(anchor, "seal"));
}
