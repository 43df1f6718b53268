#include "lib/note/grammar.h"

/* 9 a digit, A a Latin letter, X either, R a Cyrillic letter, S a letter or a star, * a star. */
static const struct {
    char currency[4];
    const char *shapes[7];
} grammars[] = {
    {"CNY", {"AXXXXXXXXX"}},
    {"USD", {"A99999999S", "AA99999999S"}},
    {"EUR", {"AX9999999999"}},
    {"GBP", {"AA99999999"}},
    {"INR", {"9XA999999", "9XA*999999", "9XA9999999"}},
    {"JPY", {"A999999A", "AA999999A", "AA999999AA"}},
    {"CHF", {"99A9999999"}},
    {"CAD", {"AAA9999999"}},
    {"RUB", {"RR9999999", "RR999999999"}},
};

static gboolean char_fits(guint8 character, char shape)
{
    if (character == NT_SERIAL_UNREAD)
        return TRUE;
    if (character >= 0x80)
        return shape == 'R';
    if (character == '*')
        return shape == 'S' || shape == '*';
    return shape == 'X' || (character <= '9' ? shape == '9' : shape == 'A' || shape == 'S');
}

static gboolean has_shape(const NtSerial *serial, const char *shape)
{
    guint at = 0;
    while (at < serial->len && char_fits(serial->chars[at], shape[at]) && shape[at])
        at++;
    return at == serial->len && !shape[at];
}

/* The rules that a shape cannot state. They need every character. */
static const char *flaw_of_whole(const NtSerial *serial, const char *currency)
{
    guint letters = 0, sum = 0;
    for (guint at = 0; at < serial->len; at++) {
        guint8 character = serial->chars[at];
        letters += character >= 'A';
        sum += character >= 'A' ? character : character - '0';
    }
    if (memcmp(currency, "EUR", 3) == 0 && sum % 9 != 0)
        return "fails the euro checksum";
    if (memcmp(currency, "CNY", 3) == 0 &&
        (letters != 2 || memchr(serial->chars, 'V', serial->len)))
        return "not a valid serial for its currency";
    return NULL;
}

const char *nt_serial_flaw(const NtSerial *serial, NtSlice currency)
{
    for (guint i = 0; i < G_N_ELEMENTS(grammars) && currency.len == 3 && serial->len; i++) {
        if (memcmp(currency.data, grammars[i].currency, 3) != 0)
            continue;
        for (const char *const *shape = grammars[i].shapes; *shape; shape++)
            if (has_shape(serial, *shape))
                return nt_serial_unread(serial) ? NULL
                                                : flaw_of_whole(serial, grammars[i].currency);
        return "not a valid serial for its currency";
    }
    return NULL;
}
