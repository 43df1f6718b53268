#include "lib/store/embedded/sets/cursor.h"

#define LEADING(n) ~(NT_ROW_NUMBER_MAX >> 4 * (n) >> 4 * (n))
#define FOUR_FROM(n) LEADING(n), LEADING((n) + 1), LEADING((n) + 2), LEADING((n) + 3)

const NtRowNumber nt_leading_bytes[] = {FOUR_FROM(0), FOUR_FROM(4), FOUR_FROM(8), FOUR_FROM(12),
                                        LEADING(16)};

static const guint8 *page_entry(const NtSetCursor *cursor, guint32 page)
{
    guint64 index_at = cursor->set->segments[cursor->segment].index_at;
    return nt_cell_set_span(cursor->set, index_at + (guint64)page * NT_SET_PAGE_ENTRY_BYTES,
                            NT_SET_PAGE_ENTRY_BYTES);
}

static gboolean open_page(NtSetCursor *cursor)
{
    const guint8 *entry = page_entry(cursor, cursor->page);
    const guint8 *before = cursor->page ? page_entry(cursor, cursor->page - 1) : entry;
    if (!entry || !before)
        return nt_set_cursor_fail(cursor);
    guint64 start = cursor->page ? nt_load_be32(before + NT_NOTE_ROW_BYTES) : 0;
    guint64 len = nt_load_be32(entry + NT_NOTE_ROW_BYTES) - start;
    cursor->at =
        nt_cell_set_span(cursor->set, cursor->set->segments[cursor->segment].pages_at + start, len);
    if (!cursor->at)
        return nt_set_cursor_fail(cursor);
    for (guint64 line = 64; line < len; line += 64)
        __builtin_prefetch(cursor->at + line);
    cursor->page_end = cursor->at + len;
    cursor->page_last_row = nt_row_number(entry);
    cursor->row = 0;
    nt_set_cursor_decode(cursor);
    return cursor->is_valid = TRUE;
}

gboolean nt_set_cursor_turn_page(NtSetCursor *cursor)
{
    if (++cursor->page == cursor->set->segments[cursor->segment].pages) {
        cursor->page = 0;
        if (++cursor->segment == cursor->set->segment_count)
            return cursor->is_valid = FALSE;
    }
    return open_page(cursor);
}

/* Goes to the first segment that reaches `row`, without opening a page of it. */
static gboolean reach_segment(NtSetCursor *cursor, NtRowNumber row)
{
    const NtCellSet *set = cursor->set;
    guint32 low = cursor->segment, high = set->segment_count;
    if (low < high && set->segments[low].last_row >= row)
        return TRUE;
    while (low < high) {
        guint32 middle = low + (high - low) / 2;
        if (set->segments[middle].last_row < row)
            low = middle + 1;
        else
            high = middle;
    }
    cursor->segment = low;
    cursor->page = 0;
    cursor->is_valid = FALSE;
    return low < set->segment_count;
}

/* Rising rows often lie close together, so the search widens from the page in hand. */
static gboolean reach_page(NtSetCursor *cursor, NtRowNumber row)
{
    guint32 low = cursor->page + cursor->is_valid;
    guint32 high = cursor->set->segments[cursor->segment].pages - 1;
    for (guint32 reach = cursor->is_valid ? 4 : high; low < high; reach *= 4) {
        guint32 middle = low + MIN(reach, (high - low) / 2);
        const guint8 *entry = page_entry(cursor, middle);
        if (!entry)
            return nt_set_cursor_fail(cursor);
        if (nt_row_number(entry) < row)
            low = middle + 1;
        else
            high = middle;
        reach = MIN(reach, NT_SET_SEGMENT_PAGES);
    }
    cursor->page = high;
    return open_page(cursor);
}

gboolean nt_set_cursor_seek(NtSetCursor *cursor, NtRowNumber row)
{
    if (!reach_segment(cursor, row) ||
        (!(cursor->is_valid && cursor->page_last_row >= row) && !reach_page(cursor, row)))
        return FALSE;
    while (cursor->row < row)
        if (!nt_set_cursor_next(cursor))
            return FALSE;
    return TRUE;
}

gboolean nt_set_cursor_find(NtSetCursor *cursor, NtRowNumber row, const NtRowProbe *probe)
{
    if (!reach_segment(cursor, row))
        return FALSE;
    const NtSegment *segment = &cursor->set->segments[cursor->segment];
    NtFilterBlock block;
    guint64 at = segment->index_at + (guint64)segment->pages * NT_SET_PAGE_ENTRY_BYTES +
                 sizeof block * nt_probe_block(probe, segment->filter_blocks);
    const guint8 *bytes = nt_cell_set_span(cursor->set, at, sizeof block);
    if (!bytes)
        return nt_set_cursor_fail(cursor);
    memcpy(&block, bytes, sizeof block);
    guint64 missing = 0;
    for (guint i = 0; i < G_N_ELEMENTS(block.words); i++)
        missing |= probe->bits.words[i] & ~block.words[i];
    return !missing && nt_set_cursor_seek(cursor, row) && cursor->row == row;
}
