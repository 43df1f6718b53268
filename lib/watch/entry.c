#include "lib/watch/entry.h"

#include "lib/base/error.h"

static void put_serial(GString *out, const NtSerial *serial)
{
    nt_put_sized(out, nt_slice(serial->chars, serial->len));
}

static void take_serial(NtCursor *in, NtSerial *serial)
{
    guint8 len = nt_take_byte(in);
    in->failed |= len > NT_SERIAL_MAX;
    serial->len = MIN(len, NT_SERIAL_MAX);
    nt_take_into(in, serial->chars, serial->len);
}

void nt_watch_entry_put_identity(GString *out, const NtWatchEntry *entry)
{
    const NtSelector *selector = &entry->selector;
    nt_put_byte(out, (guint8)selector->kind);
    put_serial(out, &selector->first);
    if (selector->kind == NT_SELECT_RANGE) {
        put_serial(out, &selector->last);
        nt_put_byte(out, selector->open_from);
        nt_put_byte(out, selector->open_to);
        nt_put_byte(out, (guint8)selector->is_numeric);
    }
    nt_put_sized(out, entry->currency);
    nt_put_sized(out, entry->value);
}

void nt_watch_entry_put(GString *out, const NtWatchEntry *entry)
{
    nt_watch_entry_put_identity(out, entry);
    nt_put_sized(out, entry->note);
}

NtSlice nt_watch_entry_take(NtCursor *in, NtWatchEntry *entry)
{
    NtSlice identity = nt_slice(in->at, in->left);
    NtSelector *selector = &entry->selector;
    *selector = (NtSelector){.kind = nt_take_byte(in)};
    take_serial(in, &selector->first);
    if (selector->kind == NT_SELECT_RANGE) {
        take_serial(in, &selector->last);
        selector->open_from = nt_take_byte(in);
        selector->open_to = nt_take_byte(in);
        selector->is_numeric = nt_take_byte(in);
        in->failed |=
            selector->open_from >= selector->open_to || selector->open_to > selector->first.len;
    } else {
        in->failed |= selector->kind > NT_SELECT_PATTERN;
    }
    entry->currency = nt_take_sized(in);
    entry->value = nt_take_sized(in);
    identity.len -= in->left;
    entry->note = nt_take_sized(in);
    return identity;
}

/* Where the digits start from which on a range runs through at most two whole blocks. */
static guint first_running_digit(const NtSelector *range)
{
    gint64 distance = 0;
    guint at = range->open_from;
    for (; at < range->open_to; at++) {
        distance = distance * 10 + range->last.chars[at] - range->first.chars[at];
        if (distance > 1)
            break;
    }
    return at;
}

guint nt_watch_covers(const NtSelector *selector, NtSerial covers[NT_WATCH_COVERS_MAX])
{
    covers[0] = selector->first;
    if (selector->kind != NT_SELECT_RANGE)
        return 1;
    covers[1] = selector->last;
    guint from = selector->is_numeric ? first_running_digit(selector) : selector->open_from;
    for (guint i = 0; i < NT_WATCH_COVERS_MAX; i++)
        memset(covers[i].chars + from, NT_SERIAL_UNREAD, selector->open_to - from);
    return nt_serial_equal(&covers[0], &covers[1]) ? 1 : 2;
}

gboolean nt_watch_check_width(const NtSelector *selector, GError **error)
{
    NtSerial covers[NT_WATCH_COVERS_MAX];
    nt_watch_covers(selector, covers);
    guint unknown = nt_serial_unread(&covers[0]);
    return unknown == 0 || covers[0].len - unknown >= NT_WATCH_FIXED_MIN ||
           nt_fail(error, NT_ERROR_INVALID,
                   "it would match nearly everything: at least %d characters must be fixed%s",
                   NT_WATCH_FIXED_MIN,
                   selector->kind == NT_SELECT_RANGE ? ", so give a range for each series" : "");
}

static gboolean differ(NtSlice one, NtSlice other)
{
    return one.len && other.len && !nt_slice_equal(one, other);
}

gboolean nt_watch_entry_disagrees(const NtWatchEntry *entry, NtSlice currency, NtSlice value)
{
    return differ(entry->currency, currency) || differ(entry->value, value);
}
