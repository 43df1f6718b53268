/* The address at which devices reach a sink. */
#pragma once

#include "tools/cli/command.h"

/* From --url, or else from what the sink says of itself. For g_free(). */
char *nt_devices_url(const NtRun *run, const json_t *sink, GError **error);
