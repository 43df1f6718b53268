/* Takes blocks and imports into the store. Any thread may call; each waits while the store is
 * behind, which is the back-pressure on Flume and the agents. */
#pragma once

#include "lib/table/staging.h"
#include "sink/shared/sink.h"

NtIntake *nt_intake_new(NtSink *sink);
void nt_intake_free(NtIntake *intake);

/* Returns once each event is durable, stored or set aside. It fails only if the store does.
 * `set_aside` gets how many were not stored whole; it is NULL for a batch from Flume. */
gboolean nt_intake_events(NtIntake *intake, const NtSlice *events, gsize count, guint *set_aside,
                          GError **error);

/* The same for one event from a peer. Past the peer's limit of failures, what no agent signed
 * fails with NT_ERROR_THROTTLED, and is not kept. */
gboolean nt_intake_posted(NtIntake *intake, NtSlice event, const char *address, GError **error);

/* Returns once the good records that `records` would give are durable. */
gboolean nt_intake_records(NtIntake *intake, const NtUnpacker *records, const char *source_name,
                           NtStaged *staged, GError **error);
