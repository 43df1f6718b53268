#include "lib/note/normal.h"

#include "lib/base/error.h"

#define ACCOUNT_MASK "****"

enum {
    ACCOUNT_DIGITS = 4,
    DECIMAL_BYTES_MAX = 24,
};

static gboolean is_blank(gunichar character)
{
    return g_unichar_isspace(character) || g_unichar_iscntrl(character) || character == 0xFEFF;
}

static gsize count_digits(const guint8 *at, gsize len)
{
    gsize digits = 0;
    while (digits < len && g_ascii_isdigit(at[digits]))
        digits++;
    return digits;
}

static gboolean is_trimmed_ascii(NtSlice text)
{
    guint8 outside = 0;
    for (gsize i = 0; i < text.len; i++)
        outside |= (guint8)(text.data[i] - ' ') > '~' - ' ';
    return !outside && (text.len == 0 || (text.data[0] != ' ' && text.data[text.len - 1] != ' '));
}

/* Composes, trims, and turns control characters into spaces. */
static gboolean tidy(NtSlice raw, GNormalizeMode mode, GString *out, GError **error)
{
    g_string_truncate(out, 0);
    if (is_trimmed_ascii(raw)) {
        nt_put_slice(out, raw);
        return TRUE;
    }
    if (!g_utf8_validate_len((const char *)raw.data, raw.len, NULL))
        return nt_fail(error, NT_ERROR_INVALID, "it is not UTF-8 text");
    g_autofree char *composed = g_utf8_normalize((const char *)raw.data, (gssize)raw.len, mode);
    gsize kept = 0;
    for (const char *at = composed; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (is_blank(character) && out->len == 0)
            continue;
        g_string_append_unichar(out, g_unichar_iscntrl(character) ? ' ' : character);
        if (!is_blank(character))
            kept = out->len;
    }
    g_string_truncate(out, kept);
    return TRUE;
}

/* Narrows `text` to its normal form, which is always a part of it. */
static gboolean trim_decimal(NtSlice *text)
{
    gsize whole = count_digits(text->data, text->len);
    if (whole == 0)
        return FALSE;
    if (whole < text->len) {
        gsize fraction = text->len - whole - 1;
        if (text->data[whole] != '.' || count_digits(text->data + whole + 1, fraction) != fraction)
            return FALSE;
        while (text->data[text->len - 1] == '0')
            text->len--;
        if (text->len == whole + 1)
            text->len--;
    }
    for (; whole > 1 && text->data[0] == '0'; whole--)
        *text = nt_slice(text->data + 1, text->len - 1);
    return text->len <= DECIMAL_BYTES_MAX;
}

static void mask_account(GString *account)
{
    char digits[ACCOUNT_DIGITS];
    gsize first = ACCOUNT_DIGITS;
    /* A spreadsheet's 6.22202E+15 has lost the last digits. */
    gboolean rounded = strstr(account->str, "E+") || strstr(account->str, "e+");
    for (gsize i = account->len; !rounded && first > 0 && i-- > 0;)
        if (g_ascii_isdigit(account->str[i]))
            digits[--first] = account->str[i];
    g_string_assign(account, ACCOUNT_MASK);
    nt_put(account, digits + first, ACCOUNT_DIGITS - first);
}

static gboolean is_decimal(NtText field)
{
    return field == NT_TEXT_VALUE || field == NT_TEXT_AMOUNT;
}

gboolean nt_text_normalise(NtText field, NtSlice raw, GString *scratch, NtSlice *out,
                           GError **error)
{
    gboolean is_free_text =
        !is_decimal(field) && field != NT_TEXT_CURRENCY && field != NT_TEXT_ACCOUNT;
    *out = raw;
    if (!is_free_text || !is_trimmed_ascii(raw)) {
        if (!tidy(raw, is_free_text ? G_NORMALIZE_NFC : G_NORMALIZE_NFKC, scratch, error))
            return FALSE;
        if (field == NT_TEXT_CURRENCY)
            g_string_ascii_up(scratch);
        if (field == NT_TEXT_ACCOUNT && scratch->len)
            mask_account(scratch);
        *out = nt_slice_of_buffer(scratch);
    }
    if (out->len > NT_TEXT_BYTES_MAX)
        return nt_fail(error, NT_ERROR_INVALID, "it is longer than %d bytes", NT_TEXT_BYTES_MAX);
    if (is_decimal(field) && out->len && !trim_decimal(out))
        return nt_fail(error, NT_ERROR_INVALID, "it is not a number such as 100 or 0.5");
    return TRUE;
}

/* Composition is not checked: the agent's Unicode tables may be newer than the sink's. */
gboolean nt_text_is_normal(NtText field, NtSlice text)
{
    if (text.len == 0)
        return TRUE;
    if (text.len > NT_TEXT_BYTES_MAX)
        return FALSE;
    if (is_decimal(field)) {
        NtSlice trimmed = text;
        return trim_decimal(&trimmed) && trimmed.len == text.len;
    }
    if (field == NT_TEXT_ACCOUNT) {
        gsize mask = strlen(ACCOUNT_MASK);
        return text.len >= mask && text.len <= mask + ACCOUNT_DIGITS &&
               memcmp(text.data, ACCOUNT_MASK, mask) == 0 &&
               count_digits(text.data + mask, text.len - mask) == text.len - mask;
    }
    if (is_trimmed_ascii(text))
        return TRUE;
    const char *at = (const char *)text.data, *end = at + text.len;
    if (!g_utf8_validate_len(at, text.len, NULL) || *at == ' ' || end[-1] == ' ')
        return FALSE;
    for (; at < end; at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return FALSE;
    return TRUE;
}

static const char *record_fault(const NtRecord *record)
{
    if (record->event >= NT_EVENTS || record->verdict >= NT_VERDICTS ||
        record->outcome >= NT_OUTCOMES || record->image_format >= NT_IMAGE_FORMATS ||
        record->supplied & ~NT_SUPPLIABLE)
        return "it has a kind that this version does not know";
    if (record->time_ms < NT_TIME_UNKNOWN || record->time_ms > NT_TIME_MAX ||
        ABS(record->offset_minutes) > NT_OFFSET_MINUTES_MAX)
        return "its time is not between 1970 and 9999";
    if (record->text[NT_TEXT_DEVICE].len == 0)
        return "it names no device";
    if (record->vendor.len > NT_VENDOR_BYTES_MAX || record->image.len > NT_IMAGE_BYTES_MAX)
        return "its image or vendor data is too large";
    if (record->event == NT_EVENT_STATUS)
        return record->serial.len ? "a status event cannot have a serial" : NULL;
    if (record->serial.len == 0 || record->serial.len > NT_SERIAL_MAX)
        return "it has no serial";
    for (guint i = 0; i < record->serial.len; i++)
        if (!nt_serial_char_valid(record->serial.chars[i]))
            return "its serial has a character outside the alphabet";
    return NULL;
}

gboolean nt_record_check(const NtRecord *record, GError **error)
{
    const char *fault = record_fault(record);
    return !fault || nt_fail(error, NT_ERROR_INVALID, "%s", fault);
}
