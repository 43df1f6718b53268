#include "lib/query/search.h"

#include "lib/note/lookalike.h"

enum {
    /* Up to these, getting every candidate beats a scan. */
    UNKNOWNS_LISTED_MAX = 2,
    RANGE_LISTED_MAX_SALTED = 2000,
    RANGE_LISTED_MAX_REVERSED = 200000,
};

typedef struct {
    NtPlan *plan;
    NtKeyScheme scheme;
    NtFamily family;
    NtMatch match;
    NtRowAlphabet alphabet;
} Planning;

static void scan_all(const Planning *planning)
{
    NtSlice any = {0};
    nt_plan_scan(planning->plan, planning->family, planning->match, any, any, NULL);
}

/* One scan for each salt, over the serials that start with anything from `low` to `high`. */
static void scan_each_salt(const Planning *planning, const guint8 *low, const guint8 *high,
                           guint len)
{
    guint8 start[NT_NOTE_ROW_BYTES], stop[NT_NOTE_ROW_BYTES];
    memcpy(start + 1, low, len);
    memcpy(stop + 1, high, len);
    for (guint salt = 0; salt <= G_MAXUINT8; salt++) {
        start[0] = stop[0] = (guint8)salt;
        nt_plan_scan(planning->plan, planning->family, planning->match, nt_slice(start, len + 1),
                     nt_slice(stop, len + 1), NULL);
    }
}

/* `key` is laid out as a row, with '?' for any byte. */
static void skip_scan(const Planning *planning, const guint8 key[NT_NOTE_ROW_BYTES])
{
    NtRowPattern pattern;
    for (guint at = 0; at < NT_NOTE_ROW_BYTES; at++) {
        pattern.any[at] = key[at] == NT_SERIAL_UNREAD;
        pattern.row[at] = pattern.any[at] ? 0 : key[at];
    }
    NtSlice fixed = nt_slice(key, 0);
    while (fixed.len < NT_NOTE_ROW_BYTES && !pattern.any[fixed.len])
        fixed.len++;
    nt_plan_scan(planning->plan, planning->family, planning->match, fixed, fixed, &pattern);
}

static void scan_salted_pattern(const Planning *planning, const NtSerial *pattern, guint8 padding)
{
    guint8 key[NT_NOTE_ROW_BYTES] = {NT_SERIAL_UNREAD};
    memset(key + 1, padding, NT_SERIAL_MAX);
    memcpy(key + 1, pattern->chars, pattern->len);
    skip_scan(planning, key);
}

/* An unknown character may be the last digit or come after it, so there is a layout for each tail.
 */
static void scan_reversed_pattern(const Planning *planning, const NtSerial *pattern,
                                  gboolean is_suffix)
{
    for (guint tail = 0; tail <= pattern->len; tail++) {
        guint head = pattern->len - tail;
        guint8 last = head ? pattern->chars[head - 1] : '0';
        if (last != NT_SERIAL_UNREAD && !g_ascii_isdigit(last))
            continue;
        guint8 key[NT_NOTE_ROW_BYTES];
        memset(key, is_suffix ? NT_SERIAL_UNREAD : 0, sizeof key);
        for (guint i = 0; i < (is_suffix ? head : pattern->len); i++)
            key[i] = pattern->chars[i < head ? head - 1 - i : i];
        key[NT_SERIAL_MAX] = (guint8)tail;
        skip_scan(planning, key);
        if (last != NT_SERIAL_UNREAD)
            break;
    }
}

static void add_readings(const Planning *planning, NtSerial pattern, guint from, GArray *serials)
{
    const guint8 *unknown = memchr(pattern.chars + from, NT_SERIAL_UNREAD, pattern.len - from);
    if (!unknown) {
        if (nt_serial_family(&pattern) == planning->family)
            g_array_append_val(serials, pattern);
        return;
    }
    guint at = (guint)(unknown - pattern.chars);
    for (guint code = 1; code <= G_MAXUINT8; code++) {
        pattern.chars[at] = (guint8)code;
        if (nt_note_rows_may_have(planning->scheme, &planning->alphabet, at, (guint8)code) &&
            nt_serial_char_valid((guint8)code))
            add_readings(planning, pattern, at + 1, serials);
    }
}

static void plan_pattern(const Planning *planning, const NtSerial *pattern)
{
    if (nt_serial_unread(pattern) > UNKNOWNS_LISTED_MAX) {
        if (planning->scheme == NT_KEYS_SALTED)
            scan_salted_pattern(planning, pattern, 0);
        else
            scan_reversed_pattern(planning, pattern, FALSE);
        return;
    }
    g_autoptr(GArray) serials = g_array_new(FALSE, FALSE, sizeof(NtSerial));
    add_readings(planning, *pattern, 0, serials);
    nt_plan_get(planning->plan, planning->family, planning->match, serials);
}

static guint64 number_in(const NtSelector *range, const NtSerial *end)
{
    guint64 number = 0;
    for (guint at = range->open_from; at < range->open_to; at++)
        number = number * 10 + end->chars[at] - '0';
    return number;
}

