/* Tries an HBase gateway without creating or changing anything. */
#pragma once

#include "lib/store/hbase/hbase.h"

typedef enum {
    NT_HBASE_NO_NAMESPACE,
    NT_HBASE_TABLES_MISSING,
    NT_HBASE_COMPLETE, /* so nt_hbase_open() would create nothing */
} NtHbaseContents;

/* Where the gateway answers in another framing or protocol, the error says in which. */
gboolean nt_hbase_probe(const NtHbaseOptions *options, NtHbaseContents *contents, GError **error);
