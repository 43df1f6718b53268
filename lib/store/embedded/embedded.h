/* The store in a RocksDB folder, for one sink on one machine. */
#pragma once

#include "lib/store/store.h"

typedef struct {
    const char *path;
    gsize cache_bytes;
} NtEmbeddedOptions;

/* Creates the folder and the tables if they are missing. */
NtStore *nt_embedded_open(const NtEmbeddedOptions *options, NtKeyScheme scheme, GError **error);
