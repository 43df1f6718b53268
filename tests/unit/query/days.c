#include "lib/query/days.h"
#include "lib/store/embedded/embedded.h"
#include "lib/table/agent_state.h"
#include "lib/table/journal_writer.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

enum {
    DAYS = 12,
    BUSY_NOTES = 30000, /* an hour of these is more than a scan reads past */
};

static char *folder;
static NtTables *tables;

/* Days start at half past an hour, as in India. */
static gint64 at(int day, int minute)
{
    return (((gint64)20000 + day) * 24 * 60 + 30 + minute) * 60000;
}

static void enrol(NtKind kind, const char *text)
{
    g_autoptr(json_t) entry = json_loads(text, 0, NULL);
    assert_ok(nt_registry_ensure(tables->store, kind, "atm", entry, &error));
}

static void set_up(void)
{
    folder = fixture_folder_new();
    NtStore *store = nt_embedded_open(&(NtEmbeddedOptions){folder, 1 << 20}, NT_KEYS_SALTED, NULL);
    assert_ok(tables = nt_tables_open(store, NT_KEYS_SALTED, &error));
    g_autoptr(GHashTable) names = nt_name_set_new();
    nt_name_set_add(names, NT_NAME_DEVICE, nt_slice_of_text("atm"));
    assert_ok(nt_names_add(tables->names, names, &error));
    enrol(NT_KIND_AGENT, "{\"name\": \"atm\"}");
}

static void tear_down(void)
{
    nt_tables_close(tables);
    fixture_folder_free(folder);
}

TestSuite(days, .init = set_up, .fini = tear_down, .timeout = 60);

static void see(const char *source, gint64 time_ms, guint notes)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    NtJournalWriter *writer = nt_journal_writer_new(batch, source, time_ms);
    NtRecord record = fixture_record("AB12345678", "atm", time_ms);
    guint32 code = nt_names_code(tables->names, NT_NAME_DEVICE, record.text[NT_TEXT_DEVICE]);
    for (; record.ordinal < notes; record.ordinal++)
        nt_journal_writer_add(writer, &record, code, 0);
    nt_journal_writer_close(writer);
    assert_ok(nt_store_put(tables->store, batch, &error));
}

static void beat(guint8 stream, gint64 now_ms, gint64 through_ms, guint64 files_refused)
{
    g_autoptr(NtReport) report = nt_report_new();
    NtHeartbeat *heartbeat = &report->heartbeat;
    heartbeat->echo_ms = heartbeat->clock_ms = now_ms;
    heartbeat->files_refused = files_refused;
    g_array_append_vals(heartbeat->devices, &(NtDeviceProgress){g_strdup("atm"), through_ms}, 1);
    assert_ok(nt_agent_state_update(tables->store, "atm", &(NtStreamId){{stream}}, heartbeat,
                                    now_ms, &error));
}

/* A letter a day, in the order of NtDayState. */
static void assert_days(const char *expected)
{
    g_autoptr(NtFleet) fleet = NULL;
    assert_ok(fleet = nt_fleet_load(tables, &error));
    gint64 starts_ms[DAYS + 1];
    for (int day = 0; day <= DAYS; day++)
        starts_ms[day] = at(day, 0);
    NtDay days[DAYS];
    assert_ok(nt_days_read(tables, fleet, fleet->devices->pdata[0], starts_ms, DAYS, days, &error));
    char letters[DAYS + 1] = {0};
    for (int day = 0; day < DAYS; day++)
        letters[day] = "RisgfO"[days[day].state];
    cr_assert_str_eq(letters, expected);
}

Test(days, only_whole_days_after_the_first_report_are_covered)
{
    see("atm", at(0, 10), 1);
    beat(1, at(2, 60), at(0, 10), 0);
    see("atm", at(3, 24 * 60 - 1), 1);
    see("atm", at(5, 0), 1);
    see("import:ann", at(6, 100), 1);
    see("atm", at(7, 24 * 60 - 1), 1);
    for (int hour = 0; hour < 6; hour++)
        see("atm", at(8, 60 * hour), BUSY_NOTES);
    see("atm", at(10, 5), 1);
    beat(1, at(11, 0), at(10, 5), 0);
    assert_days("sssRiRgRRiss");
}

Test(days, refused_files_replaced_spools_and_service_are_remembered)
{
    g_autofree char *device = g_strdup_printf(
        "{\"name\": \"atm\", \"changes\": [{\"from\": %ld, \"status\": \"out-of-service\"},"
        " {\"from\": %ld, \"status\": \"in-service\"}]}",
        (long)at(8, 1), (long)at(10, 1));
    enrol(NT_KIND_DEVICE, device);
    beat(1, at(0, 0), at(0, 0), 0);
    beat(1, at(1, 60), at(1, 60), 0);
    beat(1, at(2, 60), at(1, 60), 1);
    beat(1, at(3, 60), at(3, 60), 0);
    beat(1, at(5, 60), at(5, 60), 0);
    beat(2, at(6, 60), at(6, 60), 0);
    beat(2, at(11, 0), at(11, 0), 0);
    assert_days("ifffiggiiOis");
}
