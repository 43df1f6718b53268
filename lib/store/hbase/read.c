/* Turns pages into a stream of cells. A page is whole, and its connection back in the pool, before
 * the caller sees any of it. */
#include "lib/store/hbase/filter.h"
#include "lib/store/hbase/jobs.h"
#include "lib/store/hbase/page.h"
#include "lib/store/hbase/private.h"

enum {
    PAGES_AHEAD = 4,
    /* Many reads end early, so pages start this many times smaller, and double. */
    FIRST_PAGE_DIVISOR = 16,
    /* A list this long is likely dense enough in the table for a skip scan to beat gets. */
    SKIP_SCAN_ROWS_MIN = 8192,
};

typedef struct {
    NtPageShape scan, get, one_row;
} Shapes;

/* Notes and index entries take tens of bytes. A cell of the other families may take 256 KiB, which
 * makes 32 MiB a page. */
static const Shapes small_cells = {{2048, 32}, {1000, 64}, {16, 512}};
static const Shapes large_cells = {{128, 1}, {16, 8}, {16, 8}};

typedef struct {
    NtHbase *hbase;
    NtFamily family;
    const Shapes *shapes;
    NtCellFunc found;
    gpointer user_data;
    gboolean ended; /* by the caller */
} Read;

static Read read_new(NtStore *store, NtFamily family, NtCellFunc found, gpointer user_data)
{
    gboolean small = family >= NT_FAMILY_NOTES && family <= NT_FAMILY_SERIES;
    const Shapes *shapes = small ? &small_cells : &large_cells;
    return (Read){nt_hbase_of(store), family, shapes, found, user_data, FALSE};
}

static NtPageShape first_shape(NtPageShape full)
{
    return (NtPageShape){MAX(full.results / FIRST_PAGE_DIVISOR, 2), full.cells_per_result};
}

static NtPageShape next_shape(NtPageShape shape, NtPageShape full)
{
    return (NtPageShape){MIN(shape.results * 2, full.results), full.cells_per_result};
}

static NtCell last_cell(const NtPage *page)
{
    gboolean unused;
    return nt_page_cell(page, nt_page_count(page) - 1, &unused);
}

static gboolean read_row_from(Read *read, NtSlice row, NtSlice qualifier, gboolean included,
                              GError **error)
{
    NtPageShape full = read->shapes->one_row;
    g_autoptr(GBytes) filter = nt_hbase_filter_from_qualifier(qualifier, included);
    for (NtPageShape shape = first_shape(full);; shape = next_shape(shape, full)) {
        g_autoptr(NtPage) page = nt_page_scan(read->hbase->gateway, read->family,
                                              &(NtPageRange){row, row, filter}, shape, error);
        if (!page)
            return FALSE;
        for (gsize i = 0; i < nt_page_count(page) && !read->ended; i++) {
            gboolean unused;
            NtCell cell = nt_page_cell(page, i, &unused);
            read->ended = !read->found(&cell, read->user_data);
        }
        if (read->ended || !nt_page_is_full(page))
            return TRUE;
        g_bytes_unref(filter);
        filter = nt_hbase_filter_from_qualifier(last_cell(page).qualifier, FALSE);
    }
}

/* Delivers each of the page's rows to its end. */
static gboolean deliver_rows(Read *read, const NtPage *page, GError **error)
{
    for (gsize i = 0; i < nt_page_count(page) && !read->ended; i++) {
        gboolean row_may_go_on;
        NtCell cell = nt_page_cell(page, i, &row_may_go_on);
        read->ended = !read->found(&cell, read->user_data);
        if (row_may_go_on && !read->ended &&
            !read_row_from(read, cell.row, cell.qualifier, FALSE, error))
            return FALSE;
    }
    return TRUE;
}

/* Fills `key` with the least key after `row`. */
static NtSlice key_after(NtSlice row, guint8 key[NT_ROW_BYTES_MAX + 1])
{
    memcpy(key, row.data, row.len);
    key[row.len] = 0;
    return nt_slice(key, row.len + 1);
}

static gboolean read_range(Read *read, NtPageRange range, NtPageShape shape, GError **error)
{
    guint8 resume[NT_ROW_BYTES_MAX + 1];
    while (!read->ended && (range.stop.len == 0 || nt_slice_compare(range.start, range.stop) < 0)) {
        g_autoptr(NtPage) page =
            nt_page_scan(read->hbase->gateway, read->family, &range, shape, error);
        if (!page || !deliver_rows(read, page, error))
            return FALSE;
        if (!nt_page_is_full(page))
            break;
        range.start = key_after(last_cell(page).row, resume);
        shape = next_shape(shape, read->shapes->scan);
    }
    return TRUE;
}

gboolean nt_hbase_get_from(NtStore *store, NtFamily family, const guint8 *row, NtSlice qualifier,
                           NtCellFunc found, gpointer user_data, GError **error)
{
    Read read = read_new(store, family, found, user_data);
    return read_row_from(&read, nt_slice(row, nt_families[family].row_bytes), qualifier, TRUE,
                         error);
}

gboolean nt_hbase_scan(NtStore *store, NtFamily family, const NtScan *scan, NtCellFunc found,
                       gpointer user_data, GError **error)
{
    Read read = read_new(store, family, found, user_data);
    g_autoptr(GBytes) filter = scan->pattern ? nt_hbase_filter_pattern(scan->pattern) : NULL;
    return read_range(&read, (NtPageRange){scan->start, scan->stop, filter},
                      first_shape(read.shapes->scan), error);
}

