/* A set of 64-bit hashes that is too large for memory, dealt into temporary files. */
#pragma once

#include <glib.h>

typedef struct NtHashPile NtHashPile;

NtHashPile *nt_hash_pile_new(GError **error);
void nt_hash_pile_free(NtHashPile *pile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtHashPile, nt_hash_pile_free)

/* A fault in writing shows when the pile is compared. */
void nt_hash_pile_add(NtHashPile *pile, guint64 hash);

/* Appends to `only[i]`, in rising order, the hashes that only `piles[i]` holds. */
gboolean nt_hash_piles_compare(NtHashPile *piles[2], GArray *only[2], GError **error);

int nt_hash_compare(gconstpointer a, gconstpointer b);
