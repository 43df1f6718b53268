/* What --check and --check-connection do. Both work beside a running sink. */
#pragma once

#include "sink/shared/config.h"

/* Checks the files and folders that loading did not need, and changes nothing. */
gboolean nt_sink_check_files(const NtSinkConfig *config, GError **error);
/* A certificate that is out of date stops no sink, since Flume's blocks need none. */
void nt_sink_warn_of_certificate(const NtSinkConfig *config);
/* Tries the store without creating it, and prints what it finds. */
gboolean nt_sink_check_store(const NtSinkConfig *config, GError **error);
