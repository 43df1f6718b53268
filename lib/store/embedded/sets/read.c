#include "lib/store/embedded/sets/read.h"

#include "lib/store/embedded/sets/cursor.h"

enum {
    ROWS_AT_ONCE = 16
};

/* A cursor that stands in a wanted row. */
typedef struct {
    NtSetCursor *cursor;
    NtSlice qualifier;
} Hit;

typedef struct {
    NtSetCursor *cursors, *end;
    Hit *hits;
    guint hit_count;
    const NtCellSet *damaged;
    NtSlice from_qualifier;
    NtCellFunc found;
    gpointer user_data;
} Reading;

static Reading start_reading(const GPtrArray *sets, NtCellFunc found, gpointer user_data)
{
    Reading reading = {.cursors = g_new0(NtSetCursor, sets->len + 1),
                       .hits = g_new(Hit, sets->len + 1),
                       .found = found,
                       .user_data = user_data};
    reading.end = reading.cursors + sets->len;
    for (guint i = 0; i < sets->len; i++)
        reading.cursors[i].set = sets->pdata[i];
    return reading;
}

static gboolean finish_reading(Reading *reading, GError **error)
{
    for (NtSetCursor *cursor = reading->cursors; cursor < reading->end; cursor++)
        if (cursor->is_damaged)
            reading->damaged = cursor->set;
    g_free(reading->cursors);
    g_free(reading->hits);
    return !reading->damaged || nt_cell_set_fail_damaged(reading->damaged, error);
}

/* FALSE if the hit has left the row. */
static gboolean load_hit(Reading *reading, Hit *hit, NtRowNumber row)
{
    NtSetCursor *cursor = hit->cursor;
    gboolean in_row = cursor->is_valid && cursor->row == row;
    if (in_row && !nt_cell_set_qualifier(cursor->set, cursor->reference, &hit->qualifier))
        in_row = nt_set_cursor_fail(cursor);
    if (cursor->is_damaged)
        reading->damaged = cursor->set;
    return in_row;
}

static void add_hit(Reading *reading, NtSetCursor *cursor)
{
    Hit *hit = &reading->hits[reading->hit_count];
    hit->cursor = cursor;
    reading->hit_count += (guint)load_hit(reading, hit, cursor->row);
}

/* Hands on the cells of the hits, which end up past the row. FALSE if the callback has had enough.
 */
static gboolean give_row(Reading *reading, NtRowNumber number)
{
    guint8 row[NT_NOTE_ROW_BYTES];
    nt_row_number_store(row, number);
    NtCell cell = {.row = nt_slice(row, sizeof row)};
    for (gboolean may_repeat = reading->hit_count > 1; reading->hit_count;) {
        Hit *least = reading->hits, *end = reading->hits + reading->hit_count;
        for (Hit *hit = least + 1; hit < end; hit++)
            if (nt_slice_compare(hit->qualifier, least->qualifier) < 0)
                least = hit;
        gboolean is_repeat =
            may_repeat && cell.qualifier.data && nt_slice_equal(cell.qualifier, least->qualifier);
        cell.qualifier = least->qualifier;
        if (!is_repeat && nt_slice_compare(cell.qualifier, reading->from_qualifier) >= 0 &&
            !reading->found(&cell, reading->user_data))
            return FALSE;
        nt_set_cursor_next(least->cursor);
        if (!load_hit(reading, least, number))
            *least = reading->hits[--reading->hit_count];
    }
    return TRUE;
}

/* Qualifiers lie far apart, so memory is asked for many at once: first their places, then them.
 * GCC would drop a call that does nothing but prefetch. */
static inline __attribute__((always_inline)) void
prefetch_qualifiers(NtSetCursor ahead, NtRowNumber last_row, gboolean places_only)
{
    const NtCellSet *set = ahead.set;
    while (ahead.row <= last_row && ahead.reference < set->qualifiers) {
        const guint8 *place = set->body + set->ends_at + 4 * (gsize)ahead.reference;
        if (places_only) {
            __builtin_prefetch(place);
        } else {
            __builtin_prefetch(set->body + MIN(nt_load_be32(place), set->ends_at));
            __builtin_prefetch(set->body + MIN(nt_load_be32(place + 4), set->ends_at));
        }
        if (ahead.at >= ahead.page_end)
            break;
        nt_set_cursor_decode(&ahead);
    }
}

/* `starts` has room for a cursor for each set and row. */
static gboolean give_rows(Reading *reading, const guint8 *rows, gsize count, NtSetCursor *starts)
{
    NtSetCursor *end = starts;
    for (const guint8 *row = rows; count--; row += NT_NOTE_ROW_BYTES) {
        NtRowNumber number = nt_row_number(row);
        NtRowProbe probe = nt_row_probe(row);
        for (NtSetCursor *cursor = reading->cursors; cursor < reading->end; cursor++)
            if (nt_set_cursor_find(cursor, number, &probe))
                prefetch_qualifiers(*end++ = *cursor, number, TRUE);
    }
    for (NtSetCursor *start = starts; start < end; start++)
        prefetch_qualifiers(*start, start->row, FALSE);
    for (NtSetCursor *start = starts; start < end;) {
        NtRowNumber number = start->row;
        for (; start < end && start->row == number; start++)
            add_hit(reading, start);
        if (!give_row(reading, number))
            return FALSE;
    }
    return TRUE;
}

