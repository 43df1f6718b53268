#include "sink/shared/meters.h"

#include "lib/base/program.h"

#include <sys/statvfs.h>

enum {
    STATUSES = 600
};

typedef struct {
    char labels[96];
    NtHistogram durations;
    guint64 by_status[STATUSES];
} RouteMeter;

NtMeters *nt_meters_new(void)
{
    NtMeters *meters = g_new0(NtMeters, 1);
    meters->started_ms = nt_now_ms();
    g_mutex_init(&meters->lock);
    meters->routes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    meters->work_faults = g_hash_table_new(g_str_hash, g_str_equal);
    meters->survey = g_string_new(NULL);
    return meters;
}

void nt_meters_free(NtMeters *meters)
{
    g_string_free(meters->survey, TRUE);
    g_hash_table_unref(meters->work_faults);
    g_hash_table_unref(meters->routes);
    g_mutex_clear(&meters->lock);
    g_free(meters);
}

void nt_meters_count_request(NtMeters *meters, gconstpointer route, const char *method,
                             const char *path, guint status, gint64 duration_us)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&meters->lock);
    RouteMeter *meter = g_hash_table_lookup(meters->routes, route);
    if (!meter) {
        meter = g_new0(RouteMeter, 1);
        g_snprintf(meter->labels, sizeof meter->labels, "method=\"%s\",route=\"%s\"", method, path);
        g_hash_table_insert(meters->routes, (gpointer)route, meter);
    }
    meter->by_status[status % STATUSES]++;
    nt_histogram_add(&meter->durations, duration_us);
}

void nt_meters_count_work(NtMeters *meters, const char *work, gboolean failed)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&meters->lock);
    gsize faults = GPOINTER_TO_SIZE(g_hash_table_lookup(meters->work_faults, work)) + failed;
    g_hash_table_insert(meters->work_faults, (gpointer)work, GSIZE_TO_POINTER(faults));
}

void nt_meters_set_survey(NtMeters *meters, GString *families)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&meters->lock);
    g_string_free(meters->survey, TRUE);
    meters->survey = families;
}

NtMetricsText nt_sink_metrics_text(GString *out)
{
    return (NtMetricsText){.out = out, .prefix = "notetrail_sink_"};
}

static void put_statuses(gpointer route G_GNUC_UNUSED, gpointer value, gpointer text)
{
    const RouteMeter *meter = value;
    for (guint status = 0; status < STATUSES; status++) {
        if (!meter->by_status[status])
            continue;
        g_autofree char *labels = g_strdup_printf("%s,status=\"%u\"", meter->labels, status);
        nt_metrics_sample(text, labels, (double)meter->by_status[status]);
    }
}

static void put_durations(gpointer route G_GNUC_UNUSED, gpointer value, gpointer text)
{
    const RouteMeter *meter = value;
    nt_metrics_histogram(text, meter->labels, &meter->durations);
}

static void put_work_faults(gpointer work, gpointer faults, gpointer text)
{
    g_autofree char *labels = g_strdup_printf("work=\"%s\"", (const char *)work);
    nt_metrics_sample(text, labels, (double)GPOINTER_TO_SIZE(faults));
}

static void put_guarded(NtMetricsText *text, NtMeters *meters)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&meters->lock);
    nt_metrics_begin(text, "requests_total", "HTTP requests answered.");
    g_hash_table_foreach(meters->routes, put_statuses, text);
    nt_metrics_begin(text, "request_duration_seconds", "From a request's last byte to its answer.");
    g_hash_table_foreach(meters->routes, put_durations, text);
    nt_metrics_begin(text, "work_faults_total", "Runs of background work that failed.");
    g_hash_table_foreach(meters->work_faults, put_work_faults, text);
    g_string_append(text->out, meters->survey->str);
}

static void put_intake(NtMetricsText *text, const NtMeters *meters)
{
    nt_metrics_single(text, "blocks_stored_total", (double)meters->blocks,
                      "Blocks stored and given a receipt, resent ones included.");
    nt_metrics_single(text, "records_stored_total", (double)meters->records,
                      "Records stored from blocks, captures and imports, resent ones included.");
    nt_metrics_single(text, "events_set_aside_total", (double)meters->set_aside,
                      "Deliveries that could not be stored whole.");
    nt_metrics_single(text, "intake_faults_total", (double)meters->intake_faults,
                      "Deliveries that failed because of the store, and must be sent again.");
}

static void put_store(NtMetricsText *text, NtSink *sink)
{
    const NtMeters *meters = sink->meters;
    nt_metrics_single(text, "store_up", meters->store_is_up,
                      "Whether the store took the last test write.");
    nt_metrics_single(text, "store_write_faults_total", (double)meters->write_faults,
                      "Writes of intake that failed.");
    nt_metrics_begin(text, "store_write_duration_seconds",
                     "How long intake waited for a write to be durable.");
    nt_metrics_histogram(text, NULL, &meters->writes);
    nt_metrics_single(text, "store_waiting_bytes",
                      nt_sink_check_open(sink, NULL) ? (double)nt_writer_bytes(sink->writer) : 0,
                      "Cells that are not durable yet.");
    struct statvfs disk;
    if (sink->config->on_hbase || statvfs(sink->config->embedded.path, &disk) != 0)
        return;
    nt_metrics_single(text, "disk_free_bytes", (double)disk.f_bavail * (double)disk.f_frsize,
                      "Room on the embedded store's disk.");
    nt_metrics_single(text, "disk_size_bytes", (double)disk.f_blocks * (double)disk.f_frsize,
                      "The size of the embedded store's disk.");
}

void nt_meters_write(NtSink *sink, GString *out)
{
    NtMeters *meters = sink->meters;
    NtMetricsText text = nt_sink_metrics_text(out);
    nt_metrics_begin(&text, "build_info", "The release.");
    nt_metrics_sample(&text, "version=\"" NT_VERSION "\"", 1);
    nt_metrics_single(&text, "start_timestamp_seconds", (double)meters->started_ms / 1000,
                      "When this run began.");
    const NtTlsIdentity *tls = sink->config->tls;
    if (tls)
        nt_metrics_single(&text, "certificate_expiry_timestamp_seconds", (double)tls->valid_until,
                          "When the certificate being served expires.");
    put_intake(&text, meters);
    put_store(&text, sink);
    nt_metrics_single(&text, "audit_faults_total", (double)meters->audit_faults,
                      "Requests refused because the audit log could not be written.");
    put_guarded(&text, meters);
}
