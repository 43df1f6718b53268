/* How the audit log is stored.
 *
 * The entries of one commit are one cell, so that a failed write leaves all of them or none:
 *
 *   row   | kind | 2^48-1-time (6) | chain (8) | 2^64-1-number of the first entry (8) | zeros |
 *   value | the link before the first entry | then for each entry: its link, its JSON (sized) |
 *
 * A link is a keyed BLAKE2b of the link before it, the row and the JSON. A head is the text
 * "chain:entries:link". An anchor is a sealed registry entry {chain, time, heads}: a chain has one
 * for its own end, and one for the ends of the chains that it found when it began. */
#pragma once

#include "lib/base/crypto.h"
#include "lib/table/registry.h"

enum {
    NT_CHAIN_ID_BYTES = 8,
    NT_LINK_BYTES = 16,
    NT_GROUP_KEY_BYTES = 1 + 6 + NT_CHAIN_ID_BYTES + 8, /* the part of a row that is not zeros */
};
#define NT_AUDIT_TIME_MAX G_GINT64_CONSTANT(0xFFFFFFFFFFFF)

typedef struct {
    guint8 bytes[NT_LINK_BYTES];
} NtLink;

typedef struct {
    char chain[2 * NT_CHAIN_ID_BYTES + 1];
    guint64 entries;
    NtLink link;
} NtHead;

/* A stored cell being read. After nt_group_next(), `head` ends with the entry `text`. */
typedef struct {
    gint64 time_ms;
    NtHead head;
    NtSlice text;
    NtCursor rest;
} NtGroup;

NtDigest nt_audit_key(const NtSigningKey *sink_key);
NtLink nt_link_next(const NtDigest *key, const NtLink *before, const guint8 *row, NtSlice text);

/* The row of the entries that follow `head`. */
NtRegistryRow nt_group_row(const NtHead *head, gint64 time_ms);
NtGroup nt_group_open(const NtCell *cell);
/* FALSE at the end, or at damage, which sets `rest.failed`. */
gboolean nt_group_next(NtGroup *group);

/* For g_free(). */
char *nt_head_format(const NtHead *head);
/* Appends every head that stands anywhere in `text` to `heads`, an array of NtHead. */
void nt_heads_find(const char *text, GArray *heads);

void nt_anchor_stage(NtBatch *batch, const NtDigest *key, NtKind kind, const char *chain,
                     const char *heads);
/* Whether it is as a holder of `key` wrote it. */
gboolean nt_anchor_is_sealed(const json_t *anchor, const NtDigest *key);
