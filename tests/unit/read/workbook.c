#include "harness.h"

#include "lib/base/scratch.h"
#include "lib/read/list/serial_list.h"

#include <unistd.h>
#include <zip.h>

#define TEXT(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
#define NUMBER(style, number) "<c s='" #style "'><v>" #number "</v></c>"
#define SHARED(index) "<c t='s'><v>" #index "</v></c>"
#define ROW(cells) "<row>" cells "</row>"
#define SHEET(rows) "<worksheet>" rows "</worksheet>"
#define HEADER ROW(SHARED(0) TEXT("time") TEXT("device") TEXT("value"))
#define NOON NUMBER(1, 44251.5)

static GBytes *workbook_of(const char *sheet, gboolean from_1904)
{
    const char *parts[][2] = {
        {"xl/workbook.xml", from_1904
                                ? "<w><workbookPr date1904='1'/><sheet name='S' r:id='a'/></w>"
                                : "<w><sheet name='S' r:id='a'/></w>"},
        {"xl/_rels/workbook.xml.rels", "<r><r Id='a' Type='/worksheet' Target='/xl/s.xml'/>"
                                       "<r Id='b' Type='/styles' Target='y.xml'/>"
                                       "<r Id='c' Type='/sharedStrings' Target='t.xml'/></r>"},
        {"xl/y.xml", "<s><numFmts><numFmt numFmtId='164' formatCode='0000'/>"
                     "<numFmt numFmtId='165' formatCode='[Red]0.00\"days\"'/></numFmts>"
                     "<cellXfs><xf/><xf numFmtId='22'/><xf numFmtId='164'/><xf numFmtId='165'/>"
                     "<xf numFmtId='14'/></cellXfs></s>"},
        {"xl/t.xml",
         "<sst><si><t>冠字号码</t></si><si><r><t>AB_x0031_</t></r><r><t>2345678</t></r>"
         "<rPh><t>no</t></rPh></si><si><t>the \"east\" hall,\nsecond machine</t></si></sst>"},
        {"xl/s.xml", sheet},
    };
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    zip_t *zip = zip_open(path, ZIP_TRUNCATE, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        zip_file_add(zip, parts[i][0], zip_source_buffer(zip, parts[i][1], strlen(parts[i][1]), 0),
                     0);
    cr_assert_eq(zip_close(zip), 0);
    char *bytes;
    gsize len;
    cr_assert(g_file_get_contents(path, &bytes, &len, NULL) && unlink(path) == 0);
    return g_bytes_new_take(bytes, len);
}

static void expect_captures(const char *sheet, gboolean from_1904, const char *expected)
{
    g_autoptr(GBytes) book = workbook_of(sheet, from_1904);
    g_auto(Result) result =
        read_bytes(nt_slice_of_bytes(book), (Setting){.through_pipe = from_1904});
    g_autofree char *said = g_strconcat(result.records->str, result.problems->str,
                                        result.error ? result.error->message : "", NULL);
    cr_expect(strstr(said, expected), "\"%s\" lacks \"%s\"", said, expected);
}

Test(workbook, cells_are_read_as_they_are_shown_or_reported)
{
    static const char *const cases[][2] = {
        {SHEET(HEADER ROW(SHARED(1) NOON SHARED(2) NUMBER(3, 0.125))),
         "AB12345678 2021-02-24T12:00:00+08:00 device=the \"east\" hall, second machine "
         "value=0.125\n"},
        {SHEET(HEADER ROW(SHARED(1) NOON NUMBER(2, 42) "<c><f>50*2</f><v>100</v></c>")),
         "device=0042 value=100\n"},
        {SHEET(HEADER ROW(SHARED(1) NOON "<c r='D2'><v>5</v></c>")), "device=agent value=5\n"},
        {SHEET(HEADER ROW(SHARED(1) NOON TEXT("M"))
                   ROW(TEXT("B1") NOON) "<mergeCell ref='C2:C3'/>"),
         "B1 2021-02-24T12:00:00+08:00 device=M\n"},
        {SHEET(HEADER "<row r='9'>" NUMBER(0, 1230000000) NOON "</row>"),
         "in: sheet \"S\": row 9, column A \"serial\": a spreadsheet has made a number"},
        {SHEET(HEADER ROW(SHARED(1) NOON "<c><f>A1</f></c>")), "column C \"device\": its formula"},
        {SHEET(HEADER ROW(SHARED(1) NOON NUMBER(0, 12345678901234567))), "like 1.23E+09"},
        {SHEET(HEADER ROW(SHARED(1) NUMBER(4, 44251))), "no time of day"},
        {SHEET(HEADER ROW(SHARED(1) NOON "<c/>" TEXT("5e-01"))), "value=0.5\n"},
        {SHEET(HEADER ROW(SHARED(1) NOON "<c/><c t='e'><v>#N/A</v></c>")), "device=agent\n"},
        {SHEET(HEADER ROW(SHARED(3))), "a text that the workbook lacks"},
        {SHEET(HEADER "<row r='1'/>"), "out of order"},
        {SHEET(ROW(TEXT("Notes"))), "sheet \"S\" is skipped: no header row"},
        {"<worksheet>" HEADER, "its XML is damaged"},
        {"<!DOCTYPE w [<!ENTITY a 'b'>]><w>&a;</w>", "DTD"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_captures(cases[i][0], FALSE, cases[i][1]);
}

Test(workbook, days_may_count_from_1904)
{
    expect_captures(SHEET(HEADER ROW(SHARED(1) NUMBER(1, 42789.5))), TRUE, "2021-02-24T12:00:00");
    expect_captures(SHEET(HEADER ROW(SHARED(1) NUMBER(0, 42789.55069))), TRUE, "from 1904");
}

Test(workbook, endless_nesting_is_refused)
{
    g_autoptr(GString) sheet = g_string_new(NULL);
    for (int i = 0; i < 200000; i++)
        g_string_append_printf(sheet, "<a%d>", i);
    expect_captures(sheet->str, FALSE, "limit of 16 MiB");
}

static gboolean collect(const NtListed *listed, gpointer out, GError **error G_GNUC_UNUSED)
{
    NtSelector selector;
    g_string_append_printf(out, "%u:%.*s%s ", (guint)listed->line, NT_SLICE_ARGS(listed->text),
                           nt_listed_parse(listed, &selector, NULL) ? "" : "!");
    return TRUE;
}

Test(workbook, a_listed_number_is_invalid)
{
    static const char *const cases[][2] = {
        {SHEET(ROW(SHARED(1)) ROW(NUMBER(0, 123456789))), "1:AB12345678 2:123456789! "},
        {SHEET(ROW("<c/>" SHARED(1)) ROW("<c/>" NUMBER(0, 1234567))), "1:AB12345678 2:1234567! "},
        {SHEET(HEADER ROW(NUMBER(0, 123456789)) ROW(TEXT("0123456789"))),
         "2:123456789! 3:0123456789 "},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GBytes) book = workbook_of(cases[i][0], FALSE);
        g_autoptr(FILE) file =
            fmemopen((void *)g_bytes_get_data(book, NULL), g_bytes_get_size(book), "r");
        g_autoptr(GString) out = g_string_new(NULL);
        cr_expect(nt_read_serial_list(file, "in", &(NtReadOptions){0}, collect, out, NULL));
        cr_expect_str_eq(out->str, cases[i][1], "%zu: %s", i, out->str);
    }
}
