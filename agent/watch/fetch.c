#include "agent/watch/fetch.h"

#include "agent/platform.h"
#include "agent/redact.h"
#include "lib/base/error.h"
#include "lib/base/program.h"
#include "lib/watch/download.h"
#include "lib/watch/index.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

enum {
    /* A receipt that names the same edition as the last is acted on no more often than this. */
    SAME_EDITION_MS = 5000,
    RESTARTS_MAX = 5,
};

struct NtFetch {
    NtWire wire;
    NtRoute route;
    char *part_path, *lock_path;
    gint64 settled_edition, settled_sink_ms; /* of the last receipt that was acted on */

    /* Of a download. The lock keeps other processes off the part file. */
    NtLock *lock;
    FILE *part;
    NtDigest request_digest;
    gint64 edition;
    guint64 offset;
    guint restarts;
};

NtFetch *nt_fetch_new(const NtAgentSettings *settings, const NtSigningKey *key)
{
    const NtHttpOptions options = {.ca_file = settings->ca_file,
                                   .stall_seconds = settings->stall_seconds,
                                   .reply_bytes_max = NT_ENVELOPE_BYTES_MAX};
    NtFetch *fetch = g_new(NtFetch, 1);
    *fetch = (NtFetch){
        .wire = {settings, key, nt_http_new(&options)},
        .route = {g_strv_length((char **)settings->urls), settings->retry_ms_max},
        .part_path = g_strconcat(settings->watchlist, ".part", NULL),
        .lock_path = g_strconcat(settings->watchlist, ".lock", NULL),
    };
    return fetch;
}

static void end_download(NtFetch *fetch)
{
    g_clear_pointer(&fetch->part, fclose);
    if (fetch->lock)
        g_unlink(fetch->part_path);
    g_clear_pointer(&fetch->lock, nt_lock_free);
}

void nt_fetch_free(NtFetch *fetch)
{
    end_download(fetch);
    nt_http_free(fetch->wire.http);
    g_free(fetch->part_path);
    g_free(fetch->lock_path);
    g_free(fetch);
}

static void ask(NtFetch *fetch)
{
    g_autoptr(GBytes) request = nt_watch_request_encode(fetch->offset);
    fetch->request_digest = nt_digest(nt_slice_of_bytes(request));
    nt_wire_post_watch_request(&fetch->wire, fetch->route.url, nt_slice_of_bytes(request));
}

static gboolean start_from_the_top(NtFetch *fetch, GError **error)
{
    g_clear_pointer(&fetch->part, fclose);
    if (!(fetch->part = nt_file_create_private(fetch->part_path, error)))
        return FALSE;
    fetch->offset = 0;
    ask(fetch);
    return TRUE;
}

/* It starts nothing while another process is downloading. */
static gboolean start_download(NtFetch *fetch, GError **error)
{
    g_autoptr(NtLock) lock = nt_lock_open(fetch->lock_path, error);
    if (!lock || !nt_lock_try(lock, NT_LOCK_EXCLUSIVE))
        return lock != NULL;
    fetch->lock = g_steal_pointer(&lock);
    fetch->restarts = 0;
    return start_from_the_top(fetch, error);
}

static gboolean install(NtFetch *fetch, GError **error)
{
    if (fflush(fetch->part) != 0 || g_fsync(fileno(fetch->part)) != 0)
        return nt_fail_errno(error, fetch->part_path);
    g_clear_pointer(&fetch->part, fclose);
    g_autoptr(NtWatchIndex) index = nt_watch_index_open(fetch->part_path, error);
    if (!index)
        return FALSE;
    guint entries = nt_watch_index_entries(index);
    g_clear_pointer(&index, nt_watch_index_free);
    if (!nt_file_rename(fetch->part_path, fetch->wire.settings->watchlist, error))
        return FALSE;
    g_message("the watchlist now has %u %s", entries, entries == 1 ? "entry" : "entries");
    end_download(fetch);
    return TRUE;
}

static gboolean take_page(NtFetch *fetch, const NtReply *reply, GError **error)
{
    NtEnvelope envelope;
    NtWatchPageHead head;
    if (!nt_wire_open(&fetch->wire, reply, NT_ENVELOPE_WATCH_PAGE, &envelope, error))
        return FALSE;
    g_autoptr(GBytes) bytes = nt_watch_page_decode(envelope.content, &head, error);
    if (!bytes)
        return FALSE;
    if (memcmp(&head.request_digest, &fetch->request_digest, sizeof(NtDigest)) != 0)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "the page answers another request");
    if (fetch->offset && head.edition != fetch->edition)
        return ++fetch->restarts <= RESTARTS_MAX
                   ? start_from_the_top(fetch, error)
                   : nt_fail(error, NT_ERROR_UNAVAILABLE, "it keeps changing");

    NtSlice page = nt_slice_of_bytes(bytes);
    if (page.len == 0)
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "the sink sent an empty page");
    if (fwrite(page.data, 1, page.len, fetch->part) != page.len)
        return nt_fail_errno(error, fetch->part_path);
    fetch->edition = head.edition;
    fetch->offset += page.len;
    if (fetch->offset >= head.total_bytes)
        return install(fetch, error);
    ask(fetch);
    return TRUE;
}

static gboolean is_current(const char *path, gint64 edition)
{
    if (edition == 0)
        return g_unlink(path) == 0 || errno == ENOENT;
    g_autoptr(NtWatchIndex) index = nt_watch_index_open(path, NULL);
    if (!index || nt_watch_index_edition(index) != edition)
        return FALSE;
    g_utime(path, NULL);
    return TRUE;
}

static gboolean is_news(const NtFetch *fetch, const NtRoundsState *heard)
{
    return heard->sink_ms && (heard->watch_edition != fetch->settled_edition ||
                              ABS(heard->sink_ms - fetch->settled_sink_ms) >= SAME_EDITION_MS);
}

static void settle(NtFetch *fetch, const NtRoundsState *heard)
{
    fetch->settled_edition = heard->watch_edition;
    fetch->settled_sink_ms = heard->sink_ms;
    nt_route_succeeded(&fetch->route);
}

gboolean nt_fetch_step(NtFetch *fetch, const NtRoundsState *heard, int wait_ms)
{
    g_autoptr(GError) error = NULL;
    if (!fetch->part && !is_news(fetch, heard))
        return FALSE;
    if (!fetch->part && nt_monotonic_ms() >= fetch->route.retry_at_ms) {
        if (is_current(fetch->wire.settings->watchlist, heard->watch_edition)) {
            settle(fetch, heard);
            return FALSE;
        }
        start_download(fetch, &error);
    }
    g_autoptr(NtReply) reply = error ? NULL : nt_http_wait(fetch->wire.http, wait_ms);
    if (reply && take_page(fetch, reply, &error) && !fetch->part) {
        settle(fetch, heard);
        /* If that was not the edition of the last receipt, the next receipt decides. */
        return FALSE;
    }
    if (error) {
        if (fetch->route.failures == 0)
            nt_agent_log("cannot update the watchlist: %s", error->message);
        end_download(fetch);
        nt_route_failed(&fetch->route, nt_monotonic_ms());
    }
    return fetch->route.failures < fetch->route.urls;
}
