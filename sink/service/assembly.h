/* Puts a sink together from its parts, and takes it apart. */
#pragma once

#include "sink/work/worker.h"

/* Both take `config`. */
NtSink *nt_sink_new(NtSinkConfig *config);
void nt_sink_adopt(NtSink *sink, NtSinkConfig *config);
void nt_sink_free(NtSink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtSink, nt_sink_free)

/* Opens the store. The listeners may already run, and it may be tried again. */
gboolean nt_sink_open(NtSink *sink, GError **error);

/* Every kind of background work. NULL-terminated. */
extern const NtWork *const nt_works[];
