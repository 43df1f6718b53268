#include "agent/intake/inbox.h"
#include "tests/unit/agent/rig.h"

#include <glib/gstdio.h>

enum {
    SETTLED_MS = 60000
};

static NtInbox *inbox;
static gint64 now_ms = 1;

static void restart(void)
{
    static const gint never_cancelled = FALSE;
    g_clear_pointer(&inbox, nt_inbox_free);
    assert_ok(inbox = nt_inbox_new(rig.spool, &rig.settings, &(NtSigningKey){0}, &never_cancelled,
                                   &error));
}

static void start(void)
{
    rig_start();
    restart();
}

static void stop(void)
{
    g_clear_pointer(&inbox, nt_inbox_free);
    rig_stop();
}

/* Returns whether the scan was clean. */
static gboolean scan_after(gint64 ms)
{
    NtScanResult result;
    assert_ok(nt_inbox_scan(inbox, now_ms += ms, &result, &error));
    return result.clean;
}

static gboolean exists(const char *name)
{
    return g_file_test(rig_path(name), G_FILE_TEST_EXISTS);
}

TestSuite(inbox, .init = start, .fini = stop, .timeout = 60);

Test(inbox, small_files_share_a_block_and_temporary_names_wait)
{
    rig_write("inbox/a", rig_notes(1, 1));
    rig_write("inbox/2021/02/b", rig_notes(2, 3));
    rig_write("inbox/c.PART", rig_notes(4, 7));
    rig_write("inbox/.hidden/d", rig_notes(8, 15));
    cr_assert(scan_after(0));
    cr_assert(rig_summary()->backlog_records == 3 && rig_summary()->backlog_blocks == 1);
    g_rename(rig_path("inbox/c.PART"), rig_path("inbox/c"));
    g_rename(rig_path("inbox/a"), rig_path("inbox/a.1"));
    cr_assert(scan_after(1000));
    cr_assert_eq(rig_summary()->backlog_records, 7);
}

Test(inbox, a_writer_paused_at_any_byte_yields_each_record_once)
{
    const char *whole = rig_notes(1, 2);
    gsize line = strlen(whole) / 2;
    for (gsize len = 0; len <= 2 * line; len++) {
        g_autofree char *part = g_strndup(whole, len);
        rig_write("inbox/growing", part);
        restart();
        gboolean clean = scan_after(0);
        if (len % line > 0 && len % line < line - 1)
            cr_assert(!clean && rig_summary()->inbox.unfinished == 1, "at byte %zu", len);
    }
    cr_assert(scan_after(SETTLED_MS));
    cr_assert_eq(rig_summary()->backlog_records, 2);
}

Test(inbox, a_last_line_with_no_end_waits_for_quiet_and_for_the_writer)
{
    const char *path = rig_write("inbox/a", "serial,time\nAB12345678,2021-02-24 13:13:00");
    FILE *writer = g_fopen(path, "a");
    scan_after(0);
    cr_assert_not(scan_after(SETTLED_MS));
    cr_assert_eq(rig_summary()->backlog_records, 0);
    fclose(writer);
    cr_assert(scan_after(1000));
    cr_assert_eq(rig_summary()->backlog_records, 1);
}

Test(inbox, refused_files_are_moved_aside_and_never_overwritten)
{
    for (int i = 0; i < 2; i++) {
        rig_write("inbox/day/6222021234567890.pdf", "%PDF-1.4\n\x01\x02\x03\n");
        cr_assert_not(scan_after(1000));
        cr_assert_eq(rig_summary()->inbox.refused, i);
        cr_assert_not(scan_after(SETTLED_MS));
    }
    cr_assert_eq(rig_summary()->inbox.refused, 2);
    cr_assert(exists("inbox/refused/day/6222021234567890.pdf.2"));
    cr_assert_not(exists("inbox/day/6222021234567890.pdf"));
    g_autofree char *reason = NULL;
    const char *reason_path = rig_path("inbox/refused/day/6222021234567890.pdf.reason");
    assert_ok(g_file_get_contents(reason_path, &reason, NULL, &error));
    cr_assert(strstr(reason, "****7890.") && !strstr(reason, "6222"), "%s", reason);
}

Test(inbox, a_partly_bad_file_stays_and_holds_coverage_until_it_is_mended)
{
    g_autofree char *content = g_strconcat(rig_notes(1, 2), "{}\n", rig_notes(3, 3), NULL);
    rig_write("inbox/a", content);
    scan_after(0);
    scan_after(SETTLED_MS);
    restart();
    cr_assert_not(scan_after(0));
    cr_assert(rig_summary()->backlog_records == 3 && rig_summary()->inbox.bad_records == 1);
    cr_assert(exists("inbox/a") && exists("inbox/refused/a.bad-records"));
    cr_assert_eq(nt_db_int(rig.spool->db, "SELECT complete_ms FROM devices"), 0);

    rig_write("inbox/a", rig_notes(1, 4));
    cr_assert(scan_after(1000));
    cr_assert(scan_after(SETTLED_MS));
    cr_assert_not(exists("inbox/refused/a.bad-records"));
    cr_assert_gt(nt_db_int(rig.spool->db, "SELECT complete_ms FROM devices"), 0);
}
