/* Every route of the HTTP API. docs/api.md describes them. */
#pragma once

#include "sink/http/call.h"

extern const NtRoute nt_routes[];

gboolean nt_api_health(NtCall *call, GError **error);
gboolean nt_api_blocks(NtCall *call, GError **error);
gboolean nt_api_receipts(NtCall *call, GError **error);
gboolean nt_api_import(NtCall *call, GError **error);
gboolean nt_api_trace(NtCall *call, GError **error);
gboolean nt_api_lookup(NtCall *call, GError **error);
gboolean nt_api_regions(NtCall *call, GError **error);
