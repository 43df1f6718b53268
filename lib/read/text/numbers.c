#include "lib/read/text/numbers.h"

#include "lib/base/error.h"

static gboolean is_ornament(gunichar character)
{
    return g_unichar_type(character) == G_UNICODE_CURRENCY_SYMBOL || g_unichar_isspace(character) ||
           character == 0x5143 /* yuan */;
}

static gboolean is_mark(char character)
{
    return character == '.' || character == ',' || character == ' ' || character == '\'';
}

/* Trims the ornaments, and makes each kind of space or apostrophe inside a plain one. */
static void strip_ornaments(NtSlice text, GString *plain)
{
    g_string_truncate(plain, 0);
    const char *end = (const char *)text.data + text.len;
    for (const char *at = (const char *)text.data; at < end; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_ascii_isdigit(*at))
            nt_put_byte(plain, *at);
        else if (!is_ornament(character))
            g_string_append_unichar(plain, character == 0x2019 ? '\'' : character);
        else if (plain->len)
            nt_put_byte(plain, ' ');
    }
    while (plain->len && plain->str[plain->len - 1] == ' ')
        g_string_truncate(plain, plain->len - 1);
}

gboolean nt_number_plain(NtSlice text, gboolean comma_may_be_decimal, GString *plain,
                         GError **error)
{
    strip_ornaments(text, plain);
    char *first = strpbrk(plain->str, "., '"), *last = plain->str + plain->len;
    if (!first)
        return TRUE;
    while (!is_mark(*last))
        last--;
    gboolean decimal = (*last == '.' || *last == ',') && strchr(first, *last) == last;
    if (decimal && first == last && strlen(last + 1) == 3 && plain->str[0] != '0' &&
        first > plain->str && first <= plain->str + 3) {
        if (comma_may_be_decimal)
            return nt_fail(error, NT_ERROR_INVALID,
                           "the number is ambiguous, as \"%c\" could mark thousands or decimals; "
                           "write it without grouping",
                           *last);
        decimal = *last == '.';
    }
    char *out = first, grouping = *first;
    for (const char *at = first; *at; at++) {
        if (!is_mark(*at)) {
            *out++ = *at;
        } else if (at == last && decimal) {
            *out++ = '.';
        } else {
            gsize group = strspn(at + 1, "0123456789");
            gboolean lakhs = group == 2 && at[3] == ',' && grouping == ',';
            if (*at != grouping || (group != 3 && !lakhs))
                return nt_fail(error, NT_ERROR_INVALID, "not a number");
        }
    }
    g_string_truncate(plain, out - plain->str);
    return TRUE;
}

NtSlice nt_number_without_exponent(NtSlice text, GString *plain)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    nt_put_slice(g_string_truncate(plain, 0), text);
    double number = g_ascii_strtod(g_strdelimit(plain->str, ",", '.'), NULL);
    g_string_assign(plain, g_ascii_formatd(digits, sizeof digits, "%.6f", number));
    return nt_slice_of_buffer(plain);
}

gboolean nt_number_is_year(NtSlice text, GString *plain)
{
    if (!nt_number_plain(text, FALSE, plain, NULL) || strspn(plain->str, "0123456789") != 4)
        return FALSE;
    const char *rest = plain->str + 4;
    return *rest == '\0' || (*rest == '.' && rest[1 + strspn(rest + 1, "0")] == '\0');
}
