/* Temporary files for what does not fit in memory. */
#pragma once

#include <glib.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* A private file in TMPDIR that has no name, so it goes when it is closed. The caller closes the
 * result. */
FILE *nt_scratch_open(GError **error);
