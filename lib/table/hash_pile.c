#include "lib/table/hash_pile.h"

#include "lib/base/error.h"
#include "lib/base/scratch.h"

enum {
    PARTS = 256
}; /* by the top byte */

struct NtHashPile {
    FILE *parts[PARTS];
    guint counts[PARTS];
};

NtHashPile *nt_hash_pile_new(GError **error)
{
    g_autoptr(NtHashPile) pile = g_new0(NtHashPile, 1);
    for (guint part = 0; part < PARTS; part++)
        if (!(pile->parts[part] = nt_scratch_open(error)))
            return NULL;
    return g_steal_pointer(&pile);
}

void nt_hash_pile_free(NtHashPile *pile)
{
    for (guint part = 0; part < PARTS; part++)
        g_clear_pointer(&pile->parts[part], fclose);
    g_free(pile);
}

void nt_hash_pile_add(NtHashPile *pile, guint64 hash)
{
    pile->counts[hash >> 56]++;
    (void)fwrite(&hash, sizeof hash, 1, pile->parts[hash >> 56]);
}

int nt_hash_compare(gconstpointer a, gconstpointer b)
{
    guint64 left = *(const guint64 *)a, right = *(const guint64 *)b;
    return (left > right) - (left < right);
}

static GArray *load_sorted(NtHashPile *pile, guint part, GError **error)
{
    FILE *file = pile->parts[part];
    g_autoptr(GArray) hashes = g_array_sized_new(FALSE, FALSE, sizeof(guint64), 1);
    g_array_set_size(hashes, pile->counts[part]);
    if (ferror(file) || fseeko(file, 0, SEEK_SET) != 0 ||
        fread(hashes->data, sizeof(guint64), hashes->len, file) != hashes->len) {
        g_set_error(error, NT_ERROR, NT_ERROR_UNAVAILABLE,
                    "a temporary file in %s failed; is it full?", g_get_tmp_dir());
        return NULL;
    }
    g_array_sort(hashes, nt_hash_compare);
    return g_steal_pointer(&hashes);
}

static void subtract(const GArray *from, const GArray *other, GArray *only)
{
    const guint64 *hashes = (const guint64 *)from->data, *others = (const guint64 *)other->data;
    for (guint i = 0, at = 0; i < from->len; i++) {
        while (at < other->len && others[at] < hashes[i])
            at++;
        if ((at == other->len || others[at] != hashes[i]) && (i == 0 || hashes[i - 1] != hashes[i]))
            g_array_append_val(only, hashes[i]);
    }
}

gboolean nt_hash_piles_compare(NtHashPile *piles[2], GArray *only[2], GError **error)
{
    for (guint part = 0; part < PARTS; part++) {
        g_autoptr(GArray) first = load_sorted(piles[0], part, error);
        g_autoptr(GArray) second = first ? load_sorted(piles[1], part, error) : NULL;
        if (!second)
            return FALSE;
        subtract(first, second, only[0]);
        subtract(second, first, only[1]);
    }
    return TRUE;
}
