/* Who may read the metrics. It cannot be a login, because a login needs the store. */
#pragma once

#include "sink/http/call.h"

#include <microhttpd.h>

#define NT_METRICS_PATH "/metrics"

/* Admits the configured token or, where there is none, a peer on loopback that is no proxy.
 * `call` has its address, and its token if one was sent. */
gboolean nt_scrape_admit(NtCall *call, struct MHD_Connection *connection, GError **error);
