/* Reads captures under the device names that the configuration gives in place of a file's ids. */
#pragma once

#include "agent/folders.h"
#include "lib/read/captures.h"

/* As nt_read_captures(). Records that renaming makes identical stay separate sightings. */
gboolean nt_read_renaming(const NtRules *rules, FILE *file, const char *name,
                          const NtReadOptions *options, const NtReadHandlers *handlers,
                          NtReadSummary *summary, GError **error);
