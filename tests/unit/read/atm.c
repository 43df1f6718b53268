#include "harness.h"

#define TIME "2021-02-24T13:13:00+08:00"
#define ITEMS                                                                                      \
    "\"payload\":{\"itemsList\":[{\"noteType\":\"type20USD1\",\"serialNumber\":\"AB1?\"}]}"
#define MESSAGE "{\"time\":\"" TIME "\"," ITEMS "}"
#define NOTE "AB1? " TIME " device=agent currency=USD value=20"
#define SNR_HEAD                                                                                   \
    "[Cash_Info]\r\nLEVEL4_COUNT=1\r\nLEVEL3_COUNT=1\r\nOperationTime=2021-02-24 13:13:00\r\n"
#define SNR_NOTES                                                                                  \
    "[LEVEL4_001]\r\n Currency=CNY\r\n Value=100\r\nNoteVersion=2015\r\nSerialNumber=AB1*\r\n"     \
    "ImageFile=D:\\\xD5\xC5.bmp\r\n[LEVEL3_1]\r\nCurrency=CNY\r\nValue=50\r\nNoteVersion=3\r\n"    \
    "SerialNumber=CD2\r\n"
#define SNR_READ                                                                                   \
    "AB1? " TIME " genuine device=agent currency=CNY value=100 edition=2015\n"                     \
    "CD2 " TIME " suspect device=agent currency=CNY value=50\n"

TestSuite(atm, .timeout = 60);

Test(atm, an_item_list_takes_the_rest_from_its_wrapper)
{
    g_auto(Result) result = read_text(
        "{\n \"time\": \"" TIME "\", \"event\": \"deposit\", \"account\": 6222021234567890,\n"
        " \"noteTypes\": {\"typeA\": {\"cashItem\": {\"currency\": \"EUR\", \"value\": 0.5}}},\n"
        " \"message\": {\"payload\": {\"itemsList\": [\n"
        "{\"noteType\": \"typeA\", \"level\": \"fit\", \"serialNumber\": \"A1\"},\n"
        "{\"level\": \"shiny\"},\n"
        "{\"noteType\": null, \"level\": \"unrecognized\", \"serialNumber\": null}]}}}");
    cr_expect_str_eq(result.records->str,
                     "A1 " TIME " deposit genuine device=agent currency=EUR value=0.5 "
                     "account=****7890\n???????????? " TIME
                     " deposit unrecognised device=agent account=****7890\n");
    assert_contains(result.problems->str, "message 1, item 2, verdict");
}

Test(atm, a_bad_message_spoils_only_itself)
{
    g_auto(Result) result = read_text(MESSAGE "\n{\"payload\":{\"a\":1,\n{\"ti\n{" ITEMS
                                              "}\nnoise\n[" MESSAGE "," MESSAGE "]");
    cr_expect_str_eq(result.records->str, NOTE "\n" NOTE " #1\n" NOTE " #2\n");
    cr_expect_eq(result.summary.problems, 4, "%s", result.problems->str);
    assert_contains(result.problems->str, "message 4: XFS4IoT items have no time");
}

Test(atm, an_id_stands_in_for_the_time)
{
    g_auto(Result) result = read_text("{\"id\":\"u1\"," ITEMS "}");
    cr_expect_str_eq(result.records->str,
                     "AB1? unknown device=agent currency=USD value=20 id=u1\n");
}

Test(atm, a_message_of_too_many_values_is_refused)
{
    g_autoptr(GString) text = g_string_new("{\"itemsList\":[");
    for (int i = 0; i < 100000; i++)
        g_string_append(text, "{},");
    g_auto(Result) result = read_text(text->str);
    cr_assert(result.error);
    assert_contains(result.error->message, "past the limit");
}

Test(atm, snr_info_leaves_out_what_an_earlier_transaction_left)
{
    g_auto(Result) result = read_text(SNR_HEAD SNR_NOTES "[LEVEL4_002]\r\nSerialNumber=OLD1\r\n");
    cr_expect_str_eq(result.records->str, SNR_READ);
    assert_contains(result.problems->str, "[LEVEL4_002]: it is past LEVEL4_COUNT");
    g_auto(Result) summary_last = read_text(SNR_NOTES SNR_HEAD);
    cr_expect_str_eq(summary_last.records->str, SNR_READ);
    g_auto(Result) undated = read_text(SNR_NOTES);
    cr_assert(undated.error);
    assert_contains(undated.error->message, "OperationTime");
}

Test(atm, a_growing_file_gives_nothing_until_it_is_whole)
{
    static const char *const files[] = {SNR_HEAD SNR_NOTES, MESSAGE "\n"};
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        for (gsize len = 12; len <= strlen(files[i]); len++) {
            g_auto(Result) result =
                read_bytes(nt_slice(files[i], len), (Setting){.may_grow = TRUE});
            gboolean is_whole = len + 1 >= strlen(files[i]);
            cr_assert(!result.error && !result.summary.problems, "file %zu, %zu bytes", i, len);
            cr_assert_eq(result.summary.unfinished, !is_whole, "file %zu, %zu bytes", i, len);
            cr_assert_eq(result.summary.records > 0, is_whole);
        }
    }
}

Test(atm, an_archive_without_its_end_is_unfinished_or_refused)
{
    NtSlice start = nt_slice_of_text("PK\3\4 and no more");
    g_auto(Result) growing = read_bytes(start, (Setting){.may_grow = TRUE});
    cr_expect(growing.summary.unfinished && !growing.error);
    g_auto(Result) settled = read_bytes(start, (Setting){.through_pipe = TRUE});
    cr_assert(settled.error);
    assert_contains(settled.error->message, "cut short");
}
