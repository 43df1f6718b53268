#include "lib/base/error.h"
#include "lib/store/embedded/sets/layout.h"

#include <stdatomic.h>

static guint64 count_chunks(const NtCellSet *set)
{
    return (set->body_bytes + NT_SET_CHUNK_BYTES - 1) / NT_SET_CHUNK_BYTES;
}

gboolean nt_cell_set_check_chunks(const NtCellSet *set, guint64 at, guint64 len)
{
    for (guint64 chunk = at / NT_SET_CHUNK_BYTES; chunk * NT_SET_CHUNK_BYTES < at + len; chunk++) {
        if (set->chunk_is_checked[chunk])
            continue;
        guint64 start = chunk * NT_SET_CHUNK_BYTES;
        gsize bytes = MIN(set->body_bytes - start, NT_SET_CHUNK_BYTES);
        if (nt_chunk_checksum(set->body + start, bytes, chunk) !=
            nt_load_be(set->body + set->body_bytes + 8 * chunk, 8))
            return FALSE;
        atomic_store_explicit(&set->chunk_is_checked[chunk], TRUE, memory_order_relaxed);
    }
    return TRUE;
}

void nt_cell_set_distrust(const NtCellSet *set)
{
    for (guint64 chunk = count_chunks(set); chunk-- > 0;)
        atomic_store_explicit(&set->chunk_is_checked[chunk], FALSE, memory_order_relaxed);
}

gboolean nt_cell_set_is_intact(const NtCellSet *set)
{
    nt_cell_set_distrust(set);
    return nt_cell_set_check_chunks(set, 0, set->body_bytes);
}

gboolean nt_cell_set_fail_damaged(const NtCellSet *set, GError **error)
{
    return nt_fail(error, NT_ERROR_CORRUPT, "%s is damaged; restore the store from a backup",
                   set->name);
}

static gboolean load_segments(NtCellSet *set, guint64 at, guint64 count)
{
    guint64 len = sizeof set->alphabet + count * NT_SET_SEGMENT_ENTRY_BYTES;
    const guint8 *entry = count <= G_MAXUINT32 ? nt_cell_set_span(set, at, len) : NULL;
    if (!entry)
        return FALSE;
    memcpy(&set->alphabet, entry, sizeof set->alphabet);
    entry += sizeof set->alphabet;
    set->segment_count = (guint32)count;
    set->segments = g_new(NtSegment, count);
    for (guint64 i = 0; i < count; i++, entry += NT_SET_SEGMENT_ENTRY_BYTES) {
        const guint8 *numbers = entry + NT_NOTE_ROW_BYTES;
        set->segments[i] =
            (NtSegment){nt_row_number(entry), nt_load_be(numbers, 8), nt_load_be(numbers + 8, 8),
                        nt_load_be32(numbers + 16), nt_load_be32(numbers + 20)};
        if (set->segments[i].pages == 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean load_footer(NtCellSet *set, NtSlice whole)
{
    if (whole.len < NT_SET_FOOTER_BYTES)
        return FALSE;
    gsize footer_at = whole.len - NT_SET_FOOTER_BYTES;
    NtCursor in = nt_cursor(nt_slice(whole.data + footer_at, NT_SET_FOOTER_BYTES));
    guint64 checksum = nt_chunk_checksum(in.at, NT_SET_FOOTER_BYTES - 8, 0);
    NtSlice magic = nt_take(&in, NT_SET_MAGIC_BYTES);
    set->body = whole.data;
    set->body_bytes = nt_take_be(&in, 8);
    set->cells = nt_take_be(&in, 8);
    set->qualifiers = nt_take_be(&in, 8);
    set->ends_at = nt_take_be(&in, 8);
    guint64 segments = nt_take_be(&in, 8), segments_at = nt_take_be(&in, 8);
    if (!nt_slice_equal(magic, nt_slice_of_text(NT_SET_MAGIC)) || nt_take_be(&in, 8) != checksum ||
        set->body_bytes > footer_at || set->body_bytes + 8 * count_chunks(set) != footer_at ||
        set->qualifiers > MIN(set->body_bytes, G_MAXUINT32) || set->cells > set->body_bytes ||
        set->ends_at > set->body_bytes || 4 * set->qualifiers + 4 > set->body_bytes - set->ends_at)
        return FALSE;
    set->reference_bytes = nt_set_reference_bytes(set->qualifiers);
    set->chunk_is_checked = g_malloc0(count_chunks(set) + 1);
    return load_segments(set, segments_at, segments);
}

NtCellSet *nt_cell_set_open(GBytes *bytes, const char *name, GError **error)
{
    g_autoptr(NtCellSet) set = g_atomic_rc_box_new0(NtCellSet);
    set->name = g_strdup(name);
    set->bytes = g_bytes_ref(bytes);
    if (!load_footer(set, nt_slice_of_bytes(bytes)) && !nt_cell_set_fail_damaged(set, error))
        return NULL;
    return g_steal_pointer(&set);
}

NtCellSet *nt_cell_set_open_file(const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
    if (!file) {
        g_set_error_literal(error, NT_ERROR, NT_ERROR_UNAVAILABLE, cause->message);
        return NULL;
    }
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    return nt_cell_set_open(bytes, path, error);
}

NtCellSet *nt_cell_set_ref(NtCellSet *set)
{
    return g_atomic_rc_box_acquire(set);
}

static void set_clear(gpointer data)
{
    NtCellSet *set = data;
    g_free(set->name);
    g_bytes_unref(set->bytes);
    g_free(set->segments);
    g_free((gpointer)set->chunk_is_checked);
}

void nt_cell_set_unref(NtCellSet *set)
{
    g_atomic_rc_box_release_full(set, set_clear);
}

guint64 nt_cell_set_cells(const NtCellSet *set)
{
    return set->cells;
}

guint64 nt_cell_set_qualifiers(const NtCellSet *set)
{
    return set->qualifiers;
}

guint64 nt_cell_set_qualifier_bytes(const NtCellSet *set)
{
    return set->ends_at;
}

NtSlice nt_cell_set_bytes(const NtCellSet *set)
{
    return nt_slice_of_bytes(set->bytes);
}

void nt_cell_set_add_alphabet(const NtCellSet *set, NtRowAlphabet *alphabet)
{
    for (gsize at = 0; at < sizeof *alphabet; at++)
        ((guint8 *)alphabet)[at] |= ((const guint8 *)&set->alphabet)[at];
}
