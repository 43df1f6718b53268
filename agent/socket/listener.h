/* The local socket for ATM software, and the thread that serves it. Each way, a message is its
 * length in four bytes, the most significant first, and then that many bytes. */
#pragma once

#include "agent/settings.h"

typedef struct NtListener NtListener;

/* Borrows `settings`. It replaces a socket that nobody listens on, and no other file. */
NtListener *nt_listener_start(const NtAgentSettings *settings, GError **error);
/* Stops the thread, waits for it, and removes the socket. */
void nt_listener_free(NtListener *listener);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtListener, nt_listener_free)
