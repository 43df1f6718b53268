/* The devices whose coverage must stand still, because something of theirs may be unread. */
#pragma once

#include "agent/folders.h"
#include "agent/spool/db.h"

typedef struct {
    gboolean all;
    GHashTable *devices; /* a set of names, borrowed from rules */
} NtHolds;

void nt_holds_reset(NtHolds *holds);
void nt_holds_clear(NtHolds *holds);

/* Holds each device that a file under these rules can be from: any, unless they set `device`. */
void nt_holds_add_file(NtHolds *holds, const NtRules *rules);
/* The same for a folder, with the rules of its subfolders. */
void nt_holds_add_folder(NtHolds *holds, const NtRules *rules);
gboolean nt_holds_have(const NtHolds *holds, const char *device);

/* The names of the spool's devices that are not held, and not yet complete through their latest
 * capture. The caller frees the result. */
GPtrArray *nt_holds_list_released(const NtHolds *holds, NtDb *db);
