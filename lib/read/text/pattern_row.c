#include "lib/read/text/pattern_row.h"

enum {
    CELLS_MAX = 64,
    /* With more, another transaction has begun, and its row makes a better pattern. */
    DIFFERENCES_MAX = 5,
    /* After this many rows unlike the one before, only one in so many becomes a pattern. */
    PATIENCE = 16,
};

typedef struct {
    guint32 start, end; /* in the text; between cells lie separators, quotes and padding */
    guint32 columns;    /* 1 << column for each that it is read as */
} Cell;

struct NtPatternRow {
    GString *text;
    guint8 separator;
    guint misses; /* rows offered since the last match */
    guint count;  /* 0 without a pattern */
    Cell cells[CELLS_MAX];
    NtSlice own[NT_COLUMNS], matched[NT_COLUMNS];
    guint32 differing; /* the columns of `matched` that are not the pattern's own */
};

NtPatternRow *nt_pattern_row_new(void)
{
    NtPatternRow *pattern = g_new0(NtPatternRow, 1);
    pattern->text = g_string_new(NULL);
    return pattern;
}

void nt_pattern_row_free(NtPatternRow *pattern)
{
    g_string_free(pattern->text, TRUE);
    g_free(pattern);
}

void nt_pattern_row_forget(NtPatternRow *pattern)
{
    pattern->count = 0;
}

void nt_pattern_row_set(NtPatternRow *pattern, NtSlice text, const NtRow *row,
                        const NtHeader *header)
{
    /* Cells past the header's must stay empty, so they count as what lies between cells. */
    guint count = MIN(row->count, header->width);
    gboolean is_due = ++pattern->misses < PATIENCE || pattern->misses % PATIENCE == 0;
    pattern->count = is_due && row->lies_in_line && count <= CELLS_MAX ? count : 0;
    if (pattern->count == 0)
        return;
    pattern->text->len = 0;
    nt_put_slice(pattern->text, text);
    pattern->separator = header->separator;
    pattern->differing = 0;
    for (guint i = 0; i < count; i++) {
        guint32 start = row->cells[i].data - text.data;
        pattern->cells[i] = (Cell){start, start + row->cells[i].len};
    }
    for (int column = 0; column < NT_COLUMNS; column++) {
        guint position = (guint)header->position[column];
        NtSlice own = nt_slice(NULL, 0);
        if (position < count) {
            Cell *cell = &pattern->cells[position];
            cell->columns |= 1U << column;
            own = nt_slice(pattern->text->str + cell->start, cell->end - cell->start);
        }
        pattern->own[column] = pattern->matched[column] = nt_cell_unguarded(own);
    }
}

static inline gsize common_length(const guint8 *a, const guint8 *b, gsize limit)
{
    gsize len = 0;
    for (guint64 left, right; len + sizeof left <= limit; len += sizeof left) {
        memcpy(&left, a + len, sizeof left);
        memcpy(&right, b + len, sizeof right);
        if (left != right)
            return len + __builtin_ctzll(GUINT64_FROM_LE(left ^ right)) / 8;
    }
    while (len < limit && a[len] == b[len])
        len++;
    return len;
}

static gboolean take_differences(NtPatternRow *pattern, NtSlice text)
{
    NtSlice known = nt_slice_of_buffer(pattern->text);
    const Cell *cell = pattern->cells, *last = cell + pattern->count - 1;
    gsize known_at = 0, at = 0;
    for (guint differences = 0;; differences++, cell++) {
        gsize same = common_length(known.data + known_at, text.data + at,
                                   MIN(known.len - known_at, text.len - at));
        known_at += same;
        at += same;
        if (known_at == known.len && at == text.len)
            return TRUE;
        while (cell <= last && cell->end < known_at)
            cell++;
        if (cell > last || cell->start > known_at || differences == DIFFERENCES_MAX)
            return FALSE;
        gsize start = at - (known_at - cell->start);
        while (at < text.len && text.data[at] != pattern->separator && text.data[at] != '"')
            at++;
        known_at = cell->end;
        NtSlice found = nt_cell_unguarded(nt_trimmed(nt_slice(text.data + start, at - start)));
        for (guint32 left = cell->columns; left; left &= left - 1)
            pattern->matched[__builtin_ctz(left)] = found;
        pattern->differing |= cell->columns;
    }
}

const NtSlice *nt_pattern_row_match(NtPatternRow *pattern, const NtLine *line, guint32 *changed)
{
    *changed = pattern->differing;
    for (; pattern->differing; pattern->differing &= pattern->differing - 1) {
        int column = __builtin_ctz(pattern->differing);
        pattern->matched[column] = pattern->own[column];
    }
    if (!pattern->count || line->fault || !line->ended || !take_differences(pattern, line->text))
        return NULL;
    *changed |= pattern->differing;
    pattern->misses = 0;
    return pattern->matched;
}
