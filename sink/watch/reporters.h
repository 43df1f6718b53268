/* Which agents have reported each device id. Intake writes a cell for a pair that this sink has not
 * seen, along with the block; background work raises the alert for an id that has two agents. */
#pragma once

#include "sink/shared/sink.h"

typedef struct NtReporters NtReporters;

NtReporters *nt_reporters_new(void);
void nt_reporters_free(NtReporters *reporters);

/* Adds the pair's cell to `batch` and its name to the set `fresh`, unless it is known. Any thread
 * may call these two. */
void nt_reporters_stage(NtReporters *reporters, const char *agent, NtSlice device, NtBatch *batch,
                        GHashTable *fresh);
/* Once that batch is durable. It empties `fresh`. */
void nt_reporters_remember(NtReporters *reporters, GHashTable *fresh);