static gboolean list_range(const Planning *planning, const NtSelector *range)
{
    if (!range->is_numeric || planning->family != NT_FAMILY_NOTES)
        return FALSE;
    guint64 first = number_in(range, &range->first), last = number_in(range, &range->last);
    if (last - first >=
        (planning->scheme == NT_KEYS_SALTED ? RANGE_LISTED_MAX_SALTED : RANGE_LISTED_MAX_REVERSED))
        return FALSE;
    g_autoptr(GArray) serials = g_array_new(FALSE, FALSE, sizeof(NtSerial));
    for (guint64 number = first; number <= last; number++) {
        NtSerial serial = range->first;
        guint64 rest = number;
        for (guint at = range->open_to; at-- > range->open_from; rest /= 10)
            serial.chars[at] = (guint8)('0' + rest % 10);
        g_array_append_val(serials, serial);
    }
    nt_plan_get(planning->plan, planning->family, planning->match, serials);
    return TRUE;
}

/* A partly read capture is surely in a range only if its unread characters are in the open part. */
static void plan_range_of_partial(const Planning *planning, const NtSelector *range,
                                  NtSerial pattern)
{
    if (range->is_numeric && nt_serial_unread(&pattern) <= 1)
        plan_pattern(planning, &pattern);
    else if (planning->scheme == NT_KEYS_SALTED)
        scan_salted_pattern(planning, &pattern, 0);
    else
        scan_reversed_pattern(planning, &pattern, FALSE);
}

static void plan_range(const Planning *planning, const NtSelector *range)
{
    NtSerial pattern = range->first;
    memset(pattern.chars + range->open_from, NT_SERIAL_UNREAD, range->open_to - range->open_from);
    if (list_range(planning, range))
        return;
    if (planning->family == NT_FAMILY_PARTIAL)
        plan_range_of_partial(planning, range, pattern);
    else if (planning->scheme == NT_KEYS_SALTED)
        scan_each_salt(planning, range->first.chars, range->last.chars, range->first.len);
    else
        scan_reversed_pattern(planning, &pattern, FALSE);
}

static gboolean has_digit(const NtSerial *serial)
{
    for (guint at = 0; at < serial->len; at++)
        if (g_ascii_isdigit(serial->chars[at]))
            return TRUE;
    return FALSE;
}

static void plan_family(const Planning *planning, const NtSelector *selector)
{
    gboolean salted = planning->scheme == NT_KEYS_SALTED;
    if (selector->kind <= NT_SELECT_PATTERN)
        plan_pattern(planning, &selector->first);
    else if (selector->kind == NT_SELECT_RANGE)
        plan_range(planning, selector);
    else if (selector->kind == NT_SELECT_PREFIX && salted)
        scan_salted_pattern(planning, &selector->first, NT_SERIAL_UNREAD);
    else if (selector->kind == NT_SELECT_SUFFIX && !salted && has_digit(&selector->first))
        scan_reversed_pattern(planning, &selector->first, TRUE);
    else
        scan_all(planning);
}

NtPlan *nt_search_plan(NtTables *tables, const NtSearch *search)
{
    const NtSelector *selector = &search->selector;
    Planning notes = {nt_plan_new(tables), tables->scheme, NT_FAMILY_NOTES, NT_MATCH_EXACT};
    Planning partial = {notes.plan, tables->scheme, NT_FAMILY_PARTIAL, NT_MATCH_POSSIBLE};
    nt_store_alphabet(tables->store, notes.family, &notes.alphabet);
    nt_store_alphabet(tables->store, partial.family, &partial.alphabet);
    plan_family(&notes, selector);
    if (!search->with_possible) {
        plan_family(&partial, selector);
    } else if (selector->kind == NT_SELECT_SERIAL) {
        g_autoptr(GArray) maskings = g_array_new(FALSE, FALSE, sizeof(NtSerial));
        nt_serial_add_maskings(&selector->first, maskings);
        nt_plan_get(partial.plan, partial.family, partial.match, maskings);
    } else {
        scan_all(&partial);
    }
    return notes.plan;
}

gboolean nt_search_accepts(const NtSearch *search, const NtSerial *capture)
{
    return search->with_possible ? nt_selector_match(&search->selector, capture) != NT_MATCH_NONE
                                 : nt_selector_surely_holds(&search->selector, capture);
}

typedef struct {
    const NtSearch *search;
    NtMatchFunc found;
    gpointer user_data;
} Running;

static gboolean pass_if_accepted(const NtSighting *sighting, NtMatch match, gpointer user_data)
{
    Running *running = user_data;
    return !nt_search_accepts(running->search, &sighting->record.serial) ||
           running->found(sighting, match, running->user_data);
}

gboolean nt_search_run(NtTables *tables, const NtSearch *search, NtMatchFunc found,
                       gpointer user_data, GError **error)
{
    g_autoptr(NtPlan) plan = nt_search_plan(tables, search);
    return nt_plan_run(plan, NULL, pass_if_accepted, &(Running){search, found, user_data}, NULL,
                       error);
}
