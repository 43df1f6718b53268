/* Watchlists in the registry. Any thread may call.
 *
 * A list's head is {name, time, user, pages: [{id, entries, checked}]}, and a deleted list has no
 * `pages`. A page is a run of stored entries that never changes, of which the first `checked` have
 * been checked against history. A change writes new pages and then swaps the head, so it is atomic.
 */
#pragma once

#include "lib/table/registry.h"
#include "lib/watch/entry.h"

/* The heads of the lists that exist, in an order on which all sinks agree. The caller frees the
 * result. */
json_t *nt_watchlists_read(NtStore *store, GError **error);
/* Fails with NT_ERROR_NOT_FOUND unless the list exists. The caller frees the result. */
json_t *nt_watchlist_read(NtStore *store, const char *name, GError **error);
/* Adds up the `entries` or `checked` of a head's pages. */
gint64 nt_watchlist_count(const json_t *head, const char *what);
/* It changes with any entry, and is 0 where there is none. */
gint64 nt_watchlists_edition(const json_t *heads);

/* The entries of one of a head's `pages`. They are known to parse. */
GBytes *nt_watchlist_page(NtStore *store, const json_t *page, GError **error);

typedef struct {
    const char *name, *user;
    NtSlice entries; /* stored entries, end to end */
    gint64 changed;  /* out: how many were added or removed */
    gint64 total;    /* out: how many the list now has */
} NtListChange;

/* Makes the list if need be. An entry that it has already stays as it is. */
gboolean nt_watchlist_add(NtStore *store, NtListChange *change, GError **error);
/* An entry given with no currency and no value also removes those that have one. */
gboolean nt_watchlist_remove(NtStore *store, NtListChange *change, GError **error);
gboolean nt_watchlist_delete(NtStore *store, NtListChange *change, GError **error);

/* Marks as checked the pages of `head` that the list still has. */
gboolean nt_watchlist_mark_checked(NtStore *store, const json_t *head, GError **error);
/* Deletes the pages that were replaced a day ago. Until then, a backup may still need them. */
gboolean nt_watchlists_sweep(NtStore *store, GError **error);
