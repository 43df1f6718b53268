/* An alert as a row of output, for the API and the webhook alike. */
#pragma once

#include "lib/query/atlas.h"
#include "lib/write/rows.h"
#include "sink/watch/alerts.h"

extern const char *const nt_alert_columns[];

/* The sink's own times are shown in `zone`. */
void nt_rows_alert(NtRows *rows, const NtAlert *alert, const NtAtlas *atlas, GTimeZone *zone);
