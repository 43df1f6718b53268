/* A probe: an event that a sink signs, that travels as a block does, and that holds no records.
 *
 * Any sink of the store takes it. All that it leaves is a mark in one of a fixed number of health
 * rows, which no query or backup reads. */
#pragma once

#include "sink/shared/sink.h"

typedef struct {
    guint8 magic[4], id[16], expires_ms[8];
    guint8 signature[NT_SIGNATURE_BYTES]; /* of the above */
} NtProbe;

NtProbe nt_probe_new(const NtSigningKey *key);
/* Points into the untrusted `event` if that is a probe signed with `key`, and else is NULL. */
const NtProbe *nt_probe_open(NtSlice event, const NtSigningKey *key);

/* Adds the mark to `batch`, unless the probe is so old that nobody can be waiting for it. */
void nt_probe_stage(const NtProbe *probe, NtBatch *batch);
gboolean nt_probe_is_stored(const NtProbe *probe, NtStore *store, gboolean *stored, GError **error);
