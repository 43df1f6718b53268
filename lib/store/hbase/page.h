/* One call's worth of cells. The gateway keeps no scanner open between pages.
 *
 * HBase cannot bound a reply in bytes, so a page is bounded in results, each with at most so many
 * cells of one row. */
#pragma once

#include "lib/store/hbase/gateway.h"

typedef struct {
    guint results, cells_per_result;
} NtPageShape;

typedef struct {
    NtSlice start, stop; /* as in NtScan, except that equal bounds mean that one row */
    GBytes *filter;      /* optional */
} NtPageRange;

typedef struct NtPage NtPage;

/* The first results of the range. A wide row fills several. */
NtPage *nt_page_scan(NtGateway *gateway, NtFamily family, const NtPageRange *range,
                     NtPageShape shape, GError **error);
/* The first cells of each of `shape.results` rows, which lie end to end. */
NtPage *nt_page_get(NtGateway *gateway, NtFamily family, const guint8 *rows, NtPageShape shape,
                    GError **error);
void nt_page_free(NtPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtPage, nt_page_free)

gsize nt_page_count(const NtPage *page);
/* The cell lives as long as the page. `*row_may_go_on` says that the page lacks the row's later
 * cells, if there are any. */
NtCell nt_page_cell(const NtPage *page, gsize index, gboolean *row_may_go_on);
/* Whether a scan stopped because the page was full. */
gboolean nt_page_is_full(const NtPage *page);
