/* Sends the spool's blocks and collects their receipts. It retries for ever, and logs each new
 * kind of trouble once. Several processes may forward from one spool: a duplicate is harmless. */
#pragma once

#include "agent/forward/rounds.h"

typedef struct NtForwarder NtForwarder;

/* Borrows its arguments. */
NtForwarder *nt_forwarder_new(NtSpool *spool, const NtAgentSettings *settings,
                              const NtSigningKey *key);
void nt_forwarder_free(NtForwarder *forwarder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtForwarder, nt_forwarder_free)

/* Starts what is due, and waits a few tens of milliseconds at most for an answer. It sends no block
 * unless `may_send`. It fails only with NT_ERROR_CORRUPT, for a spool that must be opened anew. */
gboolean nt_forwarder_step(NtForwarder *forwarder, gboolean may_send, GError **error);

NtRounds *nt_forwarder_rounds(NtForwarder *forwarder);
/* Whether any block waited at the last step. */
gboolean nt_forwarder_has_backlog(const NtForwarder *forwarder);
/* Whether a block is on its way, or one that was set aside is still to be offered again. */
gboolean nt_forwarder_is_sending(const NtForwarder *forwarder);
/* What keeps delivery from working, or NULL. NT_ERROR_DENIED: the sink refuses this agent. */
const GError *nt_forwarder_trouble(const NtForwarder *forwarder);
