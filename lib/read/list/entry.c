#include "lib/base/error.h"
#include "lib/read/list/serial_list.h"
#include "lib/read/text/likeness.h"
#include "lib/read/text/splitter.h"

/* With fewer digits, a number or several words are taken for a count or a remark. */
enum {
    SURE_DIGITS_MIN = 6
};

/* A dash may also stand inside a serial, so it makes a range only between two that look whole. */
static gboolean parse_spelt_range(NtSlice text, NtSelector *selector)
{
    static const char *const marks[] = {"--", "-", "–", "—", "－", "至", "到", " to "};
    for (gsize at = 1; at < text.len; at++) {
        for (guint i = 0; i < G_N_ELEMENTS(marks); i++) {
            NtSlice first = nt_slice(text.data, at), last = nt_slice(text.data + at, text.len - at);
            if (!nt_strip_prefix(&last, marks[i]) || !nt_cell_resembles_serial(first) ||
                !nt_cell_resembles_serial(last))
                continue;
            g_autofree char *range =
                g_strdup_printf("%.*s..%.*s", NT_SLICE_ARGS(first), NT_SLICE_ARGS(last));
            if (nt_selector_parse(nt_slice_of_text(range), selector, NULL))
                return TRUE;
        }
    }
    return FALSE;
}

static gboolean is_remark(NtSlice text, const NtSerial *serial)
{
    guint digits = 0;
    for (guint i = 0; i < serial->len; i++)
        digits += g_ascii_isdigit(serial->chars[i]) || serial->chars[i] == NT_SERIAL_UNREAD;
    gboolean spaced = memchr(text.data, ' ', text.len) != NULL;
    if (digits >= SURE_DIGITS_MIN)
        return spaced && nt_line_is_title(text);
    return digits == 0 || digits == serial->len || spaced || nt_line_is_title(text);
}

static gboolean parse_text(NtSlice text, NtSelector *selector, GError **error)
{
    if (nt_cell_is_scientific(text))
        return nt_fail(error, NT_ERROR_INVALID, "a spreadsheet has made a number of it");
    g_autoptr(GError) cause = NULL;
    if (!nt_selector_parse(text, selector, &cause) && !parse_spelt_range(text, selector))
        return nt_pass_on(TRUE, g_steal_pointer(&cause), error);
    return selector->kind != NT_SELECT_PATTERN ||
           nt_serial_unread(&selector->first) < selector->first.len ||
           nt_fail(error, NT_ERROR_INVALID, "none of its characters is known");
}

gboolean nt_listed_parse(const NtListed *listed, NtSelector *selector, GError **error)
{
    if (listed->fault.len ? !nt_fail(error, NT_ERROR_INVALID, "%.*s", NT_SLICE_ARGS(listed->fault))
                          : !parse_text(listed->text, selector, error)) {
        *selector = (NtSelector){0};
        return FALSE;
    }
    return selector->kind != NT_SELECT_SERIAL || !is_remark(listed->text, &selector->first) ||
           nt_fail(error, NT_ERROR_INVALID, "it does not look like a serial");
}
