/* A workbook's styles, shared strings and one sheet, as XML with a zero byte after each. */
#include "support/fuzz.h"

#include "lib/base/scratch.h"
#include "lib/read/list/text.h"
#include "lib/read/sheet/sheet.h"

enum {
    FROM_1904 = 1,
    ROOM_BYTES = 1 << 20,
};

static FILE *take_part(NtCursor *in)
{
    const guint8 *end = in->left ? memchr(in->at, 0, in->left) : NULL;
    NtSlice part = nt_take(in, end ? (gsize)(end - in->at) : in->left);
    nt_take(in, end != NULL);
    return fuzz_open(part);
}

static gboolean take_listed(const NtListed *listed, gpointer user_data G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED)
{
    NtSelector selector;
    nt_listed_parse(listed, &selector, NULL);
    g_assert_true(g_utf8_validate_len((const char *)listed->text.data, listed->text.len, NULL));
    return TRUE;
}

static void read_as_list(FILE *lines, const NtSheet *sheet)
{
    g_auto(NtInput) rows;
    nt_input_init(&rows, lines, "sheet");
    rows.sheet = sheet;
    g_autoptr(GError) error = NULL;
    g_autoptr(NtListText) list = nt_list_text_new(NULL, take_listed, NULL, NULL);
    gboolean read = nt_list_text_read(list, &rows, &error);
    g_assert_true(read == !error);
}

void fuzz_one(NtSlice input)
{
    gboolean from_1904 = fuzz_take_mode(&input) & FROM_1904;
    NtCursor in = nt_cursor(input);
    g_autoptr(FILE) styles_part = take_part(&in);
    g_autoptr(FILE) strings_part = take_part(&in);
    g_autoptr(FILE) sheet_part = take_part(&in);
    g_autoptr(GByteArray) styles = g_byte_array_new();
    g_autoptr(NtSharedStrings) strings = nt_shared_strings_read(strings_part, NULL);
    NtSheetContext context = {strings, {styles, from_1904}, ROOM_BYTES};
    nt_sheet_numbers_read_styles(&context.numbers, styles_part, NULL);

    NtSheet sheet = {.name = "sheet"};
    g_autoptr(GError) error = NULL;
    g_autoptr(FILE) lines = nt_sheet_to_lines(&context, sheet_part, &sheet, &error);
    g_assert_true(!lines != !error);
    if (lines)
        read_as_list(lines, &sheet);
}

void fuzz_make_seeds(void)
{
    static const char parts[] =
        "<s><numFmts><numFmt numFmtId='164' formatCode='[$-804]yyyy\"年\"m\\-d h:mm'/>"
        "<numFmt numFmtId='165' formatCode='0000'/></numFmts><cellXfs><xf numFmtId='0'/>"
        "<xf numFmtId='164'/><xf numFmtId='14'/><xf numFmtId='165'/></cellXfs></s>\0"
        "<sst><si><t>冠字号码</t></si><si><r><t>AB_x0031_</t></r><r><t>2345678</t></r>"
        "<rPh><t>x</t></rPh></si><si><t>a text that is too long for its slot</t></si></sst>\0"
        "<w><row r='2'><c r='A2' t='s'><v>0</v></c><c r='C2' t='s'><v>2</v></c></row>"
        "<row><c t='s'><v>1</v></c><c s='1'><v>44251.55</v></c><c s='3'><v>42</v></c></row>"
        "<row><c><v>1.23E+9</v></c><c/><c><f>1</f></c><c t='inlineStr'><is><t>x</t></is></c></row>"
        "<mergeCell ref='B3:B4'/></w>";
    fuzz_seed(0, nt_slice(parts, sizeof parts - 1));
    fuzz_seed(FROM_1904, nt_slice(parts, sizeof parts - 1));
}
