/* Creates and checks the tables. A table goes by the first of its families. */
#include "lib/base/error.h"
#include "lib/store/hbase/jobs.h"
#include "lib/store/hbase/private.h"

/* Field ids and values of HBase's Thrift interface. */
enum {
    TABLE_NAME = 1,
    TABLE_FAMILIES = 2,
    FAMILY_NAME = 1,
    FAMILY_BLOCK_BYTES = 4,
    FAMILY_ENCODING = 8,
    FAMILY_TIME_TO_LIVE = 13,
    LOCATION_REGION = 2,
    REGION_START = 3,
    ENCODING_ROW_INDEX_V1 = 7,
};

enum {
    MARK_SECONDS = 24 * 60 * 60,
    BLOCK_BYTES = 16 * 1024,
    AVAILABLE_POLL_MS = 100,
};

typedef struct {
    NtHbase *hbase;
    NtKeyScheme scheme;
    NtFamily tables[NT_FAMILIES];
    gboolean existed[NT_FAMILIES]; /* by position in `tables` */
    GError *namespace_error;
} Preparation;

static gboolean same_table(NtFamily a, NtFamily b)
{
    return g_str_equal(nt_families[a].table, nt_families[b].table);
}

static GPtrArray *family_names(NtFamily table)
{
    GPtrArray *names = g_ptr_array_new();
    for (NtFamily family = 0; family < NT_FAMILIES; family++)
        if (same_table(family, table))
            g_ptr_array_add(names, (gpointer)nt_families[family].name);
    g_ptr_array_add(names, NT_HBASE_MARK_FAMILY);
    return names;
}

static void put_table_name(NtThriftWriter *out, const NtGateway *gateway, NtFamily table)
{
    nt_thrift_begin_struct(out, TABLE_NAME);
    nt_thrift_put_text(out, 1, nt_gateway_options(gateway)->namespace_name);
    nt_thrift_put_text(out, 2, nt_families[table].table);
    nt_thrift_end_struct(out);
}

static gboolean ask_about(NtGateway *gateway, const char *method, NtFamily table,
                          NtGatewayResult result, GError **error)
{
    g_autoptr(NtThriftWriter) request = nt_gateway_request(gateway, method);
    put_table_name(request, gateway, table);
    return nt_gateway_call(gateway, request, &result, error);
}

/* Reads a struct, and adds its binary field `id` to a set of GBytes. */
static void take_member_into(NtThriftReader *in, gint16 id, GPtrArray *set)
{
    NtSlice member = nt_thrift_resolve(in, nt_thrift_take_member(in, id));
    g_ptr_array_add(set, g_bytes_new(member.data, member.len));
}

static void take_region_starts(NtThriftReader *in, gpointer starts)
{
    g_ptr_array_set_size(starts, 0);
    for (guint32 left = nt_thrift_enter_list(in, T_STRUCT); nt_thrift_next_element(in, &left);) {
        nt_thrift_enter_struct(in);
        while (nt_thrift_next_field_of(in, LOCATION_REGION, T_STRUCT))
            take_member_into(in, REGION_START, starts);
    }
}

static gint compare_keys(gconstpointer a, gconstpointer b)
{
    return g_bytes_compare(*(GBytes *const *)a, *(GBytes *const *)b);
}

GPtrArray *nt_hbase_regions(NtStore *store, NtFamily family, GError **error)
{
    NtGateway *gateway = nt_hbase_of(store)->gateway;
    g_autoptr(GPtrArray) starts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(NtThriftWriter) request =
        nt_gateway_table_request(gateway, "getAllRegionLocations", family);
    NtGatewayResult result = {T_LIST, take_region_starts, starts};
    if (!nt_gateway_call(gateway, request, &result, error))
        return NULL;
    g_ptr_array_sort(starts, compare_keys);
    /* Replicas of a region share its start. */
    for (guint i = starts->len; i-- > 1;)
        if (g_bytes_equal(starts->pdata[i], starts->pdata[i - 1]))
            g_ptr_array_remove_index(starts, i);
    if (starts->len == 0 || g_bytes_get_size(starts->pdata[0]) != 0) {
        g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE, "HBase table %s has no first region",
                    nt_families[family].table);
        return NULL;
    }
    return g_steal_pointer(&starts);
}

static gboolean holds(GPtrArray *set, GBytes *wanted)
{
    return g_ptr_array_find_with_equal_func(set, wanted, g_bytes_equal, NULL);
}

static gboolean create_table(NtGateway *gateway, NtFamily table, const GPtrArray *splits,
                             GError **error)
{
    g_autoptr(GPtrArray) names = family_names(table);
    g_autoptr(NtThriftWriter) out = nt_gateway_request(gateway, "createTable");
    nt_thrift_begin_struct(out, 1);
    put_table_name(out, gateway, table);
    nt_thrift_put_list(out, TABLE_FAMILIES, T_STRUCT, names->len);
    for (guint i = 0; i < names->len; i++) {
        nt_thrift_begin_struct(out, NT_THRIFT_ELEMENT);
        nt_thrift_put_text(out, FAMILY_NAME, names->pdata[i]);
        /* Most reads seek single rows, which small blocks with an index of rows make cheap. */
        nt_thrift_put_i32(out, FAMILY_BLOCK_BYTES, BLOCK_BYTES);
        nt_thrift_put_i32(out, FAMILY_ENCODING, ENCODING_ROW_INDEX_V1);
        if (g_str_equal(names->pdata[i], NT_HBASE_MARK_FAMILY))
            nt_thrift_put_i32(out, FAMILY_TIME_TO_LIVE, MARK_SECONDS);
        nt_thrift_end_struct(out);
    }
    nt_thrift_end_struct(out);
    if (splits->len)
        nt_thrift_put_list(out, 2, T_STRING, splits->len);
    /* The gateway takes the whole frame for a key, unless it had to copy the key out of the next.
     */
    for (guint i = 0; i < splits->len; i++)
        nt_thrift_put_binary_across_frames(out, NT_THRIFT_ELEMENT,
                                           nt_slice_of_bytes(splits->pdata[i]));
    return nt_gateway_call(gateway, out, NULL, error);
}

