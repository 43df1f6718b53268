/* Integer codes for the names that recur in keys and cells. A code is never reused.
 *
 * The registry holds the names as pages, each written once by compare-and-set under its first
 * code, so any number of new names cost one write and several sinks agree. Any thread may call. */
#pragma once

#include "lib/store/store.h"

/* A name's first byte. Stored. */
typedef enum {
    NT_NAME_BRANCH = 'b',
    NT_NAME_DEVICE = 'd',
    NT_NAME_NOTE_TYPE = 't', /* currency, value and edition, each with its length */
} NtNameKind;

typedef struct NtNames NtNames;

NtNames *nt_names_new(NtStore *store);
void nt_names_free(NtNames *names);

/* Loads the names that other sinks have added. */
gboolean nt_names_refresh(NtNames *names, GError **error);

/* The code, or 0 if this sink has not loaded the name. */
guint32 nt_names_code(NtNames *names, NtNameKind kind, NtSlice text);

/* Sets `text`, which lives as long as `names`, refreshing if it must. */
gboolean nt_names_text(NtNames *names, guint64 code, NtSlice *text, GError **error);

/* The loaded names of a kind, as NtSlice, in order of their codes. The caller frees the result. */
GArray *nt_names_list(NtNames *names, NtNameKind kind);

/* A set of names to add. The caller frees the result. */
GHashTable *nt_name_set_new(void);
void nt_name_set_add(GHashTable *set, NtNameKind kind, NtSlice text);
/* Gives each name in the set a durable code, unless it has one. */
gboolean nt_names_add(NtNames *names, GHashTable *set, GError **error);
