/* Host names. */
#pragma once

#include <glib.h>

gboolean nt_host_is_loopback(const char *host);
