#include "lib/base/error.h"
#include "lib/base/log.h"
#include "lib/base/program.h"
#include "lib/service/notify.h"
#include "sink/api/routes.h"
#include "sink/flume/server.h"
#include "sink/http/server.h"
#include "sink/intake/intake.h"
#include "sink/service/check.h"
#include "sink/service/reload.h"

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

static sigset_t signal_set(gboolean with_reload)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    if (with_reload)
        sigaddset(&signals, SIGHUP);
    return signals;
}

/* The signal that came within a second, or 0. */
static int await_signal(gboolean with_reload)
{
    sigset_t signals = signal_set(with_reload);
    nt_log_tick();
    int number = sigtimedwait(&signals, NULL, &(struct timespec){.tv_sec = 1});
    return number > 0 ? number : 0;
}

/* HBase may well start after us, so it is waited for. FALSE without an error: asked to stop. */
static gboolean open_store(NtSink *sink, GError **error)
{
    g_autofree char *last_status = NULL;
    nt_notify_starting("opening the store");
    do {
        g_autoptr(GError) fault = NULL;
        if (nt_sink_open(sink, &fault))
            return TRUE;
        if (!sink->config->on_hbase || fault->code != NT_ERROR_UNAVAILABLE) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return FALSE;
        }
        char *status = g_strconcat("waiting for the store: ", fault->message, NULL);
        if (g_strcmp0(last_status, status) != 0) {
            g_warning("%s", status);
            nt_notify_status(status);
        }
        g_free(last_status);
        last_status = status;
    } while (!await_signal(FALSE));
    return FALSE;
}

static void serve_until_stopped(NtSink *sink, const char *config_path)
{
    g_autofree char *ready =
        g_strdup_printf("ready on %s port %u", sink->config->http_address, sink->config->http_port);
    g_message("%s", ready);
    nt_notify_ready(ready);
    for (int number; (number = await_signal(TRUE)) == 0 || number == SIGHUP;) {
        if (number != SIGHUP)
            continue;
        nt_notify_reloading();
        g_autofree char *remark = nt_sink_reload(sink, config_path);
        g_autofree char *status = g_strconcat(ready, remark, NULL);
        nt_notify_ready(status);
    }
    g_message("stopping");
}

static gboolean run(const char *config_path, GError **error)
{
    /* Before any thread starts, so that only this one takes them. */
    sigset_t signals = signal_set(TRUE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    nt_log_limit_repeats(NT_LOG_INFO);

    NtSinkConfig *config = nt_sink_config_load(config_path, error);
    if (!config)
        return FALSE;
    nt_sink_warn_of_certificate(config);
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
    if (open_store(sink, error))
        serve_until_stopped(sink, config_path);
    nt_notify_stopping();
    return !*error;
}

static gboolean check(const char *config_path, gboolean with_connection, GError **error)
{
    g_autoptr(NtSinkConfig) config = nt_sink_config_load(config_path, error);
    if (!config || !nt_sink_check_files(config, error))
        return FALSE;
    nt_sink_warn_of_certificate(config);
    g_print("%s is good\n", config_path);
    return !with_connection || nt_sink_check_store(config, error);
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
    gboolean show_version = FALSE, check_only = FALSE, check_connection = FALSE;
    const GOptionEntry entries[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &config_path, "The sink's configuration", "FILE"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &check_only,
         "Check the configuration and the files that it names, and exit", NULL},
        {"check-connection", 0, 0, G_OPTION_ARG_NONE, &check_connection,
         "As --check, and try the store", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &show_version, "Print the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) options = g_option_context_new(NULL);
    g_option_context_set_summary(
        options, "Stores the blocks that agents and Flume deliver, and "
                 "answers queries, until SIGTERM or SIGINT. SIGHUP reloads the configuration.");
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
    gboolean done = check_only || check_connection ? check(config_path, check_connection, &error)
                                                   : run(config_path, &error);
    return done ? NT_EXIT_DONE : nt_program_fail(error);
}
