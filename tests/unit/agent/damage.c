#include "tests/unit/agent/rig.h"

#include <glib/gstdio.h>

TestSuite(damage, .init = rig_start, .fini = rig_stop, .timeout = 60);

static void run_sql(const char *sql)
{
    nt_db_script(rig.spool->db, sql);
    assert_ok(nt_db_end(rig.spool->db, &error));
}

Test(damage, a_bad_payload_is_not_sent_and_the_rest_keep_their_numbers)
{
    for (guint n = 1; n <= 3; n++)
        rig_submit(rig_notes(10 * n, 11 * n));
    rig_confirm(1, 1);
    NtStreamId stream = rig_question(NT_ASK_ALL).random;
    run_sql("UPDATE payloads SET payload = zeroblob(40) WHERE block = 2");
    NtEnvelope envelope;
    g_autoptr(GBytes) payload = NULL;
    assert_fails_with(nt_ledger_load(rig.spool, 2, &envelope, &payload, &error), "digest");

    rig_reopen();
    cr_assert(rig_summary()->blocks_lost);
    cr_assert_eq(rig_summary()->backlog_records, 4);
    assert_ok(nt_ledger_load(rig.spool, 1, &envelope, &payload, &error));
    cr_assert_eq(envelope.number, 3);
    cr_assert_arr_eq(&envelope.stream, &stream, sizeof stream);
    cr_assert_eq(g_unlink(rig_path("spool.db.damaged-1")), 0);
    cr_assert_not(rig_summary()->blocks_lost);
}

Test(damage, payloads_outlive_their_list)
{
    rig_submit(rig_notes(1, 5));
    run_sql("DROP TABLE blocks");
    assert_fails_with(nt_spool_check(rig.spool, &error), "blocks");
    rig_reopen();
    cr_assert_eq(rig_summary()->backlog_records, 5);
    cr_assert_not(rig_summary()->blocks_lost);
}

Test(damage, each_unreadable_file_is_kept_under_a_fresh_name)
{
    const char *const contents[] = {"not a database, whatever its name may suggest", ""};
    for (gsize i = 0; i < G_N_ELEMENTS(contents); i++) {
        g_clear_pointer(&rig.spool, nt_spool_free);
        rig_write("spool.db", contents[i]);
        rig_reopen();
        cr_assert(rig_summary()->blocks_lost);
    }
    g_autofree char *first = NULL;
    assert_ok(g_file_get_contents(rig_path("spool.db.damaged-1"), &first, NULL, &error));
    cr_assert_str_eq(first, contents[0]);
    cr_assert(g_str_has_suffix(rig_summary()->damaged_spool, "damaged-2"));
}

Test(damage, a_newer_format_is_refused_and_left_alone)
{
    run_sql("PRAGMA user_version = 2");
    assert_fails_with(nt_spool_open(rig.settings.spool, 1, &error), "newer");
    cr_assert_not(nt_spool_needs_replacing(rig.settings.spool));
}
