#include "tools/simulator/simulation.h"

#include "lib/read/captures.h"
#include "tests/unit/support/fixtures.h"
#include "tools/simulator/glyphs.h"

#include <criterion/criterion.h>

TestSuite(simulation, .timeout = 60);

enum {
    NOTES = 10000,
    DEVICES = 56,
};

static SimPlan plan_of(const char *currency, guint64 seed, guint devices)
{
    return (SimPlan){NOTES, seed, devices, 30, 1751284800000, sim_currency_find(currency), FALSE};
}

typedef struct {
    guint64 notes, flawed, images, digest;
    guint events, examples;
    gint64 latest_ms;
    GHashTable *exact; /* serials */
    GPtrArray *example_serials;
} Tally;

static gboolean count(const NtRecord *record, gpointer user_data, GError **error G_GNUC_UNUSED)
{
    Tally *tally = user_data;
    tally->events |= 1U << record->event;
    tally->latest_ms = MAX(tally->latest_ms, record->time_ms);
    if (record->event == NT_EVENT_STATUS)
        return TRUE;
    /* Only what every format holds, in any order. */
    NtRecord common = {
        .serial = record->serial, .time_ms = record->time_ms, .verdict = record->verdict};
    memcpy(common.text, record->text, NT_TEXT_ID * sizeof(NtSlice));
    tally->digest += nt_record_fingerprint(&common).low;
    tally->images += record->image.len > 0;
    tally->notes++;
    return TRUE;
}

static void on_record(const NtRecord *record, guint device G_GNUC_UNUSED, const NtSerial *printed,
                      gpointer user_data)
{
    Tally *tally = user_data;
    count(record, tally, NULL);
    if (nt_serial_equal(printed, &record->serial))
        g_hash_table_add(tally->exact, g_strndup((const char *)printed->chars, printed->len));
    else
        tally->flawed++;
}

static void on_example(SimExample kind, const NtSerial *printed,
                       const NtSerial *read_as G_GNUC_UNUSED, gpointer user_data)
{
    Tally *tally = user_data;
    tally->examples |= 1U << kind;
    g_ptr_array_add(tally->example_serials, g_strndup((const char *)printed->chars, printed->len));
}

static Tally run(SimPlan plan)
{
    g_autoptr(GHashTable) exact = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) serials = g_ptr_array_new_with_free_func(g_free);
    Tally tally = {.exact = exact, .example_serials = serials};
    sim_traffic_run(&plan, &(SimHandlers){on_record, on_example, NULL, &tally});
    for (guint i = 0; i < serials->len; i++)
        cr_assert(g_hash_table_contains(exact, serials->pdata[i]));
    cr_assert_lt(g_hash_table_size(exact), NOTES * 9 / 10, "notes must circulate");
    tally.exact = NULL;
    tally.example_serials = NULL;
    return tally;
}

Test(simulation, every_seed_keeps_the_promises)
{
    static const char *const currencies[] = {"CNY", "USD", "EUR"};
    static const guint devices[] = {1, 3, DEVICES, 1000};
    for (guint seed = 0; seed < 24; seed++) {
        SimPlan plan = plan_of(currencies[seed % 3], seed, devices[seed % 4]);
        Tally tally = run(plan);
        cr_assert_eq(tally.notes, NOTES);
        cr_assert_eq(tally.examples, (1U << SIM_EXAMPLE_KINDS) - 1);
        cr_assert(tally.flawed > NOTES / 200 && tally.flawed < NOTES / 50);
        cr_assert_leq(tally.latest_ms, plan.end_ms);
    }
}

Test(simulation, the_seed_decides_the_traffic)
{
    Tally tally = run(plan_of("CNY", 1, DEVICES));
    cr_assert_eq(tally.events, (1U << NT_EVENTS) - 1);
    cr_assert_eq(tally.digest, run(plan_of("CNY", 1, DEVICES)).digest);
    cr_assert_neq(tally.digest, run(plan_of("CNY", 2, DEVICES)).digest);
}

static void read_back(const char *path, Tally *tally)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_offset(-5 * 3600);
    FILE *file = fopen(path, "rb");
    NtReadSummary summary;
    cr_assert(nt_read_captures(file, path, &(NtReadOptions){.zone = zone, .device = "agent"},
                               &(NtReadHandlers){.record = count, .user_data = tally}, &summary,
                               NULL));
    cr_assert_eq(summary.problems, 0);
    (void)fclose(file);
}

Test(simulation, every_format_reads_back_as_the_same_sightings)
{
    SimPlan plan = plan_of("USD", 5, 7);
    guint64 digest = run(plan).digest;
    for (SimFormat format = SIM_FORMAT_CSV; format <= SIM_FORMAT_FSN2018; format++) {
        char *folder = fixture_folder_new();
        gboolean images = format == SIM_FORMAT_FSN;
        guint parts = format == SIM_FORMAT_FSN2018 ? 7 : 2;
        cr_assert(sim_write(&(Simulation){plan, format, images, folder, parts, NULL}, NULL));
        Tally tally = {0};
        g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
        for (const char *name; (name = g_dir_read_name(files)); parts--) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            read_back(path, &tally);
        }
        fixture_folder_free(folder);
        cr_assert_eq(parts, 0);
        cr_assert_eq(tally.digest, digest, "format %d", format);
        cr_assert_eq(tally.images, images ? NOTES : 0);
    }
}

Test(simulation, euro_serials_pass_their_check)
{
    const SimCurrency *euro = sim_currency_find("EUR");
    guint64 random = 1;
    SimMint mint;
    sim_mint_init(&mint, euro, &random);
    for (int i = 0; i < 200; i++) {
        NtSerial serial = sim_note_serial(euro, sim_mint_old(&mint));
        guint sum = 0;
        for (guint at = 0; at < serial.len; at++)
            sum += serial.chars[at] - (at < 2 ? 0 : '0');
        cr_assert_eq(sum % 9, 0);
    }
}

Test(simulation, glyphs_stand_upright)
{
    guint8 image[NT_FSN_IMAGE_BYTES];
    sim_draw_serial(&(NtSerial){"L", 1}, image);
    cr_assert_eq(nt_fsn_load(image + NT_FSN_IMAGE_STRIP_AT + 4 * 6, 4), 0x3FFFFFFC, "the stem");
    cr_assert_eq(nt_fsn_load(image + NT_FSN_IMAGE_STRIP_AT + 4 * 25, 4), 0x3C, "the foot");
}
