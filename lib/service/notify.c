#include "lib/service/notify.h"

#include <glib.h>
#ifdef NT_WITH_SYSTEMD
#include <systemd/sd-daemon.h>
#endif

enum {
    EXTEND_EVERY_US = 2 * G_USEC_PER_SEC
};

static GThread *extender;
static GAsyncQueue *start_is_over;

static void notify(const char *state G_GNUC_UNUSED)
{
#ifdef NT_WITH_SYSTEMD
    sd_notify(0, state);
#endif
}

static void notify_with_status(const char *state, const char *status)
{
    /* A line break would begin another state. */
    g_autofree char *line = g_strdelimit(g_utf8_make_valid(status, -1), "\r\n", ' ');
    g_autofree char *message = g_strconcat(state, "STATUS=", line, NULL);
    notify(message);
}

/* On a thread, because opening a store is one long call. */
static gpointer extend_start(gpointer user_data G_GNUC_UNUSED)
{
    do
        notify("EXTEND_TIMEOUT_USEC=60000000");
    while (!g_async_queue_timeout_pop(start_is_over, EXTEND_EVERY_US));
    return NULL;
}

static void end_start(void)
{
    if (!extender)
        return;
    g_async_queue_push(start_is_over, extender);
    g_thread_join(g_steal_pointer(&extender));
    g_clear_pointer(&start_is_over, g_async_queue_unref);
}

void nt_notify_starting(const char *status)
{
    nt_notify_status(status);
    if (extender)
        return;
    start_is_over = g_async_queue_new();
    extender = g_thread_new("start", extend_start, NULL);
}

void nt_notify_ready(const char *status)
{
    end_start();
    notify_with_status("READY=1\n", status);
}

void nt_notify_status(const char *status)
{
    notify_with_status("", status);
}

void nt_notify_reloading(void)
{
    g_autofree char *state =
        g_strdup_printf("RELOADING=1\nMONOTONIC_USEC=%" G_GINT64_FORMAT, g_get_monotonic_time());
    notify(state);
}

void nt_notify_stopping(void)
{
    static gboolean told;
    end_start();
    if (!told)
        notify_with_status("STOPPING=1\n", "stopping");
    told = TRUE;
}
