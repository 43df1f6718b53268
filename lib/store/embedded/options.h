/* How RocksDB is tuned for each family. The caller destroys what these return. */
#pragma once

#include "lib/store/schema.h"

#include <rocksdb/c.h>

rocksdb_options_t *nt_embedded_database_options(void);
rocksdb_options_t *nt_embedded_family_options(NtFamily family, rocksdb_cache_t *cache);
