/* Reports and receipts. What decodes must encode, and decode to the same again. */
#include "support/fuzz.h"

#include "lib/block/receipt.h"

enum {
    REPORT,
    RECEIPT,
    MODES,
};

static void check_report(NtSlice content)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(NtReport) report = nt_report_decode(content, &error);
    g_assert_true(!report != !error);
    if (!report)
        return;
    g_autoptr(GBytes) encoded = nt_report_encode(report);
    g_autoptr(NtReport) again = nt_report_decode(nt_slice_of_bytes(encoded), NULL);
    g_assert_true(again->from == report->from && again->has_heartbeat == report->has_heartbeat);
    const NtHeartbeat *a = &report->heartbeat, *b = &again->heartbeat;
    g_assert_true(a->echo_ms == b->echo_ms && a->clock_ms == b->clock_ms);
    g_assert_true(a->highest == b->highest && a->covered_number == b->covered_number);
    g_assert_cmpuint(a->devices->len, ==, b->devices->len);
}

static void check_receipt(NtSlice content)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(NtReceipt) receipt = nt_receipt_decode(content, &error);
    g_assert_true(!receipt != !error);
    if (!receipt)
        return;
    g_autoptr(GBytes) encoded = nt_receipt_encode(receipt);
    g_autoptr(NtReceipt) again = nt_receipt_decode(nt_slice_of_bytes(encoded), NULL);
    g_assert_cmpuint(again->entries->len, ==, receipt->entries->len);
    g_autoptr(GBytes) encoded_again = nt_receipt_encode(again);
    g_assert_true(g_bytes_equal(encoded, encoded_again));
}

void fuzz_one(NtSlice input)
{
    if (fuzz_take_mode(&input) % MODES == REPORT)
        check_report(input);
    else
        check_receipt(input);
}

void fuzz_make_seeds(void)
{
    g_autoptr(NtReport) report = nt_report_new();
    report->has_heartbeat = TRUE;
    NtDeviceProgress progress = {g_strdup("ATM-0042"), 1614143580000};
    g_array_append_val(report->heartbeat.devices, progress);
    g_autoptr(GBytes) question = nt_report_encode(report);
    fuzz_seed(REPORT, nt_slice_of_bytes(question));

    g_autoptr(NtReceipt) receipt = nt_receipt_new();
    NtReceiptEntry entries[] = {{.number = 1}, {.number = 2, .set_aside_reason = g_strdup("bad")}};
    g_array_append_vals(receipt->entries, entries, G_N_ELEMENTS(entries));
    g_autoptr(GBytes) answer = nt_receipt_encode(receipt);
    fuzz_seed(RECEIPT, nt_slice_of_bytes(answer));
}
