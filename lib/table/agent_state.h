/* What an agent's heartbeats have said, checked against the receipts. The entry is
 *
 *   {name, first_report, last_report, skew, backlog_blocks, backlog_records, files_refused,
 *    streams: {id: {highest, echo, missing: [{first, last, from, to, lost}]}},
 *    replaced: [{from, to}], refused: [{from, to}],
 *    devices: {name: {since, through}}}
 *
 * with times in milliseconds by the sink's clock. `from` and `to` bound the captures that may be
 * affected; a `from` of 0 means any earlier time. Missing blocks are `lost` if the agent no longer
 * counts them as its backlog. `replaced` lists when a new spool took over from one that may still
 * have held captures, and `refused` when it held files that it could not read whole.
 * A device is complete from `since` to `through`, except for those periods. */
#pragma once

#include "lib/block/receipt.h"
#include "lib/table/registry.h"

/* Ignores a heartbeat that may be a replay. */
gboolean nt_agent_state_update(NtStore *store, const char *agent, const NtStreamId *stream,
                               const NtHeartbeat *heartbeat, gint64 now_ms, GError **error);
