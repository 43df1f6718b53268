/* The other ids under which a device reports. An id's own entry, {name, uses: [{device, from,
 * to}]}, lets sinks agree by compare-and-set that it has one device at a time. */
#pragma once

#include "sink/shared/sink.h"

typedef struct {
    const char *device, *id;
    gint64 from_ms, to_ms; /* 0: open at that end; `to_ms` is not included */
    gboolean is_removal;
} NtAlias;

/* The period replaces those of the same device and id that it overlaps. The device's agents may
 * then report under the id. After a failure, doing the same again finishes the job. */
gboolean nt_alias_set(NtSink *sink, const NtAtlas *atlas, const NtAlias *alias, GError **error);

/* Adds to a wanted agent of sink/access/members.h the aliases of its devices. */
void nt_agent_add_aliases(json_t *wanted, const char *name, const NtAtlas *atlas);
