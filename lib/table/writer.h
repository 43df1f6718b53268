/* Group commit: one write carries whatever all threads have waiting, and nobody waits for a group
 * to fill. Any thread may call. */
#pragma once

#include "lib/store/store.h"

typedef struct NtWriter NtWriter;

NtWriter *nt_writer_new(NtStore *store);
/* No commit may be under way. */
void nt_writer_free(NtWriter *writer);

/* Empties `batch`, and returns once its cells are durable or its group has failed. */
gboolean nt_writer_commit(NtWriter *writer, NtBatch *batch, GError **error);

/* The memory held by cells that are not durable yet. */
gsize nt_writer_bytes(NtWriter *writer);
