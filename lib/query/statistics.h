/* Counts, grouped by period, by device or branch, and always by currency. */
#pragma once

#include "lib/query/filter.h"
#include "lib/table/series.h"

typedef enum {
    NT_BY_BANK,
    NT_BY_BRANCH,
    NT_BY_DEVICE,
} NtGrouping;

typedef enum {
    NT_PER_HOUR,
    NT_PER_DAY,
    NT_PER_TOTAL,
} NtPeriod;

enum {
    NT_STATISTICS_ROWS_MAX = 1000000
};

typedef struct {
    const NtFilter *filter; /* by period, device, branch and currency */
    NtGrouping grouping;
    NtPeriod period;
    GTimeZone *zone;
} NtStatisticsQuery;

/* A row's `start_ms` is its hour's start, or the start of its date in UTC. What the rows are not
 * grouped by is empty. Returns the rows (NtQuarter) in order; their texts go into `bytes`. The
 * caller frees the result. */
GPtrArray *nt_statistics(NtTables *tables, const NtStatisticsQuery *query, GStringChunk *bytes,
                         GError **error);
