#include "lib/store/batch.h"

#include <criterion/criterion.h>

static int compare_keys(gconstpointer a, gconstpointer b, gpointer user_data G_GNUC_UNUSED)
{
    return g_bytes_compare(a, b);
}

Test(batch, sorting_merged_batches_agrees_with_a_tree)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(7);
    g_autoptr(GTree) model =
        g_tree_new_full(compare_keys, NULL, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(NtBatch) batch = nt_batch_new(), part = nt_batch_new();
    for (guint i = 1; i <= 20000; i++) {
        guint8 key[NT_NOTE_ROW_BYTES + 3] = {0};
        for (guint changes = g_rand_int_range(rng, 0, 4); changes > 0; changes--)
            key[g_rand_int_range(rng, 0, sizeof key)] = (guint8)(g_rand_int_range(rng, 0, 16) * 17);
        gsize extra = g_rand_int_range(rng, 0, 4);
        nt_batch_add(part, NT_FAMILY_NOTES, key, nt_slice(key + NT_NOTE_ROW_BYTES, extra),
                     nt_slice_of_text("value"));
        g_tree_insert(model, g_bytes_new(key, NT_NOTE_ROW_BYTES + extra), NULL);
        if (i % 5000 == 0)
            nt_batch_absorb(batch, part);
    }
    nt_batch_sort(batch);

    cr_assert_eq(nt_batch_count(part, NT_FAMILY_NOTES), 0);
    cr_assert_eq(nt_batch_count(batch, NT_FAMILY_NOTES), (gsize)g_tree_nnodes(model));
    gsize index = 0;
    for (GTreeNode *node = g_tree_node_first(model); node; node = g_tree_node_next(node)) {
        NtCell cell = nt_batch_cell(batch, NT_FAMILY_NOTES, index++);
        NtCursor key = nt_cursor(nt_slice_of_bytes(g_tree_node_key(node)));
        cr_assert(nt_slice_equal(cell.row, nt_take(&key, NT_NOTE_ROW_BYTES)));
        cr_assert(nt_slice_equal(cell.qualifier, nt_take(&key, key.left)));
        cr_assert(nt_slice_equal(cell.value, nt_slice_of_text("value")));
    }
}
