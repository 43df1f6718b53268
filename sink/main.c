#include "lib/base/error.h"
#include "lib/base/program.h"
#include "sink/api/routes.h"
#include "sink/flume/server.h"
#include "sink/http/server.h"
#include "sink/intake/intake.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

/* jemalloc would give each large answer back to the system at once, and fault the next one in.
 * Its usual cache for each thread would cost a quarter of a megabyte for each agent that is
 * connected. */
const char *malloc_conf =
    "oversize_threshold:0,background_thread:true,dirty_decay_ms:3000,tcache_max:1024,"
    "tcache_nslots_small_max:20";

static gboolean deliver(const NtSlice *bodies, gsize count, gpointer user_data, GError **error)
{
    NtSink *sink = user_data;
    return nt_sink_check_open(sink, error) &&
           nt_intake_events(sink->intake, bodies, count, NULL, error);
}

static gboolean await_stop(const sigset_t *stop_signals, time_t seconds)
{
    return sigtimedwait(stop_signals, NULL, &(struct timespec){.tv_sec = seconds}) > 0;
}

/* HBase may well start after us, so it is waited for. */
static gboolean serve_until_stopped(NtSink *sink, const sigset_t *stop_signals, GError **error)
{
    g_autofree char *last_cause = NULL;
    for (;;) {
        g_autoptr(GError) fault = NULL;
        if (nt_sink_open(sink, &fault))
            break;
        if (!sink->config->on_hbase || fault->code != NT_ERROR_UNAVAILABLE) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return FALSE;
        }
        if (g_strcmp0(last_cause, fault->message) != 0)
            g_warning("waiting for the store: %s", fault->message);
        g_free(last_cause);
        last_cause = g_strdup(fault->message);
        if (await_stop(stop_signals, 1))
            return TRUE;
    }
    g_message("ready on %s port %u", sink->config->http_address, sink->config->http_port);
    while (!await_stop(stop_signals, 3600))
        continue;
    g_message("stopping");
    return TRUE;
}

static gboolean run(const char *config_path, GError **error)
{
    /* Before any thread starts, so that only this one takes them. */
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);

    g_autoptr(NtSinkConfig) config = nt_sink_config_load(config_path, error);
    if (!config)
        return FALSE;
    g_autoptr(NtSink) sink = nt_sink_new(config);
    g_autoptr(NtHttpServer) http = nt_http_server_start(sink, nt_routes, error);
    if (!http)
        return FALSE;
    g_autoptr(NtFlumeServer) flume = NULL;
    if (config->flume_port) {
        flume =
            nt_flume_server_start(config->flume_address, config->flume_port, deliver, sink, error);
        if (!flume)
            return FALSE;
    }
    return serve_until_stopped(sink, &stop_signals, error);
}

/* Each agent holds a connection, and each of the store's files a descriptor. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int main(int argc, char **argv)
{
    nt_program_init("notetrail-sink");
    g_autofree char *config_path = NULL;
    gboolean show_version = FALSE;
    const GOptionEntry entries[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &config_path, "The sink's configuration", "FILE"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &show_version, "Print the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) options = g_option_context_new(NULL);
    g_option_context_set_summary(options, "Stores the blocks that agents and Flume deliver, and "
                                          "answers queries, until SIGTERM or SIGINT.");
    g_option_context_add_main_entries(options, entries, NULL);

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(options, &argc, &argv, &error))
        return nt_program_fail(error);
    if (show_version) {
        g_print("notetrail-sink " NT_VERSION "\n");
        return NT_EXIT_DONE;
    }
    if (!config_path || argc > 1) {
        g_message("usage: notetrail-sink -c DIR/sink.conf");
        return NT_EXIT_ERROR;
    }
    umask(077);
    raise_descriptor_limit();
    return run(config_path, &error) ? NT_EXIT_DONE : nt_program_fail(error);
}
