/* A progress bar on standard error. It shows only on a terminal, and only once work is slow. */
#pragma once

#include <glib.h>

typedef struct NtProgress NtProgress;

NtProgress *nt_progress_new(const char *label);
/* Cheap enough for any loop. A `total` of 0 means that it is not known. */
void nt_progress_update(NtProgress *progress, guint64 done, guint64 total);
/* Wipes the bar, so that a message can take its line. The next update draws it again. */
void nt_progress_hide(NtProgress *progress);
void nt_progress_free(NtProgress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtProgress, nt_progress_free)
