/* The device registry as it stood at any time, so that moving a machine rewrites no history.
 *
 * A device's entry is {name, kind, branch, changes: [{from, ...}], aliases: [{id, from, to}]}.
 * Each change sets any of `kind`, `label`, `branch` and `status` from an instant on, and they are
 * in order of `from`. An alias is another id under which the device reports from `from` until just
 * before `to`; 0 leaves that end open. An atlas never changes, so threads may share it. */
#pragma once

#include "lib/note/record.h"
#include "lib/table/registry.h"

#define NT_IN_SERVICE "in-service"
#define NT_OUT_OF_SERVICE "out-of-service"

/* What a change may set, NULL-terminated. */
extern const char *const nt_device_attributes[];

typedef struct NtAtlas NtAtlas;

NtAtlas *nt_atlas_load(NtStore *store, GError **error);
NtAtlas *nt_atlas_ref(NtAtlas *atlas);
void nt_atlas_unref(NtAtlas *atlas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtAtlas, nt_atlas_unref)

/* What these return lives as long as the atlas. */

/* Objects from name to entry, which the atlas keeps. */
json_t *nt_atlas_devices(const NtAtlas *atlas);
json_t *nt_atlas_branches(const NtAtlas *atlas);

/* The entry of the device that reported as `id` at that time, or NULL. */
const json_t *nt_atlas_device(const NtAtlas *atlas, NtSlice id, gint64 time_ms);

/* The periods in which `id` is an alias, as [{from, to, device: its entry}], or NULL. */
const json_t *nt_atlas_alias_uses(const NtAtlas *atlas, NtSlice id);

/* A new array of NtSlice: `name`, then each id that is ever an alias of that device, once. The
 * caller frees the result. */
GArray *nt_atlas_ids(const NtAtlas *atlas, NtSlice name);

/* A device's kind, label, branch or status at that time, or NULL. `device` may be NULL. */
const char *nt_device_attribute(const json_t *device, const char *name, gint64 time_ms);

/* Whether an entry holds more than a name, which is all that an approval leaves. */
static inline gboolean nt_device_is_described(const json_t *device)
{
    return json_object_size(device) > 1;
}

/* Gives the record its device's registered name and, if it names no branch, that device's. */
void nt_atlas_resolve(const NtAtlas *atlas, NtRecord *record);
