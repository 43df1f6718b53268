/* Walks the cells of one set, forwards only. Private to this folder. */
#pragma once

#include "lib/store/embedded/sets/layout.h"

/* Start one as {set}, and seek. It stays invalid once it is past the end or has met damage. */
typedef struct {
    const NtCellSet *set;
    gboolean is_valid, is_damaged;
    NtRowNumber row;
    guint32 reference; /* the qualifier's number; numbers rise as qualifiers do */

    guint32 segment, page;
    NtRowNumber page_last_row;
    const guint8 *at, *page_end;
} NtSetCursor;

/* Moves on to the first cell at or after `row`, and says whether there is one. */
gboolean nt_set_cursor_seek(NtSetCursor *cursor, NtRowNumber row);
/* As seeking, but says whether the row is there, and mostly stays put if it is not. */
gboolean nt_set_cursor_find(NtSetCursor *cursor, NtRowNumber row, const NtRowProbe *probe);
gboolean nt_set_cursor_turn_page(NtSetCursor *cursor);

/* Always FALSE. */
static inline gboolean nt_set_cursor_fail(NtSetCursor *cursor)
{
    cursor->is_damaged = TRUE;
    cursor->segment = cursor->set->segment_count;
    return cursor->is_valid = FALSE;
}

extern const NtRowNumber nt_leading_bytes[NT_NOTE_ROW_BYTES + 1];

static inline void nt_set_cursor_decode(NtSetCursor *cursor)
{
    guint head = *cursor->at++, width = cursor->set->reference_bytes;
    if (head != NT_SET_SAME_ROW) {
        guint shared = head >> 4, fresh = (head & 15) + 1;
        cursor->row = (cursor->row & nt_leading_bytes[shared]) |
                      (nt_row_number(cursor->at) & nt_leading_bytes[fresh]) >> 8 * shared;
        cursor->at += fresh;
    }
    cursor->reference = nt_load_be32(cursor->at) >> 8 * (4 - width);
    cursor->at += width;
}

static inline gboolean nt_set_cursor_next(NtSetCursor *cursor)
{
    if (G_UNLIKELY(cursor->at >= cursor->page_end))
        return nt_set_cursor_turn_page(cursor);
    nt_set_cursor_decode(cursor);
    return TRUE;
}

/* A qualifier by its number. FALSE if it is damaged. */
static inline gboolean nt_cell_set_qualifier(const NtCellSet *set, guint32 reference,
                                             NtSlice *qualifier)
{
    const guint8 *ends = nt_cell_set_span(set, set->ends_at + 4 * (guint64)reference, 8);
    if (!ends || reference >= set->qualifiers)
        return FALSE;
    guint64 start = nt_load_be32(ends);
    qualifier->len = nt_load_be32(ends + 4) - start;
    qualifier->data = nt_cell_set_span(set, start, qualifier->len);
    return qualifier->data != NULL;
}
