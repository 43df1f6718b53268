/* Serves Flume's Thrift sink: framed, compact or binary, one thread for each connection. */
#pragma once

#include "lib/base/bytes.h"

typedef struct NtFlumeServer NtFlumeServer;

/* Takes event bodies that live until it returns. TRUE says that each is durable, stored or set
 * aside. FALSE makes Flume send them all again. Several connections call it at once. */
typedef gboolean (*NtFlumeFunc)(const NtSlice *bodies, gsize count, gpointer user_data,
                                GError **error);

/* Listens on a numeric `address`. A port in use is an error that names it. */
NtFlumeServer *nt_flume_server_start(const char *address, guint16 port, NtFlumeFunc deliver,
                                     gpointer user_data, GError **error);
/* Stops accepting, answers the calls under way, closes every connection and frees the server. */
void nt_flume_server_stop(NtFlumeServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtFlumeServer, nt_flume_server_stop)
