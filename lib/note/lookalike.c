#include "lib/note/lookalike.h"

/* Any two characters of a group can be taken for each other. The last are Cyrillic twins. */
static const char *const confusable[] = {
    "0ODQ",  "1I",    "17",    "2Z",     "38",    "5S",    "6G",    "68",
    "78",    "8B",    "A\xC0", "B\xC2",  "C\xD1", "E\xC5", "H\xCD", "K\xCA",
    "M\xCC", "P\xD0", "T\xD2", "0O\xCE", "X\xD5", "3\xC7",
};

static void mask_from(NtSerial serial, guint from, guint budget, GArray *serials)
{
    for (guint at = from; at < serial.len && budget > 0; at++) {
        NtSerial masked = serial;
        masked.chars[at] = NT_SERIAL_UNREAD;
        g_array_append_val(serials, masked);
        mask_from(masked, at + 1, budget - 1, serials);
    }
}

void nt_serial_add_maskings(const NtSerial *serial, GArray *serials)
{
    mask_from(*serial, 0, NT_SERIAL_UNREAD_INDEXED_MAX, serials);
}

/* 0 for a character that has only one case. */
static guint8 other_case(guint8 code)
{
    return code >= 0xC0 ? code ^ 0x20 : code >= 0x80 ? code ^ 0x10 : 0;
}

static void recase_from(NtSerial serial, guint from, guint budget, GArray *serials)
{
    for (guint at = from; at < serial.len && budget > 0; at++) {
        if (!other_case(serial.chars[at]))
            continue;
        NtSerial recased = serial;
        recased.chars[at] = other_case(serial.chars[at]);
        g_array_append_val(serials, recased);
        recase_from(recased, at + 1, --budget, serials);
    }
}

void nt_serial_add_other_cases(const NtSerial *serial, GArray *serials)
{
    recase_from(*serial, 0, 4, serials);
}

void nt_serial_add_neighbours(const NtSerial *serial, GArray *serials)
{
    for (guint at = 0; at < serial->len; at++) {
        NtSerial other = *serial;
        for (guint code = 1; code <= G_MAXUINT8; code++) {
            other.chars[at] = (guint8)code;
            if (code != serial->chars[at] && code != other_case(serial->chars[at]) &&
                code != NT_SERIAL_UNREAD && nt_serial_char_valid(other.chars[at]))
                g_array_append_val(serials, other);
        }
    }
}

static gboolean are_confusable(guint8 a, guint8 b)
{
    for (guint i = 0; i < G_N_ELEMENTS(confusable); i++)
        if (strchr(confusable[i], a) && strchr(confusable[i], b))
            return TRUE;
    return FALSE;
}

gboolean nt_serial_likely_misread(const NtSerial *serial, const NtSerial *read)
{
    if (serial->len != read->len)
        return FALSE;
    for (guint at = 0; at < serial->len; at++)
        if (serial->chars[at] != read->chars[at] &&
            !are_confusable(serial->chars[at], read->chars[at]))
            return FALSE;
    return TRUE;
}
