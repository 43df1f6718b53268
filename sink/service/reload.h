/* What SIGHUP does. */
#pragma once

#include "sink/service/assembly.h"

/* Reads `path`, and puts what can change into force. A bad file changes nothing. It logs the
 * outcome, and returns a remark for the status line, for g_free(). Only the main thread calls. */
char *nt_sink_reload(NtSink *sink, const char *path);
