/* The parameters that many queries share. What these return lives as long as the call. */
#pragma once

#include "lib/dispute/wording.h"
#include "lib/query/filter.h"
#include "sink/http/call.h"

#define NT_FILTER_PARAMETERS "from to device branch currency value verdict event"

const NtAtlas *nt_call_atlas(NtCall *call, GError **error);

/* Each leaves `*value` alone if the parameter is absent. */

/* A time with no offset is in the sink's zone. A date alone is the start of that day or, with
 * `is_end`, the end of it. */
gboolean nt_call_time(NtCall *call, const char *name, gboolean is_end, gint64 *value,
                      GError **error);
/* The parameter in the normal form of `field`. */
gboolean nt_call_field(NtCall *call, const char *name, NtText field, NtSlice *value,
                       GError **error);

/* Reads `from` and `to`. A time given as `to` is included, so `*to_ms` lies just after it. */
gboolean nt_call_period(NtCall *call, gint64 *from_ms, gint64 *to_ms, GError **error);

/* Reads NT_FILTER_PARAMETERS, and any other parameter that is named like a record's text. */
gboolean nt_call_filter(NtCall *call, NtFilter *filter, GError **error);
/* Reads `language`, which is English unless given. */
gboolean nt_call_language(const NtCall *call, NtLanguage *language, GError **error);
