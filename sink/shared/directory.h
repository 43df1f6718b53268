/* Registry entries that every request needs, remembered briefly. A change made through this sink
 * shows at once, and one made through another within two seconds. Any thread may call. */
#pragma once

#include "lib/table/registry.h"

typedef struct NtDirectory NtDirectory;

NtDirectory *nt_directory_new(NtStore *store);
void nt_directory_free(NtDirectory *directory);

/* As nt_registry_get(). Other threads share the entry: do not change it. */
gboolean nt_directory_get(NtDirectory *directory, NtKind kind, const char *name, json_t **entry,
                          GError **error);

/* As nt_registry_edit(). */
gboolean nt_directory_edit(NtDirectory *directory, NtKind kind, const char *name, NtEditFunc edit,
                           gpointer user_data, GError **error);
/* Sets the members of `changes` in an entry, which it makes if there is none. */
gboolean nt_directory_update(NtDirectory *directory, NtKind kind, const char *name, json_t *changes,
                             GError **error);
