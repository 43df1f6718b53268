/* The current atlas. A change made through this sink shows at once, and through another within two
 * seconds. Any thread may call. */
#pragma once

#include "lib/query/atlas.h"
#include "sink/shared/directory.h"

typedef struct NtAtlasCache NtAtlasCache;

NtAtlasCache *nt_atlas_cache_new(NtStore *store);
void nt_atlas_cache_free(NtAtlasCache *cache);

/* A new reference. */
NtAtlas *nt_atlas_cache_get(NtAtlasCache *cache, GError **error);

/* Tells every sink that a device's or a branch's entry has been changed. */
gboolean nt_atlas_cache_outdate(NtAtlasCache *cache, GError **error);
