#include "lib/read/text/likeness.h"

#include "lib/read/text/splitter.h"

enum {
    SERIAL_DIGITS_MIN = 6,
    WORD_LETTERS_MIN = 4,
};

typedef struct {
    guint digits; /* unread marks count */
    guint letters;
    gboolean has_word, has_colon, has_capitals_only;
} Shape;

static Shape shape_of(NtSlice text)
{
    Shape shape = {.has_capitals_only = TRUE};
    if (text.len == 0) /* its pointer may be NULL */
        return shape;
    guint run = 0;
    const char *end = (const char *)text.data + text.len;
    for (const char *at = (const char *)text.data; at < end; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        gboolean digit = g_ascii_isdigit(*at) || *at == '?' || *at == '_' ||
                         (character > 0x7F && g_unichar_isdigit(character));
        gboolean han = character > 0x7F && g_unichar_get_script(character) == G_UNICODE_SCRIPT_HAN;
        gboolean letter = !digit && !han && g_unichar_isalpha(character);
        run = letter ? run + 1 : 0;
        shape.digits += digit;
        shape.letters += letter;
        shape.has_word |= han || run >= WORD_LETTERS_MIN;
        shape.has_colon |= *at == ':';
        shape.has_capitals_only &= digit || g_ascii_isupper(*at);
    }
    return shape;
}

gboolean nt_cell_resembles_serial(NtSlice text)
{
    Shape shape = shape_of(text);
    return (shape.digits >= SERIAL_DIGITS_MIN && shape.letters && !shape.has_colon) ||
           nt_cell_is_scientific(text);
}

gboolean nt_line_is_title(NtSlice text)
{
    Shape shape = shape_of(text);
    if (!shape.has_word || shape.has_capitals_only)
        return text.len == 5 && nt_strip_prefix(&text, "sep=");
    for (gsize start = 0, at = 0; at <= text.len; at++) {
        if (at == text.len || strchr(NT_SEPARATORS " :", text.data[at])) {
            NtSlice word = nt_slice(text.data + start, at - start);
            if (nt_cell_resembles_serial(word) && !memchr(word.data, '-', word.len))
                return FALSE;
            start = at + 1;
        }
    }
    return TRUE;
}

gboolean nt_text_holds_serial(NtSlice text)
{
    return nt_cell_resembles_serial(text) && !nt_line_is_title(text);
}

gboolean nt_cell_says_total(NtSlice text)
{
    g_autofree char *word = nt_slice_dup(text);
    return g_regex_match_simple("^((sub|grand )?total|[合总小]计)[:：]?$", word, G_REGEX_CASELESS,
                                0);
}