static gboolean create_unless_raced(const Preparation *work, NtFamily table,
                                    const GPtrArray *splits, GError **error)
{
    NtGateway *gateway = work->hbase->gateway;
    g_autoptr(GError) cause = NULL;
    gboolean exists = FALSE;
    if (create_table(gateway, table, splits, &cause))
        return TRUE;
    if (!ask_about(gateway, "tableExists", table, nt_gateway_bool(&exists), error))
        return FALSE;
    if (exists)
        return TRUE;
    gboolean no_namespace = work->namespace_error && strstr(cause->message, "NamespaceNotFound");
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "cannot create table %s: %s%s",
                   nt_families[table].table,
                   (no_namespace ? work->namespace_error : cause)->message,
                   nt_gateway_options(gateway)->framed
                       ? " (a framed gateway creates tables only as a -threadpool server)"
                       : "");
}

static gboolean await_available(NtGateway *gateway, NtFamily table, GError **error)
{
    gint64 deadline =
        g_get_monotonic_time() + nt_gateway_options(gateway)->timeout_ms * G_TIME_SPAN_MILLISECOND;
    for (;; g_usleep(AVAILABLE_POLL_MS * G_TIME_SPAN_MILLISECOND)) {
        gboolean available = FALSE;
        if (!ask_about(gateway, "isTableAvailable", table, nt_gateway_bool(&available), error))
            return FALSE;
        if (available)
            return TRUE;
        if (g_get_monotonic_time() > deadline)
            return nt_fail(error, NT_ERROR_UNAVAILABLE, "HBase table %s is disabled or offline",
                           nt_families[table].table);
    }
}

static void take_family_names(NtThriftReader *in, gpointer names)
{
    nt_thrift_enter_struct(in);
    while (nt_thrift_next_field_of(in, TABLE_FAMILIES, T_LIST))
        for (guint32 left = nt_thrift_enter_list(in, T_STRUCT); nt_thrift_next_element(in, &left);)
            take_member_into(in, FAMILY_NAME, names);
}

static gboolean check_families(NtGateway *gateway, NtFamily table, GError **error)
{
    g_autoptr(GPtrArray) wanted = family_names(table);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (!ask_about(gateway, "getTableDescriptor", table,
                   (NtGatewayResult){T_STRUCT, take_family_names, found}, error))
        return FALSE;
    for (guint i = 0; i < wanted->len; i++) {
        const char *name = wanted->pdata[i];
        g_autoptr(GBytes) bytes = g_bytes_new_static(name, strlen(name));
        if (!holds(found, bytes))
            return nt_fail(error, NT_ERROR_CONFLICT,
                           "HBase table %s:%s has no family '%s': is it another program's?",
                           nt_gateway_options(gateway)->namespace_name, nt_families[table].table,
                           name);
    }
    return TRUE;
}

static gboolean check_splits(NtHbase *hbase, NtFamily table, const GPtrArray *splits,
                             GError **error)
{
    g_autoptr(GPtrArray) starts = nt_hbase_regions(&hbase->store, table, error);
    for (guint i = 0; starts && i < splits->len; i++)
        if (!holds(starts, splits->pdata[i]))
            return nt_fail(error, NT_ERROR_CONFLICT, "the new HBase table %s is not split as asked",
                           nt_families[table].table);
    return starts != NULL;
}

/* An older table's regions are the operator's to split and merge, so they are not checked. */
static gboolean prepare_table(gsize index, gpointer data, GError **error)
{
    const Preparation *work = data;
    NtGateway *gateway = work->hbase->gateway;
    NtFamily table = work->tables[index];
    gboolean existed = work->existed[index];
    g_autoptr(GPtrArray) splits = nt_schema_splits(table, work->scheme);
    return (existed || create_unless_raced(work, table, splits, error)) &&
           await_available(gateway, table, error) && check_families(gateway, table, error) &&
           (existed || check_splits(work->hbase, table, splits, error));
}

static gboolean create_namespace(NtGateway *gateway, GError **error)
{
    g_autoptr(NtThriftWriter) out = nt_gateway_request(gateway, "createNamespace");
    nt_thrift_begin_struct(out, 1);
    nt_thrift_put_text(out, 1, nt_gateway_options(gateway)->namespace_name);
    nt_thrift_end_struct(out);
    return nt_gateway_call(gateway, out, NULL, error);
}

gboolean nt_hbase_prepare_tables(NtHbase *hbase, NtKeyScheme scheme, GError **error)
{
    Preparation work = {.hbase = hbase, .scheme = scheme};
    gsize count = 0;
    gboolean any_existed = FALSE;
    for (NtFamily family = 0; family < NT_FAMILIES; family++) {
        NtFamily first = 0;
        while (!same_table(first, family))
            first++;
        if (first != family)
            continue;
        if (!ask_about(hbase->gateway, "tableExists", family, nt_gateway_bool(&work.existed[count]),
                       error))
            return FALSE;
        any_existed |= work.existed[count];
        work.tables[count++] = family;
    }
    /* It may exist already, so a failure matters only if the tables then lack it. */
    if (!any_existed)
        create_namespace(hbase->gateway, &work.namespace_error);
    gboolean prepared = nt_jobs_run_all(hbase->threads, prepare_table, &work, count, error);
    g_clear_error(&work.namespace_error);
    return prepared;
}
