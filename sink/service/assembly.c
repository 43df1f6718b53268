#include "sink/service/assembly.h"

#include "sink/access/first_members.h"
#include "sink/intake/intake.h"
#include "sink/shared/meters.h"
#include "sink/watch/watch.h"

NtSink *nt_sink_new(NtSinkConfig *config)
{
    NtSink *sink = g_new0(NtSink, 1);
    sink->meters = nt_meters_new();
    sink->configs = g_ptr_array_new_with_free_func((GDestroyNotify)nt_sink_config_free);
    nt_sink_adopt(sink, config);
    return sink;
}

void nt_sink_adopt(NtSink *sink, NtSinkConfig *config)
{
    g_ptr_array_add(sink->configs, config);
    sink->config = config;
}

gboolean nt_sink_open(NtSink *sink, GError **error)
{
    const NtSinkConfig *config = sink->config;
    NtStore *store = config->on_hbase ? nt_hbase_open(&config->hbase, config->scheme, error)
                                      : nt_embedded_open(&config->embedded, config->scheme, error);
    g_autoptr(NtTables) tables = store ? nt_tables_open(store, config->scheme, error) : NULL;
    if (!tables || !nt_enrol_first_members(store, config, error))
        return FALSE;

    sink->tables = g_steal_pointer(&tables);
    sink->writer = nt_writer_new(store);
    sink->set_aside = nt_set_aside_new(store);
    sink->directory = nt_directory_new(store);
    sink->watch = nt_watch_new(store);
    sink->intake = nt_intake_new(sink);
    sink->audit_log = nt_audit_log_new(store, &config->key);
    sink->requests = nt_limiter_new(1000);
    sink->failures = nt_limiter_new(60L * 1000);
    sink->logins = nt_limiter_new(60L * 1000);
    sink->atlas = nt_atlas_cache_new(store);
    g_atomic_pointer_set(&sink->workers, nt_workers_start(sink, nt_works));
    g_atomic_int_set(&sink->is_open, TRUE);
    return TRUE;
}

void nt_sink_free(NtSink *sink)
{
    g_clear_pointer(&sink->workers, nt_workers_stop);
    g_clear_pointer(&sink->atlas, nt_atlas_cache_free);
    g_clear_pointer(&sink->logins, nt_limiter_free);
    g_clear_pointer(&sink->failures, nt_limiter_free);
    g_clear_pointer(&sink->requests, nt_limiter_free);
    g_clear_pointer(&sink->audit_log, nt_audit_log_close);
    g_clear_pointer(&sink->intake, nt_intake_free);
    g_clear_pointer(&sink->watch, nt_watch_free);
    g_clear_pointer(&sink->directory, nt_directory_free);
    g_clear_pointer(&sink->set_aside, nt_set_aside_free);
    g_clear_pointer(&sink->writer, nt_writer_free);
    g_clear_pointer(&sink->tables, nt_tables_close);
    nt_meters_free(sink->meters);
    g_ptr_array_unref(sink->configs);
    g_free(sink);
}
