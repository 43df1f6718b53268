#include "agent/spool/append.h"
#include "tests/unit/agent/rig.h"

TestSuite(positions, .init = rig_start, .fini = rig_stop, .timeout = 60);

Test(positions, a_grown_copy_adds_only_its_tail)
{
    cr_assert_eq(rig_submit(rig_notes(1, 10)), 10);
    cr_assert_eq(rig_submit(rig_notes(1, 10)), 0);
    rig_reopen();
    cr_assert_eq(rig_submit(rig_notes(1, 13)), 3);
    cr_assert_eq(rig_summary()->backlog_records, 13);
}

Test(positions, other_content_with_the_same_head_is_read_whole)
{
    for (guint last = 108; last <= 110; last++) { /* shorter, equal, longer */
        rig_submit(rig_notes(1, 11));
        g_autofree char *other = g_strconcat(rig_notes(1, 1), rig_notes(100, last), NULL);
        cr_assert_eq(rig_submit(other), last - 98);
    }
}

Test(positions, they_expire_with_their_first_block)
{
    rig_submit(rig_notes(1, 10));
    rig_submit(rig_notes(1, 12));
    rig_confirm(1, 1);
    assert_ok(nt_spool_expire(rig.spool, G_MAXINT64, &error));
    cr_assert_eq(rig_summary()->backlog_records, 2, "an unconfirmed block never expires");
    cr_assert_eq(rig_submit(rig_notes(1, 12)), 12);
}

Test(positions, they_never_run_ahead_of_the_blocks)
{
    const char *notes = rig_notes(1, 140000);
    NtIntake *intake = nt_intake_new(rig.spool, &rig.settings, &(NtIntakeHandlers){0});
    const char *path = rig_write("large", notes);
    NtIntakeSummary read;
    assert_ok(nt_intake_file(intake, path, &rig.settings.rules, FALSE, &read, &error) ==
              NT_INTAKE_READ);
    nt_intake_free(intake); /* as in a crash before the last commit */
    gint64 kept = rig_summary()->backlog_records;
    cr_assert(kept > 0 && kept < 140000);
    cr_assert_eq(rig_submit(notes), (guint64)(140000 - kept));
}

Test(positions, a_full_spool_takes_nothing_until_blocks_are_confirmed)
{
    rig_submit(rig_notes(1, 10));
    rig.spool->bytes_max = 1;
    g_autoptr(NtIntake) intake = nt_intake_new(rig.spool, &rig.settings, &(NtIntakeHandlers){0});
    const char *path = rig_write("second", rig_notes(20, 24));
    NtIntakeSummary read;
    assert_ok(nt_intake_file(intake, path, &rig.settings.rules, FALSE, &read, &error) ==
              NT_INTAKE_READ);
    assert_fails_with(nt_intake_commit(intake, &error), "spool is full");
    cr_assert_eq(rig_summary()->backlog_records, 10);
    rig_confirm(1, 1);
    cr_assert_eq(rig_submit(rig_notes(20, 24)), 5);
}