/* A list of rows, fetched in parts on several connections. */
typedef struct {
    Read read;
    const guint8 *rows;
    gsize width;
    gboolean skip_scan;
    GArray *cuts; /* gsize: where each part starts, and then where the last ends */
    NtPage **pages;
} Lookup;

static gsize rows_in_part(const Lookup *lookup, gsize part)
{
    return g_array_index(lookup->cuts, gsize, part + 1) - g_array_index(lookup->cuts, gsize, part);
}

static const guint8 *first_row_of_part(const Lookup *lookup, gsize part)
{
    return lookup->rows + g_array_index(lookup->cuts, gsize, part) * lookup->width;
}

/* Adds even parts of at most `most` rows, up to the row `end`. */
static void cut_evenly(GArray *cuts, gsize end, gsize most)
{
    gsize start = g_array_index(cuts, gsize, cuts->len - 1), count = end - start;
    gsize parts = (count + most - 1) / most;
    for (gsize part = 1; part <= parts; part++)
        g_array_append_vals(cuts, &(gsize){start + count * part / parts}, 1);
}

/* Every region that a scan enters is sent the whole filter, so parts end where regions first did.
 */
static void cut_for_scans(Lookup *lookup, gsize count)
{
    /* A scan's page keeps some room for rows that fill several results. */
    gsize most = lookup->read.shapes->scan.results * 7 / 8, end = 0;
    g_autoptr(GPtrArray) splits = nt_schema_splits(lookup->read.family, lookup->read.hbase->scheme);
    for (guint i = 0; i < splits->len; i++) {
        NtSlice split = nt_slice_of_bytes(splits->pdata[i]);
        while (end < count && memcmp(lookup->rows + end * lookup->width, split.data, split.len) < 0)
            end++;
        cut_evenly(lookup->cuts, end, most);
    }
    cut_evenly(lookup->cuts, count, most);
}

/* The caller frees the range's filter. */
static NtPageRange range_of_part(const Lookup *lookup, gsize part,
                                 guint8 stop[NT_ROW_BYTES_MAX + 1])
{
    gsize width = lookup->width, count = rows_in_part(lookup, part);
    const guint8 *rows = first_row_of_part(lookup, part);
    return (NtPageRange){nt_slice(rows, width),
                         key_after(nt_slice(rows + (count - 1) * width, width), stop),
                         nt_hbase_filter_rows(rows, count, width)};
}

static gboolean fetch_part(gsize part, gpointer data, GError **error)
{
    Lookup *lookup = data;
    const Read *read = &lookup->read;
    if (lookup->skip_scan) {
        guint8 stop[NT_ROW_BYTES_MAX + 1];
        NtPageRange range = range_of_part(lookup, part, stop);
        lookup->pages[part] =
            nt_page_scan(read->hbase->gateway, read->family, &range, read->shapes->scan, error);
        g_bytes_unref(range.filter);
    } else {
        NtPageShape shape = {(guint)rows_in_part(lookup, part), read->shapes->get.cells_per_result};
        const guint8 *rows = first_row_of_part(lookup, part);
        lookup->pages[part] = nt_page_get(read->hbase->gateway, read->family, rows, shape, error);
    }
    return lookup->pages[part] != NULL;
}

static gboolean deliver_part(Lookup *lookup, gsize part, GError **error)
{
    g_autoptr(NtPage) page = g_steal_pointer(&lookup->pages[part]);
    if (!deliver_rows(&lookup->read, page, error))
        return FALSE;
    if (!nt_page_is_full(page))
        return TRUE;
    guint8 resume[NT_ROW_BYTES_MAX + 1], stop[NT_ROW_BYTES_MAX + 1];
    NtPageRange rest = range_of_part(lookup, part, stop);
    g_autoptr(GBytes) filter = rest.filter;
    rest.start = key_after(last_cell(page).row, resume);
    return read_range(&lookup->read, rest, lookup->read.shapes->scan, error);
}

gboolean nt_hbase_get(NtStore *store, NtFamily family, const guint8 *rows, gsize count,
                      NtCellFunc found, gpointer user_data, GError **error)
{
    g_autoptr(GArray) cuts = g_array_new(FALSE, TRUE, sizeof(gsize));
    Lookup lookup = {read_new(store, family, found, user_data), rows,
                     .width = nt_families[family].row_bytes, .cuts = g_array_set_size(cuts, 1)};
    const Shapes *shapes = lookup.read.shapes;
    lookup.skip_scan = shapes == &small_cells && count >= SKIP_SCAN_ROWS_MIN;
    if (lookup.skip_scan)
        cut_for_scans(&lookup, count);
    else
        cut_evenly(cuts, count, shapes->get.results);
    gsize parts = cuts->len - 1;
    lookup.pages = g_new0(NtPage *, parts);

    NtJobs *jobs = nt_jobs_new(lookup.read.hbase->threads, fetch_part, &lookup, parts, PAGES_AHEAD);
    gboolean complete = TRUE;
    for (gsize part = 0; complete && part < parts && !lookup.read.ended; part++)
        complete = nt_jobs_await_next(jobs, error) && deliver_part(&lookup, part, error);
    nt_jobs_free(jobs);
    for (gsize part = 0; part < parts; part++)
        g_clear_pointer(&lookup.pages[part], nt_page_free);
    g_free(lookup.pages);
    return complete;
}
