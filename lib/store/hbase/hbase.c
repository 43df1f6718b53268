#include "lib/store/hbase/hbase.h"

#include "lib/base/error.h"
#include "lib/store/hbase/jobs.h"
#include "lib/store/hbase/private.h"

static void close_hbase(NtStore *store)
{
    NtHbase *hbase = nt_hbase_of(store);
    g_thread_pool_free(hbase->threads, FALSE, TRUE);
    nt_gateway_free(hbase->gateway);
    g_free(hbase);
}

static const NtStoreMethods methods = {
    .put = nt_hbase_put,
    .get = nt_hbase_get,
    .get_from = nt_hbase_get_from,
    .scan = nt_hbase_scan,
    .remove = nt_hbase_remove,
    .swap = nt_hbase_swap,
    .regions = nt_hbase_regions,
    .close = close_hbase,
};

NtStore *nt_hbase_open(const NtHbaseOptions *options, NtKeyScheme scheme, GError **error)
{
    if (!g_regex_match_simple("^[A-Za-z0-9_]+\\z", options->namespace_name, 0, 0)) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID,
                    "the HBase namespace '%s' must consist of letters, digits and '_'",
                    options->namespace_name);
        return NULL;
    }
    NtHbase *hbase = g_new0(NtHbase, 1);
    hbase->store.methods = &methods;
    hbase->scheme = scheme;
    hbase->gateway = nt_gateway_new(options);
    /* Bulk work gets half of the connections, so that single calls seldom wait. */
    hbase->threads = nt_jobs_threads_new(MAX(options->connections / 2, 1));
    g_autoptr(NtStore) store = &hbase->store;
    if (!nt_gateway_greet(hbase->gateway, error) || !nt_hbase_prepare_tables(hbase, scheme, error))
        return NULL;
    return g_steal_pointer(&store);
}
