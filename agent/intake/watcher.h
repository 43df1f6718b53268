/* The thread that scans the inbox, so that a large file or a full spool holds up no delivery. */
#pragma once

#include "agent/settings.h"

typedef struct NtWatcher NtWatcher;

/* Borrows its arguments. The thread opens the spool for itself. */
NtWatcher *nt_watcher_start(const NtAgentSettings *settings, const NtSigningKey *key);
/* Stops the thread, and waits for it. */
void nt_watcher_free(NtWatcher *watcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtWatcher, nt_watcher_free)

/* When the last clean scan began, on the wall clock; 0 if there has been none. */
gint64 nt_watcher_clean_scan_ms(NtWatcher *watcher);