gboolean nt_cell_sets_get(const GPtrArray *sets, const guint8 *rows, gsize count,
                          NtSlice from_qualifier, NtCellFunc found, gpointer user_data,
                          GError **error)
{
    Reading reading = start_reading(sets, found, user_data);
    reading.from_qualifier = from_qualifier;
    g_autofree NtSetCursor *starts = g_new(NtSetCursor, sets->len * MIN(count, ROWS_AT_ONCE) + 1);
    for (gsize done = 0; done < count; done += ROWS_AT_ONCE)
        if (!give_rows(&reading, rows + done * NT_NOTE_ROW_BYTES, MIN(count - done, ROWS_AT_ONCE),
                       starts))
            break;
    return finish_reading(&reading, error);
}

/* The rows that a scan wants. */
typedef struct {
    NtRowNumber last, fixed_bits, fixed;
} Wanted;

static NtRowNumber padded(NtSlice prefix)
{
    guint8 row[NT_NOTE_ROW_BYTES] = {0};
    if (prefix.len)
        memcpy(row, prefix.data, MIN(prefix.len, sizeof row));
    return nt_row_number(row);
}

/* The first row after `row`, which does not match, that does. FALSE if there is none. */
static gboolean next_match(const Wanted *wanted, NtRowNumber row, NtRowNumber *next)
{
    guint at = 0;
    while (!((row ^ wanted->fixed) & wanted->fixed_bits & nt_leading_bytes[at + 1]))
        at++;
    NtRowNumber free_before = ~wanted->fixed_bits & nt_leading_bytes[at], kept = row & free_before;
    if ((row & wanted->fixed_bits) > wanted->fixed) {
        /* Count up in the free bytes: the carry runs through all others. */
        kept = ((kept | ~free_before) + 1) & free_before;
        if (kept == 0)
            return FALSE;
    }
    *next = kept | wanted->fixed;
    return TRUE;
}

/* Moves on to a wanted row, and says whether there is one. */
static gboolean reach_wanted(NtSetCursor *cursor, const Wanted *wanted)
{
    while (cursor->is_valid && cursor->row <= wanted->last) {
        if ((cursor->row & wanted->fixed_bits) == wanted->fixed)
            return TRUE;
        NtRowNumber next;
        if (cursor->at < cursor->page_end)
            nt_set_cursor_next(cursor);
        else if (next_match(wanted, cursor->row, &next))
            nt_set_cursor_seek(cursor, next);
        else
            break;
    }
    return cursor->is_valid = FALSE;
}

gboolean nt_cell_sets_scan(const GPtrArray *sets, const NtScan *scan, NtCellFunc found,
                           gpointer user_data, GError **error)
{
    Wanted wanted = {.last = padded(scan->stop) - (scan->stop.len <= NT_NOTE_ROW_BYTES)};
    if (scan->stop.len && wanted.last == NT_ROW_NUMBER_MAX && padded(scan->stop) == 0)
        return TRUE;
    if (scan->pattern) {
        for (guint at = 0; at < NT_NOTE_ROW_BYTES; at++)
            wanted.fixed_bits = wanted.fixed_bits << 8 | (scan->pattern->any[at] ? 0 : 0xFF);
        wanted.fixed = nt_row_number(scan->pattern->row) & wanted.fixed_bits;
    }
    Reading reading = start_reading(sets, found, user_data);
    for (NtSetCursor *cursor = reading.cursors; cursor < reading.end; cursor++)
        nt_set_cursor_seek(cursor, padded(scan->start));
    g_autofree const guint8 **prefetched_pages = g_new0(const guint8 *, sets->len + 1);
    for (;;) {
        const NtSetCursor *least = NULL;
        for (NtSetCursor *cursor = reading.cursors; cursor < reading.end; cursor++)
            if (reach_wanted(cursor, &wanted) && (!least || cursor->row < least->row))
                least = cursor;
        if (!least)
            break;
        NtRowNumber row = least->row;
        for (NtSetCursor *cursor = reading.cursors; cursor < reading.end; cursor++) {
            if (!cursor->is_valid || cursor->row != row)
                continue;
            const guint8 **page = &prefetched_pages[cursor - reading.cursors];
            if (*page != cursor->page_end && !scan->pattern) {
                prefetch_qualifiers(*cursor, wanted.last, TRUE);
                prefetch_qualifiers(*cursor, wanted.last, FALSE);
                *page = cursor->page_end;
            }
            add_hit(&reading, cursor);
        }
        if (!give_row(&reading, row))
            break;
    }
    return finish_reading(&reading, error);
}
