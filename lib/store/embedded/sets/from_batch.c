#include "lib/base/error.h"
#include "lib/store/embedded/sets/make.h"
#include "lib/store/embedded/sets/writer.h"
#include "lib/store/row_sort.h"

/* Gives each cell the number of an item that holds its qualifier. */
static gboolean list_qualifiers(const NtBatch *sorted, NtFamily family, GArray *items,
                                guint32 *item_of_cell)
{
    g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
    for (gsize i = 0, count = nt_batch_count(sorted, family); i < count; i++) {
        NtCell cell = nt_batch_cell(sorted, family, i);
        if (cell.value.len)
            return FALSE;
        guint known = GPOINTER_TO_UINT(g_hash_table_lookup(by_address, cell.qualifier.data));
        if (!known) {
            NtSortItem item = {.rest = cell.qualifier.data,
                               .rest_len = (guint32)cell.qualifier.len,
                               .number = items->len};
            memcpy(item.prefix, item.rest, MIN(item.rest_len, sizeof item.prefix));
            known = g_array_append_val(items, item)->len;
            g_hash_table_insert(by_address, (gpointer)item.rest, GUINT_TO_POINTER(known));
        }
        item_of_cell[i] = known - 1;
    }
    return TRUE;
}

static NtRowAlphabet alphabet_of(const NtBatch *batch, NtFamily family)
{
    guint8 seen[NT_NOTE_ROW_BYTES][256] = {0};
    for (gsize i = nt_batch_count(batch, family); i-- > 0;) {
        const guint8 *row = nt_batch_cell(batch, family, i).row.data;
#pragma GCC unroll 16
        for (guint place = 0; place < NT_NOTE_ROW_BYTES; place++)
            seen[place][row[place]] = 1;
    }
    NtRowAlphabet alphabet = {0};
    for (guint place = 0; place < NT_NOTE_ROW_BYTES; place++)
        for (guint byte = 0; byte < 256; byte++)
            alphabet.bits[place][byte / 8] |= seen[place][byte] << byte % 8;
    return alphabet;
}

NtCellSet *nt_cell_set_of_batch(const NtBatch *sorted, NtFamily family, const char *path,
                                GError **error)
{
    gsize count = nt_batch_count(sorted, family);
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(NtSortItem));
    g_autofree guint32 *item_of_cell = g_new0(guint32, count);
    if (!list_qualifiers(sorted, family, items, item_of_cell)) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "a cell of table %s can have no value",
                    nt_families[family].table);
        return NULL;
    }
    nt_sort_items((NtSortItem *)items->data, items->len);

    g_autoptr(NtSetWriter) writer = nt_set_writer_new(path);
    g_autofree guint32 *reference_of_item = g_new0(guint32, items->len);
    for (guint i = 0; i < items->len; i++) {
        const NtSortItem *item = &g_array_index(items, NtSortItem, i);
        reference_of_item[item->number] =
            nt_set_writer_add_qualifier(writer, nt_slice(item->rest, item->rest_len));
    }
    nt_set_writer_end_qualifiers(writer);
    for (gsize i = 0; i < count; i++)
        nt_set_writer_add_cell(writer, nt_row_number(nt_batch_cell(sorted, family, i).row.data),
                               reference_of_item[item_of_cell[i]]);
    NtRowAlphabet alphabet = alphabet_of(sorted, family);
    return nt_set_writer_finish(writer, &alphabet, error);
}
