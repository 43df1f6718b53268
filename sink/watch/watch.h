/* A sink's copy of the watchlists, and its background work on alerts. Any thread may call.
 *
 * No sighting may fall between the history check of a new entry and intake's knowing of it. So the
 * check starts only once this sink's older copies are out of use and, where there may be other
 * sinks, NT_WATCH_GRACE_MS after the entry was seen. Intake that outlasts the grace looks again. */
#pragma once

#include "sink/watch/snapshot.h"
#include "sink/work/worker.h"

enum {
    NT_WATCH_FRESH_MS = 1000,
    NT_WATCH_GRACE_MS = 3000,
};

NtWatch *nt_watch_new(NtStore *store);
void nt_watch_free(NtWatch *watch);

/* A copy that was current at most NT_WATCH_FRESH_MS ago. */
NtWatchSnapshot *nt_watch_get(NtWatch *watch, GError **error);
/* Makes the next call read the registry. */
void nt_watch_outdate(NtWatch *watch);

/* Intake's hold on a copy, from before it matches until its notes are durable. */
typedef struct {
    NtWatch *watch;
    NtWatchSnapshot *snapshot;
    gint64 current_ms; /* monotonic: when it was last known to be current */
    guint64 generation;
} NtWatchUse;

gboolean nt_watch_use_begin(NtWatch *watch, NtWatchUse *use, GError **error);
/* After the commit: whether the notes must be matched again, against a newer copy. */
gboolean nt_watch_use_check(const NtWatchUse *use, gboolean *overtaken, GError **error);
void nt_watch_use_end(NtWatchUse *use);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NtWatchUse, nt_watch_use_end)

gboolean nt_watch_older_copies_in_use(NtWatch *watch);

extern const NtWork nt_history_work, nt_webhook_work, nt_reporters_work;
