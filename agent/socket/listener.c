#include "agent/socket/listener.h"

#include "agent/platform.h"
#include "agent/socket/capture.h"
#include "lib/base/program.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/socket.h>

enum {
    LENGTH_BYTES = 4,
    CAPTURE_BYTES_MAX = 8 * 1024 * 1024,
    CLIENTS_MAX = 32,
    READ_BYTES = 256 * 1024,
    POLL_MS = 100,
    RECORD_DEVICES_MS = 2000,
};

typedef struct {
    int fd;
    GString *request, *answer; /* each with its length */
    gsize sent;
    gint64 active_ms;
    gboolean is_last_answer;
} Client;

struct NtListener {
    const NtAgentSettings *settings;
    NtCaptureDesk *desk;
    int fd;
    GPtrArray *clients;
    GThread *thread;
    gint cancelled;
};

static void free_client(gpointer data)
{
    Client *client = data;
    g_close(client->fd, NULL);
    g_string_free(client->request, TRUE);
    g_string_free(client->answer, TRUE);
    g_free(client);
}

/* Clients that hang must not use up the places, so the one that was quiet longest makes room. */
static void admit(NtListener *listener)
{
    int fd = accept(listener->fd, NULL, NULL);
    if (fd < 0) {
        g_usleep(1000UL * POLL_MS); /* out of descriptors, perhaps */
        return;
    }
    GPtrArray *clients = listener->clients;
    if (clients->len == CLIENTS_MAX) {
        Client *quietest = clients->pdata[0];
        for (guint i = 1; i < clients->len; i++)
            if (((Client *)clients->pdata[i])->active_ms < quietest->active_ms)
                quietest = clients->pdata[i];
        g_ptr_array_remove(clients, quietest);
    }
    Client client = {.fd = fd,
                     .request = g_string_new(NULL),
                     .answer = g_string_new(NULL),
                     .active_ms = nt_monotonic_ms()};
    g_ptr_array_add(clients, g_memdup2(&client, sizeof client));
}

/* Takes `answer`. Its members keep their order, so that "status" comes first. */
static void queue_answer(Client *client, json_t *answer)
{
    char *text = json_dumps(answer, JSON_COMPACT);
    guint32 length = GUINT32_TO_BE((guint32)strlen(text));
    nt_put(client->answer, &length, LENGTH_BYTES);
    g_string_append(client->answer, text);
    free(text);
    json_decref(answer);
    g_string_free(client->request, TRUE);
    client->request = g_string_new(NULL);
}

static gboolean would_wait(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static guint64 announced_bytes(const GString *request)
{
    return request->len < LENGTH_BYTES ? 0 : nt_load_be((guint8 *)request->str, LENGTH_BYTES);
}

/* These two return FALSE once the connection is over. */

static gboolean receive(NtListener *listener, Client *client)
{
    GString *request = client->request;
    gsize had = request->len;
    gsize wanted = MIN(LENGTH_BYTES + announced_bytes(request) - had, READ_BYTES);
    gssize got =
        recv(client->fd, g_string_set_size(request, had + wanted)->str + had, wanted, MSG_DONTWAIT);
    if (got == 0 || (got < 0 && !would_wait()))
        return FALSE;
    g_string_truncate(request, had + MAX(got, 0));

    guint64 bytes = announced_bytes(request);
    if (bytes > CAPTURE_BYTES_MAX) {
        g_autofree char *reason =
            g_strdup_printf("the capture is larger than the limit of %d bytes", CAPTURE_BYTES_MAX);
        queue_answer(client, nt_capture_refusal(reason));
        client->is_last_answer = TRUE;
    } else if (request->len == LENGTH_BYTES + bytes) {
        NtSlice capture = nt_slice(request->str + LENGTH_BYTES, bytes);
        queue_answer(client, nt_capture_desk_take(listener->desk, capture));
    }
    return TRUE;
}

static gboolean send_answer(Client *client)
{
    gssize sent = send(client->fd, client->answer->str + client->sent,
                       client->answer->len - client->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0)
        return would_wait();
    client->sent += sent;
    if (client->sent < client->answer->len)
        return TRUE;
    g_string_truncate(client->answer, client->sent = 0);
    return !client->is_last_answer;
}

static gboolean serve_client(NtListener *listener, Client *client, gboolean ready, gint64 polled_ms)
{
    if (!ready)
        return (!client->request->len && !client->answer->len) ||
               polled_ms - client->active_ms < 1000 * (gint64)listener->settings->stall_seconds;
    gboolean open = (client->answer->len || receive(listener, client)) &&
                    (!client->answer->len || send_answer(client));
    client->active_ms = nt_monotonic_ms();
    return open;
}

static void serve_ready_clients(NtListener *listener)
{
    GPtrArray *clients = listener->clients;
    GPollFD polled[CLIENTS_MAX + 1];
    guint count = clients->len;
    for (guint i = 0; i < count; i++) {
        const Client *client = clients->pdata[i];
        polled[i] = (GPollFD){client->fd, client->answer->len ? G_IO_OUT : G_IO_IN, 0};
    }
    polled[count] = (GPollFD){listener->fd, G_IO_IN, 0};
    if (g_poll(polled, count + 1, POLL_MS) < 0)
        return;
    gint64 polled_ms = nt_monotonic_ms();
    for (guint i = count; i-- > 0;)
        if (!serve_client(listener, clients->pdata[i], polled[i].revents != 0, polled_ms))
            g_ptr_array_remove_index(clients, i);
    if (polled[count].revents)
        admit(listener);
}

static gpointer serve(gpointer user_data)
{
    NtListener *listener = user_data;
    gint64 recorded_ms = nt_monotonic_ms();
    while (!g_atomic_int_get(&listener->cancelled)) {
        serve_ready_clients(listener);
        if (nt_monotonic_ms() - recorded_ms >= RECORD_DEVICES_MS) {
            nt_capture_desk_record_devices(listener->desk);
            recorded_ms = nt_monotonic_ms();
        }
    }
    nt_capture_desk_record_devices(listener->desk);
    return NULL;
}

NtListener *nt_listener_start(const NtAgentSettings *settings, GError **error)
{
    NtCaptureDesk *desk = nt_capture_desk_new(settings, error);
    int fd = desk ? nt_socket_listen(settings->socket, settings->socket_group, error) : -1;
    if (fd < 0) {
        g_clear_pointer(&desk, nt_capture_desk_free);
        return NULL;
    }
    NtListener *listener = g_new(NtListener, 1);
    *listener = (NtListener){.settings = settings,
                             .desk = desk,
                             .fd = fd,
                             .clients = g_ptr_array_new_with_free_func(free_client)};
    listener->thread = g_thread_new("socket", serve, listener);
    return listener;
}

void nt_listener_free(NtListener *listener)
{
    g_atomic_int_set(&listener->cancelled, TRUE);
    g_thread_join(listener->thread);
    g_unlink(listener->settings->socket);
    g_close(listener->fd, NULL);
    g_ptr_array_unref(listener->clients);
    nt_capture_desk_free(listener->desk);
    g_free(listener);
}
