/* Matches captures against the agent's copy of the watchlists, which needs no network. */
#pragma once

#include "lib/watch/index.h"

typedef struct {
    const char *path;
    NtWatchIndex *index; /* NULL: there is no list */
    gboolean complained;
} NtLookout;

void nt_lookout_clear(NtLookout *lookout);
/* Takes up the file's present edition. Call it before each input. */
void nt_lookout_refresh(NtLookout *lookout);
/* A file that does not read back is logged and removed, so that it is downloaded again. */
void nt_lookout_match(NtLookout *lookout, const NtRecord *record, NtWatchHitFunc hit,
                      gpointer user_data);

/* One line for people, for g_free(). */
char *nt_hit_describe(const NtRecord *record, const NtWatchHit *hit);
