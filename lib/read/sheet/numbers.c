#include "lib/read/sheet/numbers.h"

#include "lib/base/error.h"
#include "lib/read/text/splitter.h"

enum {
    STYLES_MAX = 1000000,
    FORMAT_IDS = 65536,
    EXACT_DIGITS = 15,
    DAY_MS = 24 * 60 * 60 * 1000,
    /* In GDate's count. The first is right from March 1900 on. */
    DAY_ZERO_1900 = 693594,
    DAY_ZERO_1904 = 695056,
    DAYS_MAX = 2900000,
};

/* A style below these is the width to which zeros pad a number. */
enum {
    PLAIN = 0,
    DATE = EXACT_DIGITS + 1,
    WITH_TIME,
};

typedef struct {
    GByteArray *styles;
    guint8 formats[FORMAT_IDS];
    gboolean in_formats, in_cell_styles;
} Styles;

static guint8 style_of_code(const char *code)
{
    gsize zeros = strspn(code, "0");
    if (zeros > 1 && zeros <= EXACT_DIGITS && !code[zeros])
        return (guint8)zeros;
    guint8 style = PLAIN;
    for (const char *at = code; at && *at; at = at ? at + 1 : NULL) {
        char letter = g_ascii_tolower(*at);
        if (letter == '"' || letter == '[')
            at = strchr(at + 1, letter == '"' ? '"' : ']');
        else if (strchr("\\_*", letter) && at[1])
            at++;
        else if (letter == 'h' || letter == 's')
            return WITH_TIME;
        else if (strchr("ymd", letter))
            style = DATE;
    }
    return style;
}

/* The formats that need no code. Those from 27 on are East Asian. */
static void know_built_in(Styles *styles)
{
    static const guint8 runs[][3] = {{14, 17, DATE},      {18, 22, WITH_TIME}, {27, 31, DATE},
                                     {32, 35, WITH_TIME}, {36, 36, DATE},      {45, 47, WITH_TIME},
                                     {50, 58, DATE}};
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++)
        memset(styles->formats + runs[i][0], runs[i][2], runs[i][1] - runs[i][0] + 1);
}

static gboolean on_start(gpointer user_data, const char *name, const char **attributes,
                         GError **error)
{
    Styles *styles = user_data;
    styles->in_formats |= g_str_equal(name, "numFmts");
    styles->in_cell_styles |= g_str_equal(name, "cellXfs");
    guint64 id = nt_xml_number(nt_xml_attribute(attributes, "numFmtId"));
    const char *code = nt_xml_attribute(attributes, "formatCode");
    if (styles->in_formats && code && id < FORMAT_IDS)
        styles->formats[id] = style_of_code(code);
    if (styles->in_cell_styles && g_str_equal(name, "xf"))
        g_byte_array_append(styles->styles, &styles->formats[id < FORMAT_IDS ? id : 0], 1);
    return styles->styles->len <= STYLES_MAX ||
           nt_fail(error, NT_ERROR_TOO_LARGE, "it has more than %d styles", STYLES_MAX);
}

static gboolean on_end(gpointer user_data, const char *name, GError **error G_GNUC_UNUSED)
{
    Styles *styles = user_data;
    styles->in_formats &= !g_str_equal(name, "numFmts");
    styles->in_cell_styles &= !g_str_equal(name, "cellXfs");
    return TRUE;
}

gboolean nt_sheet_numbers_read_styles(NtSheetNumbers *numbers, FILE *part, GError **error)
{
    g_autofree Styles *styles = g_new0(Styles, 1);
    styles->styles = numbers->styles;
    know_built_in(styles);
    return nt_xml_read(part, &(NtXmlHandlers){on_start, on_end, NULL}, styles, error);
}

static void spell_date(const NtSheetNumbers *numbers, double days, guint8 style, GString *text)
{
    gint64 total_ms = (gint64)(days * DAY_MS + 0.5);
    int day = (int)(total_ms / DAY_MS), ms = (int)(total_ms % DAY_MS);
    g_string_truncate(text, 0);
    if (day) {
        GDate date = {0};
        g_date_set_julian(&date, day + (numbers->counts_from_1904 ? DAY_ZERO_1904 : DAY_ZERO_1900));
        g_string_printf(text, "%04d-%02d-%02d", g_date_get_year(&date), g_date_get_month(&date),
                        g_date_get_day(&date));
    }
    if (ms || !day || style == WITH_TIME)
        g_string_append_printf(text, "%s%02d:%02d:%02d", day ? " " : "", ms / 3600000,
                               ms / 60000 % 60, ms / 1000 % 60);
    if (ms % 1000)
        g_string_append_printf(text, ".%03d", ms % 1000);
}

/* Past 15 digits it takes an exponent, by which the readers know that digits are lost. */
static void spell_plain(double number, GString *text)
{
    if (text->len <= EXACT_DIGITS && strspn(text->str, "0123456789") == text->len)
        return;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_assign(text, g_ascii_formatd(digits, sizeof digits, "%.15G", number));
    /* Three decimals would look like a group of thousands. */
    if (text->len > 4 && text->str[text->len - 4] == '.')
        nt_put_byte(text, '0');
}

void nt_sheet_numbers_spell(const NtSheetNumbers *numbers, guint64 style_index, GString *value)
{
    guint8 style = style_index < numbers->styles->len ? numbers->styles->data[style_index] : PLAIN;
    char *end;
    double number = g_ascii_strtod(value->str, &end);
    if (end == value->str || *end)
        return;
    if (style >= DATE && number >= 0 && number < DAYS_MAX) {
        spell_date(numbers, number, style, value);
        return;
    }
    spell_plain(number, value);
    if (style >= DATE || value->len > style || strspn(value->str, "0123456789") < value->len)
        g_string_append(value, NT_SHEET_NUMBER);
    else
        while (value->len < style)
            g_string_prepend_c(value, '0');
}
