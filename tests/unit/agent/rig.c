#include "tests/unit/agent/rig.h"

#include "lib/base/program.h"

#include <glib/gstdio.h>

Rig rig;
static GPtrArray *texts;
static NtSpoolSummary summary;

static const char *keep(char *text)
{
    g_ptr_array_add(texts, text);
    return text;
}

void rig_start(void)
{
    nt_program_init("test");
    texts = g_ptr_array_new_with_free_func(g_free);
    rig.folder = fixture_folder_new();
    rig.settings = (NtAgentSettings){.name = "local",
                                     .spool = rig_path("spool.db"),
                                     .inboxes = g_ptr_array_new(),
                                     .rules = {.zone = g_time_zone_new_utc()},
                                     .spool_bytes_max = G_MAXINT32};
    static NtInboxSettings inbox;
    inbox = (NtInboxSettings){
        .path = rig_path("inbox"), .rules = rig.settings.rules, .settle_ms = 10000};
    g_ptr_array_add(rig.settings.inboxes, &inbox);
    g_mkdir(inbox.path, 0700);
    rig_reopen();
}

void rig_stop(void)
{
    g_clear_pointer(&rig.spool, nt_spool_free);
    nt_spool_summary_clear(&summary);
    nt_rules_clear(&rig.settings.rules);
    g_ptr_array_unref(rig.settings.inboxes);
    g_ptr_array_unref(texts);
    fixture_folder_free(rig.folder);
}

void rig_reopen(void)
{
    g_clear_pointer(&rig.spool, nt_spool_free);
    assert_ok(rig.spool = nt_spool_open(rig.settings.spool, rig.settings.spool_bytes_max, &error));
}

const char *rig_path(const char *name)
{
    return keep(g_build_filename(rig.folder, name, NULL));
}

const char *rig_write(const char *name, const char *content)
{
    const char *path = rig_path(name);
    g_mkdir_with_parents(keep(g_path_get_dirname(path)), 0700);
    FILE *file = g_fopen(path, "wb"); /* keeps the inode */
    cr_assert(file && fputs(content, file) >= 0 && fclose(file) == 0);
    return path;
}

const char *rig_notes(guint first, guint last)
{
    GString *lines = g_string_new(NULL);
    for (guint n = first; n <= last; n++)
        g_string_append_printf(lines, "{\"serial\":\"A%09u\",\"time\":\"2021-02-24T13:13:00Z\"}\n",
                               n * 2654435761U % 1000000000U);
    return keep(g_string_free(lines, FALSE));
}

guint64 rig_submit(const char *content)
{
    g_autoptr(NtIntake) intake = nt_intake_new(rig.spool, &rig.settings, &(NtIntakeHandlers){0});
    const char *path = rig_write("submitted", content);
    NtIntakeSummary read;
    assert_ok(nt_intake_file(intake, path, &rig.settings.rules, FALSE, &read, &error) ==
              NT_INTAKE_READ);
    assert_ok(nt_intake_commit(intake, &error));
    nt_intake_record_devices(intake, TRUE);
    assert_ok(nt_spool_end(rig.spool, &error));
    return read.added;
}

const NtSpoolSummary *rig_summary(void)
{
    nt_spool_summary_clear(&summary);
    assert_ok(nt_spool_summarise(rig.spool, &summary, &error));
    return &summary;
}

NtReceipt *rig_receipt(guint64 first, guint64 last)
{
    NtDb *db = rig.spool->db;
    NtReceipt *receipt = nt_receipt_new();
    receipt->sink_ms = 1000;
    sqlite3_stmt *row = nt_db_query(db,
                                    "SELECT number, digest FROM blocks"
                                    " WHERE stream = ? AND number BETWEEN ? AND ? ORDER BY number",
                                    NT_INT(nt_stream_current(db)), NT_INT(first), NT_INT(last));
    while (nt_db_next(db, row)) {
        NtReceiptEntry entry = {.number = (guint64)sqlite3_column_int64(row, 0)};
        nt_db_column_into(db, row, 1, &entry.digest, sizeof entry.digest);
        g_array_append_val(receipt->entries, entry);
    }
    assert_ok(nt_db_end(db, &error));
    return receipt;
}

NtQuestion rig_question(NtAskScope scope)
{
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(NtBlockRef));
    g_autoptr(GArray) questions = g_array_new(FALSE, FALSE, sizeof(NtQuestion));
    assert_ok(nt_ledger_questions(rig.spool, scope, none, questions, &error));
    return g_array_index(questions, NtQuestion, questions->len - 1);
}

NtReceiptEffect rig_apply(NtQuestion question, const NtReceipt *receipt)
{
    NtReceiptEffect effect;
    assert_ok(nt_ledger_apply(rig.spool, &question, receipt, &effect, &error));
    return effect;
}

NtReceiptEffect rig_confirm(guint64 first, guint64 last)
{
    g_autoptr(NtReceipt) receipt = rig_receipt(first, last);
    return rig_apply(rig_question(NT_ASK_ALL), receipt);
}
