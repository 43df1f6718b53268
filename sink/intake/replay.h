/* Offers set-aside events to intake again. */
#pragma once

#include "sink/shared/sink.h"

/* `events` is an array of NT_KIND_SET_ASIDE entries. One that is now stored whole is removed, and
 * counted in `*stored`; the others stay, with their present reasons. */
gboolean nt_replay(NtSink *sink, const json_t *events, gint64 *stored, GError **error);
