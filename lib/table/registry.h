/* The registry table: everything that is not a sighting.
 *
 * A row is a kind, a hash of a name, and up to 31 more bytes. An entry is a JSON object in such a
 * row, changed only by compare-and-set, so that several sinks agree. Any thread may call. */
#pragma once

#include "lib/base/json.h"
#include "lib/store/store.h"

/* Stored: add kinds, never change one. */
typedef enum {
    NT_KIND_JOB = '1', /* below NT_KIND_LOWEST, and so in no backup */
    NT_KIND_JOB_DATA = '2',
    NT_KIND_RETENTION = '7',
    NT_KIND_EXPIRED = 'E',
    NT_KIND_AUDIT_ENTRIES = 'K', /* below its anchors, which a backup must copy first */
    NT_KIND_AUDIT_END = 'L',
    NT_KIND_AUDIT_START = 'M',
    NT_KIND_LOGIN_ATTEMPTS = 'T',
    /* A backup copies these from the last to the first, and all of them after the receipts. */
    NT_KIND_SHARED_DEVICE = 'U',
    NT_KIND_ALERT = 'V',
    NT_KIND_ALERT_UNSENT = 'W',
    NT_KIND_REPORTER = 'X',
    NT_KIND_WATCH_PAGE = 'Y',
    NT_KIND_WATCHLIST = 'Z',
    NT_KIND_AGENT = 'a',
    NT_KIND_BRANCH = 'b',
    NT_KIND_DEVICE = 'd',
    NT_KIND_EDITION = 'e',
    NT_KIND_FORMAT = 'f',
    NT_KIND_HEALTH = 'h',
    NT_KIND_ALIAS = 'i',
    NT_KIND_LEASE = 'l',
    NT_KIND_NAMES = 'n',
    NT_KIND_RECEIPT = 'r',
    NT_KIND_AGENT_STATE = 's',
    NT_KIND_TOKEN = 't',
    NT_KIND_USER = 'u',
    NT_KIND_SET_ASIDE = 'x',
    NT_KIND_SET_ASIDE_BODY = 'y',
} NtKind;

enum {
    NT_KIND_LOWEST = 'A',
    NT_KIND_HIGHEST = 'z',
};

/* Whether rows of this kind mean the same in another store, and so belong in a backup. */
static inline gboolean nt_kind_is_portable(guint8 kind)
{
    return kind >= NT_KIND_LOWEST && kind <= NT_KIND_HIGHEST && kind != NT_KIND_FORMAT &&
           kind != NT_KIND_HEALTH && kind != NT_KIND_LEASE && kind != NT_KIND_NAMES;
}

enum {
    NT_REGISTRY_NAME_END = 17
}; /* where a row's further bytes start */

typedef struct {
    guint8 bytes[NT_REGISTRY_ROW_BYTES];
} NtRegistryRow;

/* A NULL name leaves zeros. */
NtRegistryRow nt_registry_row(NtKind kind, const char *name);

/* Reads, from the row `start` on, every cell whose row shares its first `shared` bytes. */
gboolean nt_registry_scan(NtStore *store, const NtRegistryRow *start, gsize shared,
                          NtCellFunc found, gpointer user_data, GError **error);

/* Sets `*value` to the row's one cell, or to NULL if there is none. */
gboolean nt_registry_read(NtStore *store, const NtRegistryRow *row, GBytes **value, GError **error);

/* Sets `*entry` to a new reference, or to NULL if there is none. */
gboolean nt_registry_get(NtStore *store, NtKind kind, const char *name, json_t **entry,
                         GError **error);

/* Changes `entry`, which is empty if there is none yet. It runs again if another writer came
 * first, so it must have no other effect. FALSE, with the error set, leaves the entry alone. */
typedef gboolean (*NtEditFunc)(json_t *entry, gpointer user_data, GError **error);
gboolean nt_registry_edit(NtStore *store, NtKind kind, const char *name, NtEditFunc edit,
                          gpointer user_data, GError **error);

/* Stores `entry` unless there is one already. */
gboolean nt_registry_ensure(NtStore *store, NtKind kind, const char *name, json_t *entry,
                            GError **error);

/* A JSON array of every entry of a kind, in no useful order. The caller frees the result. */
json_t *nt_registry_list(NtStore *store, NtKind kind, GError **error);
/* The same as an object, by the text of each entry's member `key`, or of its "name". The caller
 * frees the result. */
json_t *nt_registry_index(NtStore *store, NtKind kind, const char *key, GError **error);
/* The caller frees the result. */
json_t *nt_registry_by_name(NtStore *store, NtKind kind, GError **error);

/* An edition is a random number that changes with what it is named for, so that a sink can tell
 * cheaply whether its copy is current. It is 0 before the first change. */
gboolean nt_registry_edition(NtStore *store, const char *name, gint64 *edition, GError **error);
gboolean nt_registry_new_edition(NtStore *store, const char *name, GError **error);
