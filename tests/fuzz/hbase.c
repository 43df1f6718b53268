/* The replies of HBase's gateway, in all four modes. This file stands in for lib/thrift/socket.c,
 * so the input is all that the gateway sends during one call of the store. */
#include "support/fuzz.h"

#include "lib/base/error.h"
#include "lib/store/hbase/jobs.h"
#include "lib/store/hbase/private.h"
#include "lib/thrift/socket.h"

#include <fcntl.h>

enum {
    FRAMED = 1,
    COMPACT = 2,
    MODES = 4,
};

typedef enum {
    SCAN,
    GET,
    GET_FROM,
    REGIONS,
    SWAP,
    GREET,
    PREPARE,
    CALLS,
} Call;

static NtCursor replies;

int nt_socket_connect(const char *host G_GNUC_UNUSED, guint16 port G_GNUC_UNUSED,
                      gint64 deadline G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return open("/dev/null", O_RDONLY);
}

gboolean nt_socket_readable(int fd G_GNUC_UNUSED)
{
    return FALSE;
}

gboolean nt_socket_send(int fd G_GNUC_UNUSED, NtSlice bytes G_GNUC_UNUSED,
                        gint64 deadline G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

gboolean nt_socket_receive(int fd G_GNUC_UNUSED, GString *buffer, gsize least,
                           gsize most G_GNUC_UNUSED, gint64 deadline G_GNUC_UNUSED, GError **error)
{
    nt_put_slice(buffer, nt_take(&replies, least));
    return !replies.failed || nt_fail(error, NT_ERROR_UNAVAILABLE, "the peer hung up");
}

/* Retries need not wait. */
void g_usleep(gulong microseconds G_GNUC_UNUSED)
{
}

static gboolean take_cell(const NtCell *cell, gpointer user_data G_GNUC_UNUSED)
{
    g_assert_cmpuint(cell->row.len, ==, NT_NOTE_ROW_BYTES);
    const NtSlice parts[] = {cell->row, cell->qualifier, cell->value};
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        g_free(g_memdup2(parts[i].data, parts[i].len)); /* ASan checks the bounds */
    return TRUE;
}

static gboolean make_call(NtHbase *hbase, Call call, GError **error)
{
    static const guint8 row[NT_ROW_BYTES_MAX] = "0123456789abcdef";
    NtStore *store = &hbase->store;
    g_autoptr(GPtrArray) regions = NULL;
    const NtCell cell = {.row = nt_slice(row, sizeof row), .value = nt_slice_of_text("value")};
    gboolean swapped;
    switch (call) {
    case SCAN:
        return nt_hbase_scan(store, NT_FAMILY_NOTES, &(NtScan){0}, take_cell, NULL, error);
    case GET:
        return nt_hbase_get(store, NT_FAMILY_NOTES, row, 1, take_cell, NULL, error);
    case GET_FROM:
        return nt_hbase_get_from(store, NT_FAMILY_NOTES, row, cell.value, take_cell, NULL, error);
    case REGIONS:
        return (regions = nt_hbase_regions(store, NT_FAMILY_NOTES, error)) != NULL;
    case SWAP:
        return nt_hbase_swap(store, NT_FAMILY_REGISTRY, &cell, NULL, &swapped, error);
    case GREET:
        return nt_gateway_greet(hbase->gateway, error);
    default:
        return nt_hbase_prepare_tables(hbase, NT_KEYS_SALTED, error);
    }
}

void fuzz_one(NtSlice input)
{
    guint8 mode = fuzz_take_mode(&input);
    replies = nt_cursor(input);
    /* With one connection, only one thread at a time reads `replies`. */
    const NtHbaseOptions options = {.host = "gateway",
                                    .framed = (mode & FRAMED) != 0,
                                    .compact = (mode & COMPACT) != 0,
                                    .namespace_name = "fuzz",
                                    .connections = 1,
                                    .timeout_ms = 60000};
    static GThreadPool *threads;
    if (!threads)
        threads = nt_jobs_threads_new(1);
    NtHbase hbase = {.gateway = nt_gateway_new(&options), .threads = threads};
    g_autoptr(GError) error = NULL;
    gboolean answered = make_call(&hbase, mode / MODES % CALLS, &error);
    g_assert_true(answered == !error);
    nt_gateway_free(hbase.gateway);
}

/* A list of one struct, whose field 2 holds cells, a region or families, as `call` expects. */
static void put_structs(NtThriftWriter *out, Call call)
{
    if (call != PREPARE)
        nt_thrift_put_list(out, 0, T_STRUCT, 1);
    nt_thrift_begin_struct(out, call == PREPARE ? 0 : NT_THRIFT_ELEMENT);
    nt_thrift_put_text(out, 1, "0123456789abcdef");
    if (call != REGIONS)
        nt_thrift_put_list(out, 2, T_STRUCT, 1);
    nt_thrift_begin_struct(out, call == REGIONS ? 2 : NT_THRIFT_ELEMENT);
    nt_thrift_put_text(out, 1, NT_HBASE_MARK_FAMILY);
    nt_thrift_put_text(out, 2, "qualifier");
    nt_thrift_put_text(out, 3, "");
    nt_thrift_end_struct(out);
    nt_thrift_end_struct(out);
}

static void put_reply(GString *seed, guint8 mode, const char *method, Call shape)
{
    NtThriftMode thrift = {(mode & FRAMED) != 0, (mode & COMPACT) != 0};
    g_autoptr(NtThriftWriter) out = nt_thrift_writer_new(thrift, method, T_REPLY, 0);
    if (shape == SWAP)
        nt_thrift_put_bool(out, 0, TRUE);
    else if (shape == GREET)
        nt_thrift_put_i32(out, 0, 2);
    else
        put_structs(out, shape);
    nt_put_slice(seed, nt_thrift_writer_finish(out));
}

void fuzz_make_seeds(void)
{
    static const char *const methods[CALLS] = {
        "getScannerResults", "getMultiple",         "getScannerResults", "getAllRegionLocations",
        "checkAndPut",       "getThriftServerType", "getTableDescriptor"};
    for (guint mode = 0; mode < MODES * CALLS; mode++) {
        Call call = mode / MODES;
        g_autoptr(GString) seed = g_string_new(NULL);
        for (NtFamily family = 0; call == PREPARE && family < NT_FAMILIES; family++)
            if (family == 0 ||
                !g_str_equal(nt_families[family].table, nt_families[family - 1].table))
                put_reply(seed, mode, "tableExists", SWAP);
        if (call == PREPARE)
            put_reply(seed, mode, "isTableAvailable", SWAP);
        put_reply(seed, mode, methods[call], call);
        fuzz_seed(mode, nt_slice_of_buffer(seed));
    }
}
