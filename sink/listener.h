/* A listening TCP socket. */
#pragma once

#include <glib.h>

/* The descriptor, or -1 with an error that names the numeric `address` and the port. */
int nt_listen(const char *address, guint16 port, GError **error);
