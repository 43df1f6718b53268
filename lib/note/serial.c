#include "lib/note/serial.h"

#include "lib/base/error.h"

enum {
    CYRILLIC_FIRST = 0x0410,
    CYRILLIC_LAST = 0x044F,
    CYRILLIC_FIRST_CODE = 0xC0,
    CAPITAL_IO = 0x0401,
    CAPITAL_IO_CODE = 0xA8,
    SMALL_IO = 0x0451,
    SMALL_IO_CODE = 0xB8,
};

#define DIGITS '0', '1', '2', '3', '4', '5', '6', '7', '8', '9'
#define LETTERS                                                                                    \
    'A', 'B', 'C', 'D', 'E', 'F', 'G', 'H', 'I', 'J', 'K', 'L', 'M', 'N', 'O', 'P', 'Q', 'R', 'S', \
        'T', 'U', 'V', 'W', 'X', 'Y', 'Z'

/* What each ASCII character stands for in a serial, or 0. */
static const guint8 ascii_codes[256] = {
    ['*'] = '*',    ['?'] = NT_SERIAL_UNREAD, ['_'] = NT_SERIAL_UNREAD,
    ['0'] = DIGITS, ['A'] = LETTERS,          ['a'] = LETTERS,
};

gboolean nt_serial_char_valid(guint8 character)
{
    return (character && ascii_codes[character] == character) || character >= CYRILLIC_FIRST_CODE ||
           character == CAPITAL_IO_CODE || character == SMALL_IO_CODE;
}

/* 0 for a character outside the alphabet. */
static guint8 code_of(gunichar character)
{
    if (character < 0x80)
        return ascii_codes[character];
    if (character >= CYRILLIC_FIRST && character <= CYRILLIC_LAST)
        return character - CYRILLIC_FIRST + CYRILLIC_FIRST_CODE;
    if (character == 0x2605 || character == 0x2606) /* the star as it is printed */
        return '*';
    return character == CAPITAL_IO ? CAPITAL_IO_CODE : character == SMALL_IO ? SMALL_IO_CODE : 0;
}

static gboolean is_spacing(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return g_unichar_isspace(character) || type == G_UNICODE_DASH_PUNCTUATION ||
           type == G_UNICODE_FORMAT;
}

static gboolean parse_any_spelling(NtSlice text, NtSerial *serial, GError **error)
{
    if (!g_utf8_validate_len((const char *)text.data, text.len, NULL))
        return nt_fail(error, NT_ERROR_INVALID, "it is not UTF-8 text");
    g_autofree char *plain =
        g_utf8_normalize((const char *)text.data, (gssize)text.len, G_NORMALIZE_NFKC);

    *serial = (NtSerial){0};
    for (const char *at = plain; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        guint8 code = code_of(character);
        if (!code && is_spacing(character))
            continue;
        if (!code && !g_unichar_isgraph(character))
            return nt_fail(error, NT_ERROR_INVALID, "a serial cannot hold U+%04X", character);
        if (!code)
            return nt_fail(error, NT_ERROR_INVALID, "a serial cannot hold \"%.*s\"",
                           (int)(g_utf8_next_char(at) - at), at);
        if (serial->len == NT_SERIAL_MAX)
            return nt_fail(error, NT_ERROR_INVALID, "a serial has at most %d characters",
                           NT_SERIAL_MAX);
        serial->chars[serial->len++] = code;
    }
    return serial->len > 0 || nt_fail(error, NT_ERROR_INVALID, "the serial is empty");
}

gboolean nt_serial_parse(NtSlice text, NtSerial *serial, GError **error)
{
    if (text.len == 0)
        return nt_fail(error, NT_ERROR_INVALID, "the serial is empty");
    *serial = (NtSerial){0};
    for (gsize i = 0; i < text.len; i++) {
        guint8 code = ascii_codes[text.data[i]];
        if (!code || i == NT_SERIAL_MAX)
            return parse_any_spelling(text, serial, error);
        serial->chars[i] = code;
    }
    serial->len = (guint8)text.len;
    return TRUE;
}

gsize nt_serial_format(const NtSerial *serial, char out[NT_SERIAL_TEXT_BYTES])
{
    gsize len = 0;
    for (guint i = 0; i < serial->len; i++) {
        guint8 code = serial->chars[i];
        if (code < 0x80)
            out[len++] = (char)code;
        else if (code >= CYRILLIC_FIRST_CODE)
            len += g_unichar_to_utf8(code - CYRILLIC_FIRST_CODE + CYRILLIC_FIRST, out + len);
        else
            len += g_unichar_to_utf8(code == CAPITAL_IO_CODE ? CAPITAL_IO : SMALL_IO, out + len);
    }
    out[len] = '\0';
    return len;
}

guint nt_serial_unread(const NtSerial *serial)
{
    guint unread = 0;
    for (guint i = 0; i < NT_SERIAL_MAX; i++)
        unread += serial->chars[i] == NT_SERIAL_UNREAD;
    return unread;
}
