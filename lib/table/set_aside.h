/* Events that could not be stored whole, kept with their reasons so that they can be replayed.
 *
 * Junk and signed blocks have a quota each, so that neither fills the disk and junk cannot crowd
 * out a real block. An event past its quota is dropped; it gets no receipt, so its agent keeps it.
 */
#pragma once

#include "lib/table/registry.h"

typedef struct NtSetAside NtSetAside;

NtSetAside *nt_set_aside_new(NtStore *store);
void nt_set_aside_free(NtSetAside *aside);

/* Stores `event` durably, unless it is there already. `facts` is an object with at least "reason"
 * and "signed", to which this adds "id", "time" and "bytes"; it becomes an NT_KIND_SET_ASIDE entry
 * named by its id. `kept` is FALSE if the quota is full. */
gboolean nt_set_aside_put(NtSetAside *aside, NtSlice event, json_t *facts, gboolean *kept,
                          GError **error);

/* The event's bytes. It fails with NT_ERROR_NOT_FOUND for an unknown id. */
GBytes *nt_set_aside_event(NtSetAside *aside, const char *id, GError **error);
gboolean nt_set_aside_remove(NtSetAside *aside, const char *id, GError **error);
