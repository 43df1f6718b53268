/* Puts, deletes and compare-and-set. */
#include "lib/store/hbase/jobs.h"
#include "lib/store/hbase/private.h"

/* Field ids and values of HBase's Thrift interface. */
enum {
    ROW = 1, /* these two are the same in a put, a delete and a get */
    COLUMNS = 2,
    PUT_DURABILITY = 6,
    DELETE_DURABILITY = 7,
    FSYNC_WAL = 4,
};

enum {
    CALL_CELLS_MAX = 4000,          /* HBase warns above 5,000 rows */
    CALL_BYTES_MAX = 1536 * 1024,   /* fits a framed gateway's 2 MiB */
    CELL_WIRE_OVERHEAD_BYTES = 56,  /* in the binary protocol, with a row of its own */
    CLOCK_TICK_MICROSECONDS = 2000, /* HBase stamps cells in milliseconds */
};

/* Neighbouring cells of one family, which go in one call. */
typedef struct {
    NtFamily family;
    gsize first, end;
} Run;

typedef struct {
    NtGateway *gateway;
    const NtBatch *batch;
    gboolean deleting;
    GArray *runs;
} Change;

/* A TColumnValue or, with no value, a TColumn. */
static void put_column(NtThriftWriter *out, const char *family, NtSlice qualifier,
                       const NtSlice *value)
{
    nt_thrift_begin_struct(out, NT_THRIFT_ELEMENT);
    nt_thrift_put_text(out, 1, family);
    nt_thrift_put_binary(out, 2, qualifier);
    if (value)
        nt_thrift_put_binary(out, 3, *value);
    nt_thrift_end_struct(out);
}

static void begin_row(NtThriftWriter *out, gint16 field, NtSlice row, gsize columns)
{
    nt_thrift_begin_struct(out, field);
    nt_thrift_put_binary(out, ROW, row);
    nt_thrift_put_list(out, COLUMNS, T_STRUCT, columns);
}

static gsize end_of_row(const NtBatch *batch, const Run *run, gsize first)
{
    NtSlice row = nt_batch_cell(batch, run->family, first).row;
    gsize end = first + 1;
    while (end < run->end && nt_slice_equal(nt_batch_cell(batch, run->family, end).row, row))
        end++;
    return end;
}

static gboolean send_run(gsize index, gpointer data, GError **error)
{
    const Change *change = data;
    const NtBatch *batch = change->batch;
    const Run *run = &g_array_index(change->runs, Run, index);
    gsize rows = 0;
    for (gsize i = run->first; i < run->end; i = end_of_row(batch, run, i))
        rows++;
    g_autoptr(NtThriftWriter) out = nt_gateway_table_request(
        change->gateway, change->deleting ? "deleteMultiple" : "putMultiple", run->family);
    nt_thrift_put_list(out, 2, T_STRUCT, rows);
    for (gsize i = run->first; i < run->end;) {
        gsize end = end_of_row(batch, run, i);
        begin_row(out, NT_THRIFT_ELEMENT, nt_batch_cell(batch, run->family, i).row, end - i);
        for (; i < end; i++) {
            NtCell cell = nt_batch_cell(batch, run->family, i);
            put_column(out, nt_families[run->family].name, cell.qualifier,
                       change->deleting ? NULL : &cell.value);
        }
        nt_thrift_put_i32(out, change->deleting ? DELETE_DURABILITY : PUT_DURABILITY, FSYNC_WAL);
        nt_thrift_end_struct(out);
    }
    return nt_gateway_call(change->gateway, out, NULL, error);
}

static void cut_into_runs(const NtBatch *batch, NtFamily family, GArray *runs)
{
    gsize count = nt_batch_count(batch, family);
    for (Run run = {family, 0, 0}; run.end < count; run.first = run.end) {
        for (gsize bytes = 0; run.end < MIN(count, run.first + CALL_CELLS_MAX); run.end++) {
            NtCell cell = nt_batch_cell(batch, family, run.end);
            bytes += cell.row.len + cell.qualifier.len + cell.value.len + CELL_WIRE_OVERHEAD_BYTES;
            if (bytes > CALL_BYTES_MAX && run.end > run.first)
                break;
        }
        g_array_append_val(runs, run);
    }
}

static gboolean change_by_stages(NtStore *store, const NtBatch *batch, gboolean deleting,
                                 GError **error)
{
    NtHbase *hbase = nt_hbase_of(store);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    Change change = {hbase->gateway, batch, deleting, runs};
    for (NtFamily family = 0; family < NT_FAMILIES; family++) {
        cut_into_runs(batch, family, runs);
        if (family + 1 < NT_FAMILIES && nt_families[family + 1].stage == nt_families[family].stage)
            continue;
        if (!nt_jobs_run_all(hbase->threads, send_run, &change, runs->len, error))
            return FALSE;
        g_array_set_size(runs, 0);
    }
    return TRUE;
}

gboolean nt_hbase_put(NtStore *store, const NtBatch *sorted, GError **error)
{
    return change_by_stages(store, sorted, FALSE, error);
}

gboolean nt_hbase_remove(NtStore *store, const NtBatch *sorted, GError **error)
{
    gboolean removed = change_by_stages(store, sorted, TRUE, error);
    /* A delete also hides a later put that gets the same timestamp. */
    g_usleep(CLOCK_TICK_MICROSECONDS);
    return removed;
}

static gboolean has_mark(NtGateway *gateway, NtFamily family, NtSlice row, NtSlice mark,
                         gboolean *found, GError **error)
{
    g_autoptr(NtThriftWriter) out = nt_gateway_table_request(gateway, "exists", family);
    begin_row(out, 2, row, 1);
    put_column(out, NT_HBASE_MARK_FAMILY, mark, NULL);
    nt_thrift_end_struct(out);
    NtGatewayResult result = nt_gateway_bool(found);
    return nt_gateway_call(gateway, out, &result, error);
}

/* When a reply is lost, we or the gateway send the call again, and it finds its own value and says
 * no. The value cannot tell that from a rival who wrote the same, so the put, which is atomic,
 * also leaves a unique mark in the row. */
gboolean nt_hbase_swap(NtStore *store, NtFamily family, const NtCell *cell, const NtSlice *expected,
                       gboolean *swapped, GError **error)
{
    NtGateway *gateway = nt_hbase_of(store)->gateway;
    const char *name = nt_families[family].name;
    g_autofree char *unique = g_uuid_string_random();
    NtSlice mark = nt_slice_of_text(unique), nothing = {0};
    g_autoptr(NtThriftWriter) out = nt_gateway_table_request(gateway, "checkAndPut", family);
    nt_thrift_put_binary(out, 2, cell->row);
    nt_thrift_put_text(out, 3, name);
    nt_thrift_put_binary(out, 4, cell->qualifier);
    if (expected)
        nt_thrift_put_binary(out, 5, *expected);
    begin_row(out, 6, cell->row, 2);
    put_column(out, name, cell->qualifier, &cell->value);
    put_column(out, NT_HBASE_MARK_FAMILY, mark, &nothing);
    nt_thrift_put_i32(out, PUT_DURABILITY, FSYNC_WAL);
    nt_thrift_end_struct(out);
    NtGatewayResult result = nt_gateway_bool(swapped);
    return nt_gateway_call(gateway, out, &result, error) &&
           (*swapped || has_mark(gateway, family, cell->row, mark, swapped, error));
}
