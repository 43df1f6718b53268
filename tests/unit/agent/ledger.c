#include "agent/forward/coverage.h"
#include "lib/base/program.h"
#include "tests/unit/agent/rig.h"

static void start_with_three_blocks(void)
{
    rig_start();
    for (guint n = 1; n <= 3; n++)
        rig_submit(rig_notes(n, n));
}

TestSuite(ledger, .init = start_with_three_blocks, .fini = rig_stop, .timeout = 60);

Test(ledger, only_the_blocks_own_digest_with_no_reason_confirms)
{
    g_autoptr(NtReceipt) receipt = rig_receipt(1, 3);
    g_array_index(receipt->entries, NtReceiptEntry, 0).digest.bytes[0] ^= 1;
    g_array_index(receipt->entries, NtReceiptEntry, 1).set_aside_reason = g_strdup("no device");
    NtReceiptEffect effect = rig_apply(rig_question(NT_ASK_ALL), receipt);
    cr_assert(effect.confirmed == 1 && effect.set_aside == 1 && effect.new_stream);
    cr_assert_eq(rig_summary()->backlog_blocks, 2);
    cr_assert_str_eq(rig_summary()->set_aside_reason, "no device");
}

Test(ledger, a_number_above_ours_starts_a_new_stream)
{
    NtQuestion before = rig_question(NT_ASK_ALL);
    g_autoptr(NtReceipt) receipt = nt_receipt_new();
    g_array_append_vals(receipt->entries, &(NtReceiptEntry){.number = 4}, 1);
    cr_assert(rig_apply(before, receipt).new_stream);
    cr_assert_not(rig_apply(before, receipt).new_stream);
    rig_submit(rig_notes(9, 9));
    NtQuestion after = rig_question(NT_ASK_ALL);
    cr_assert(after.stream != before.stream && after.until == 1);
    cr_assert_eq(rig_summary()->backlog_blocks, 4);
}

Test(ledger, the_last_confirmed_blocks_are_witnesses)
{
    rig_confirm(1, 1);
    rig_confirm(1, 3);
    cr_assert_eq(rig_question(NT_ASK_WITNESSES).from, 2);
    g_autoptr(NtReceipt) empty = nt_receipt_new();
    cr_assert_eq(rig_apply(rig_question(NT_ASK_WITNESSES), empty).missing, 2);
    cr_assert_eq(rig_apply(rig_question(NT_ASK_ALL), empty).missing, 1);
}

Test(ledger, a_partial_or_overtaken_receipt_shows_no_loss)
{
    NtQuestion early = rig_question(NT_ASK_ALL);
    rig_confirm(1, 3);
    g_autoptr(NtReceipt) receipt = rig_receipt(1, 1);
    cr_assert_eq(rig_apply(early, receipt).missing, 0);
    receipt->more = TRUE;
    cr_assert_eq(rig_apply(rig_question(NT_ASK_ALL), receipt).missing, 0);
}

Test(ledger, suspect_notes_go_first)
{
    rig_submit("{\"serial\":\"AB12345678\",\"time\":\"2021-02-24T13:13:00Z\","
               "\"verdict\":\"suspect\"}\n");
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(NtBlockRef));
    assert_ok(nt_ledger_waiting(rig.spool, 1, waiting, &error));
    cr_assert_eq(g_array_index(waiting, NtBlockRef, 0).number, 4);
}

/* The time claimed for the one device, or 0. */
static gint64 claimed_ms(NtCoverage *coverage, gint64 clean_scan_ms, guint64 covered_number)
{
    g_autoptr(NtReport) report = nt_report_new();
    assert_ok(nt_coverage_heartbeat(coverage, rig.spool, 1, nt_now_ms(), clean_scan_ms,
                                    &report->heartbeat, &error));
    cr_assert_eq(report->heartbeat.covered_number, covered_number);
    GArray *devices = report->heartbeat.devices;
    return devices->len ? g_array_index(devices, NtDeviceProgress, 0).complete_through_ms : 0;
}

Test(ledger, coverage_waits_for_receipts_and_advances_under_traffic)
{
    const gint64 capture_ms = 1614172380000;
    g_autoptr(NtCoverage) coverage = nt_coverage_new("local");
    rig_confirm(2, 3);
    cr_assert_eq(claimed_ms(coverage, 0, 0), 0);
    rig_confirm(1, 3);
    rig_submit(rig_notes(4, 4));
    cr_assert_eq(claimed_ms(coverage, capture_ms + 5, 3), capture_ms);
    rig_confirm(1, 4);
    cr_assert_eq(claimed_ms(coverage, capture_ms + 9, 4), capture_ms + 9);

    g_autoptr(NtCoverage) of_a_branch = nt_coverage_new("branch");
    cr_assert_eq(claimed_ms(of_a_branch, capture_ms + 9, 4), capture_ms);
}
