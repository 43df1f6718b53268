#include "lib/store/hbase/page.h"

#include "lib/base/error.h"

/* Field ids of HBase's Thrift interface. */
enum {
    SCAN_START = 1,
    SCAN_STOP = 2,
    SCAN_COLUMNS = 3,
    SCAN_CACHING = 4,
    SCAN_BATCH = 8,
    SCAN_READ_TYPE = 14,
    SCAN_FILTER = 18,
    GET_ROW = 1,
    GET_COLUMNS = 2,
    GET_STORE_LIMIT = 12,
    RESULT_ROW = 1,
    RESULT_CELLS = 2,
    CELL_QUALIFIER = 2,
    CELL_VALUE = 3,
    READ_TYPE_PREAD = 3,
};

typedef struct {
    NtThriftSpan row, qualifier, value;
    gboolean row_may_go_on;
} Cell;

struct NtPage {
    NtThriftReader *reply;
    GArray *cells;
    NtPageShape shape;
    gboolean scanned;
    guint results;
};

static void take_cell(NtThriftReader *in, GArray *cells)
{
    Cell cell = {0};
    nt_thrift_enter_struct(in);
    for (NtThriftField field; nt_thrift_next_field(in, &field);) {
        if (nt_thrift_field_is(field, CELL_QUALIFIER, T_STRING))
            cell.qualifier = nt_thrift_take_binary(in);
        else if (nt_thrift_field_is(field, CELL_VALUE, T_STRING))
            cell.value = nt_thrift_take_binary(in);
        else
            nt_thrift_skip(in, field.type);
    }
    g_array_append_val(cells, cell);
}

static void take_result(NtThriftReader *in, NtPage *page, gboolean last_of_full_page)
{
    GArray *cells = page->cells;
    guint first = cells->len;
    NtThriftSpan row = {0, 0};
    nt_thrift_enter_struct(in);
    for (NtThriftField field; nt_thrift_next_field(in, &field);) {
        if (nt_thrift_field_is(field, RESULT_ROW, T_STRING))
            row = nt_thrift_take_binary(in);
        else if (nt_thrift_field_is(field, RESULT_CELLS, T_LIST))
            for (guint32 n = nt_thrift_enter_list(in, T_STRUCT); nt_thrift_next_element(in, &n);)
                take_cell(in, cells);
        else
            nt_thrift_skip(in, field.type);
    }
    for (guint i = first; i < cells->len; i++)
        g_array_index(cells, Cell, i).row = row;
    if (cells->len > first)
        g_array_index(cells, Cell, cells->len - 1).row_may_go_on =
            page->scanned ? last_of_full_page : cells->len - first >= page->shape.cells_per_result;
}

static void take_results(NtThriftReader *in, gpointer data)
{
    NtPage *page = data;
    g_array_set_size(page->cells, 0);
    page->results = nt_thrift_enter_list(in, T_STRUCT);
    for (guint32 left = page->results; nt_thrift_next_element(in, &left);)
        take_result(in, page, left == 0 && nt_page_is_full(page));
}

static gboolean check_page(const NtPage *page, NtFamily family, GError **error)
{
    if (page->scanned ? nt_page_is_full(page) && page->cells->len < page->results
                      : page->results != page->shape.results)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "HBase left rows out of its reply");
    for (guint i = 0; i < page->cells->len; i++)
        if (g_array_index(page->cells, Cell, i).row.len != nt_families[family].row_bytes)
            return nt_fail(error, NT_ERROR_CORRUPT, "HBase table %s has a row of the wrong width",
                           nt_families[family].table);
    return TRUE;
}

static NtPage *fetch(NtGateway *gateway, NtFamily family, NtThriftWriter *request,
                     NtPageShape shape, gboolean scanned, GError **error)
{
    g_autoptr(NtPage) page = g_new0(NtPage, 1);
    page->cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    page->shape = shape;
    page->scanned = scanned;
    page->reply =
        nt_gateway_fetch(gateway, request, &(NtGatewayResult){T_LIST, take_results, page}, error);
    return page->reply && check_page(page, family, error) ? g_steal_pointer(&page) : NULL;
}

static void put_family(NtThriftWriter *out, gint16 field, NtFamily family)
{
    nt_thrift_put_list(out, field, T_STRUCT, 1);
    nt_thrift_begin_struct(out, NT_THRIFT_ELEMENT);
    nt_thrift_put_text(out, 1, nt_families[family].name);
    nt_thrift_end_struct(out);
}

NtPage *nt_page_scan(NtGateway *gateway, NtFamily family, const NtPageRange *range,
                     NtPageShape shape, GError **error)
{
    g_autoptr(NtThriftWriter) out = nt_gateway_table_request(gateway, "getScannerResults", family);
    nt_thrift_begin_struct(out, 2);
    nt_thrift_put_binary(out, SCAN_START, range->start);
    nt_thrift_put_binary(out, SCAN_STOP, range->stop);
    put_family(out, SCAN_COLUMNS, family);
    nt_thrift_put_i32(out, SCAN_CACHING, (gint32)shape.results);
    nt_thrift_put_i32(out, SCAN_BATCH, (gint32)shape.cells_per_result);
    nt_thrift_put_i32(out, SCAN_READ_TYPE, READ_TYPE_PREAD);
    /* No `limit`: with a batch size, HBase miscounts rows against it and ends the scan early. */
    if (range->filter)
        nt_thrift_put_binary(out, SCAN_FILTER, nt_slice_of_bytes(range->filter));
    nt_thrift_end_struct(out);
    nt_thrift_put_i32(out, 3, (gint32)shape.results);
    return fetch(gateway, family, out, shape, TRUE, error);
}

NtPage *nt_page_get(NtGateway *gateway, NtFamily family, const guint8 *rows, NtPageShape shape,
                    GError **error)
{
    gsize width = nt_families[family].row_bytes;
    g_autoptr(NtThriftWriter) out = nt_gateway_table_request(gateway, "getMultiple", family);
    nt_thrift_put_list(out, 2, T_STRUCT, shape.results);
    for (gsize i = 0; i < shape.results; i++) {
        nt_thrift_begin_struct(out, NT_THRIFT_ELEMENT);
        nt_thrift_put_binary(out, GET_ROW, nt_slice(rows + i * width, width));
        put_family(out, GET_COLUMNS, family);
        nt_thrift_put_i32(out, GET_STORE_LIMIT, (gint32)shape.cells_per_result);
        nt_thrift_end_struct(out);
    }
    return fetch(gateway, family, out, shape, FALSE, error);
}

void nt_page_free(NtPage *page)
{
    g_clear_pointer(&page->reply, nt_thrift_reader_free);
    g_array_unref(page->cells);
    g_free(page);
}

gsize nt_page_count(const NtPage *page)
{
    return page->cells->len;
}

NtCell nt_page_cell(const NtPage *page, gsize index, gboolean *row_may_go_on)
{
    const Cell *cell = &g_array_index(page->cells, Cell, index);
    *row_may_go_on = cell->row_may_go_on;
    return (NtCell){nt_thrift_resolve(page->reply, cell->row),
                    nt_thrift_resolve(page->reply, cell->qualifier),
                    nt_thrift_resolve(page->reply, cell->value)};
}

gboolean nt_page_is_full(const NtPage *page)
{
    return page->scanned && page->results >= page->shape.results;
}
