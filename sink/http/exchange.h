/* One request's way through libmicrohttpd: admitted from its head, read, handled and answered. */
#pragma once

#include "sink/http/call.h"

#include <microhttpd.h>

/* Finds the route, checks the login, and reads the parameters, all before any of the body. */
gboolean nt_exchange_admit(NtCall *call, const NtRoute *const *routes,
                           struct MHD_Connection *connection, const char *method, const char *path,
                           GError **error);

gboolean nt_exchange_check_size(const NtCall *call, guint64 body_bytes, GError **error);

/* Runs the handler, unless `refusal` is set, logs the call, and queues the answer. */
enum MHD_Result nt_exchange_answer(NtCall *call, struct MHD_Connection *connection,
                                   const GError *refusal);
