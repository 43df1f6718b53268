/* The HTTP(S) listener, with a thread for each connection. A process has one. */
#pragma once

#include "sink/http/call.h"

typedef struct NtHttpServer NtHttpServer;

/* `routes` is a NULL-terminated list of groups, each ending with a route whose path is NULL. */
NtHttpServer *nt_http_server_start(NtSink *sink, const NtRoute *const *routes, GError **error);
/* Stops accepting, answers the requests under way, and frees the server. */
void nt_http_server_stop(NtHttpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtHttpServer, nt_http_server_stop)
