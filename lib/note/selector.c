#include "lib/note/selector.h"

#include "lib/base/error.h"

static gboolean all_digits(const NtSerial *serial, guint from, guint to)
{
    while (from < to && g_ascii_isdigit(serial->chars[from]))
        from++;
    return from == to;
}

static gboolean parse_range(NtSlice first_text, NtSlice last_text, NtSelector *range,
                            GError **error)
{
    const NtSerial *first = &range->first, *last = &range->last;
    if (!nt_serial_parse(first_text, &range->first, error) ||
        !nt_serial_parse(last_text, &range->last, error))
        return FALSE;
    if (first->len != last->len)
        return nt_fail(error, NT_ERROR_INVALID, "the ends of a range must be equally long");
    if (nt_serial_unread(first) || nt_serial_unread(last))
        return nt_fail(error, NT_ERROR_INVALID, "the ends of a range cannot hold \"?\"");
    if (memcmp(first->chars, last->chars, NT_SERIAL_MAX) > 0)
        return nt_fail(error, NT_ERROR_INVALID, "the range is reversed: it ends before it starts");

    guint from = 0, to = first->len;
    while (from < to && first->chars[from] == last->chars[from])
        from++;
    while (from < to && first->chars[to - 1] == last->chars[to - 1] &&
           !g_ascii_isdigit(first->chars[to - 1]))
        to--;
    range->kind = from == to ? NT_SELECT_SERIAL : NT_SELECT_RANGE;
    range->open_from = (guint8)from;
    range->open_to = (guint8)to;
    range->is_numeric = all_digits(first, from, to) && all_digits(last, from, to);
    return TRUE;
}

gboolean nt_selector_parse(NtSlice text, NtSelector *selector, GError **error)
{
    static const char *const separators[] = {"..", "~", "～"};
    *selector = (NtSelector){0};
    if (nt_serial_parse(text, &selector->first, NULL)) {
        selector->kind = nt_serial_unread(&selector->first) ? NT_SELECT_PATTERN : NT_SELECT_SERIAL;
        return TRUE;
    }
    for (guint i = 0; i < G_N_ELEMENTS(separators) && text.len; i++) {
        const char *at = g_strstr_len((const char *)text.data, (gssize)text.len, separators[i]);
        if (!at)
            continue;
        NtCursor in = nt_cursor(text);
        NtSlice first = nt_take(&in, (gsize)(at - (const char *)text.data));
        nt_take(&in, strlen(separators[i]));
        return parse_range(first, nt_take(&in, in.left), selector, error);
    }
    return nt_serial_parse(text, &selector->first, error);
}

gboolean nt_selector_parse_end(NtSlice text, NtSelectorKind kind, NtSelector *selector,
                               GError **error)
{
    *selector = (NtSelector){.kind = kind};
    return nt_serial_parse(text, &selector->first, error);
}

gsize nt_selector_format(const NtSelector *selector, char out[NT_SELECTOR_TEXT_BYTES])
{
    gsize len = nt_serial_format(&selector->first, out);
    if (selector->kind != NT_SELECT_RANGE)
        return len;
    out[len] = out[len + 1] = '.';
    return len + 2 + nt_serial_format(&selector->last, out + len + 2);
}

static gboolean fits(const guint8 *pattern, const guint8 *chars, guint len, gboolean surely)
{
    for (guint i = 0; i < len; i++)
        if (pattern[i] != chars[i] && pattern[i] != NT_SERIAL_UNREAD &&
            (surely || chars[i] != NT_SERIAL_UNREAD))
            return FALSE;
    return TRUE;
}

/* Whether some reading of the capture from `at` on lies in the range. `at_first` and `at_last` say
 * that it has equalled that end so far. */
static gboolean may_lie_in(const NtSelector *range, const NtSerial *capture, guint at,
                           gboolean at_first, gboolean at_last)
{
    if (at == range->open_to)
        return TRUE;
    guint low = at_first ? range->first.chars[at] : range->is_numeric ? '0' : 1;
    guint high = at_last ? range->last.chars[at] : range->is_numeric ? '9' : G_MAXUINT8;
    /* Of an unread character, only the two bounds and one between them can differ in outcome. */
    guint8 tries[] = {capture->chars[at], (guint8)low, (guint8)high, (guint8)MIN(low + 1, high)};
    gboolean unread = tries[0] == NT_SERIAL_UNREAD;
    guint count = !unread ? 1 : at_first || at_last ? G_N_ELEMENTS(tries) : 2;
    for (guint i = unread; i < count; i++)
        if (tries[i] >= low && tries[i] <= high &&
            may_lie_in(range, capture, at + 1, at_first && tries[i] == low,
                       at_last && tries[i] == high))
            return TRUE;
    return FALSE;
}

static gboolean range_holds(const NtSelector *range, const NtSerial *capture, gboolean surely)
{
    const guint8 *ends = range->first.chars;
    guint to = range->open_to;
    if (capture->len != range->first.len || !fits(ends, capture->chars, range->open_from, surely) ||
        !fits(ends + to, capture->chars + to, capture->len - to, surely))
        return FALSE;
    if (!surely)
        return may_lie_in(range, capture, range->open_from, TRUE, TRUE);
    NtSerial lowest = *capture, highest = *capture;
    for (guint at = range->open_from; at < to; at++) {
        if (capture->chars[at] == NT_SERIAL_UNREAD) {
            lowest.chars[at] = range->is_numeric ? '0' : 1;
            highest.chars[at] = range->is_numeric ? '9' : G_MAXUINT8;
        }
    }
    return may_lie_in(range, &lowest, range->open_from, TRUE, TRUE) &&
           may_lie_in(range, &highest, range->open_from, TRUE, TRUE);
}

static gboolean holds(const NtSelector *selector, const NtSerial *capture, gboolean surely)
{
    const NtSerial *pattern = &selector->first;
    if (selector->kind == NT_SELECT_RANGE)
        return range_holds(selector, capture, surely);
    if (selector->kind < NT_SELECT_PREFIX ? capture->len != pattern->len
                                          : capture->len < pattern->len)
        return FALSE;
    guint start = selector->kind == NT_SELECT_SUFFIX ? capture->len - pattern->len : 0;
    return fits(pattern->chars, capture->chars + start, pattern->len, surely);
}

NtMatch nt_selector_match(const NtSelector *selector, const NtSerial *capture)
{
    if (!holds(selector, capture, FALSE))
        return NT_MATCH_NONE;
    return nt_serial_unread(capture) ? NT_MATCH_POSSIBLE : NT_MATCH_EXACT;
}

gboolean nt_selector_surely_holds(const NtSelector *selector, const NtSerial *capture)
{
    return holds(selector, capture, TRUE);
}
