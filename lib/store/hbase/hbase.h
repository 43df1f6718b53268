/* The store in HBase, through its thrift2 gateway. */
#pragma once

#include "lib/store/store.h"

typedef struct {
    const char *host;
    guint16 port;
    gboolean framed;
    gboolean compact;
    const char *namespace_name; /* created if it is missing */
    guint connections;          /* the most that are open at once */
    guint timeout_ms;           /* for one call, with its retries */
} NtHbaseOptions;

/* Creates the missing tables pre-split for `scheme`, and checks them all. It fails with
 * NT_ERROR_UNAVAILABLE while HBase is down or starting, and with another code where waiting cannot
 * help. Several sinks may open one namespace at once. */
NtStore *nt_hbase_open(const NtHbaseOptions *options, NtKeyScheme scheme, GError **error);
