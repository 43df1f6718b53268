/* An open store of this format version, with its key scheme and its names. */
#pragma once

#include "lib/table/names.h"

enum {
    NT_STORE_FORMAT_VERSION = 1
};

typedef struct {
    NtStore *store;
    NtKeyScheme scheme;
    NtNames *names;
} NtTables;

/* Takes `store`, even on failure. A new store records the version and `scheme`. One that recorded
 * others is refused with NT_ERROR_CONFLICT. */
NtTables *nt_tables_open(NtStore *store, NtKeyScheme scheme, GError **error);
void nt_tables_close(NtTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtTables, nt_tables_close)
