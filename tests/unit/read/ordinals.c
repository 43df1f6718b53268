#include "lib/read/ordinals/ordinals.h"

#include <criterion/criterion.h>

TestSuite(ordinals, .timeout = 60);

enum {
    RECORDS = 20000,
    IN_MEMORY = 1024,
};

typedef struct {
    NtOrdinals *ordinals;
    GHashTable *counts;
    GArray *expected;
    guint delivered, repeats;
} Run;

static gboolean check(const NtRecord *record, gpointer user_data, GError **error G_GNUC_UNUSED)
{
    Run *run = user_data;
    cr_assert_eq(record->ordinal, g_array_index(run->expected, guint, run->delivered), "record %u",
                 run->delivered);
    run->delivered++;
    run->repeats += record->ordinal > 0;
    return TRUE;
}

static void start(Run *run)
{
    *run = (Run){nt_ordinals_new(IN_MEMORY, check, run),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                 g_array_new(FALSE, FALSE, sizeof(guint))};
}

static void add(Run *run, int device, int second, int note)
{
    g_autofree char *name = g_strdup_printf("D%d", device), *serial = g_strdup_printf("A%d", note);
    NtRecord record = {.time_ms = second * G_GINT64_CONSTANT(1000),
                       .text[NT_TEXT_DEVICE] = nt_slice_of_text(name)};
    cr_assert(nt_serial_parse(nt_slice_of_text(serial), &record.serial, NULL));
    char *key = g_strdup_printf("%d %d %d", device, second, note);
    guint before = GPOINTER_TO_UINT(g_hash_table_lookup(run->counts, key));
    g_hash_table_insert(run->counts, key, GUINT_TO_POINTER(before + 1));
    g_array_append_val(run->expected, before);
    cr_assert(nt_ordinals_add(run->ordinals, &record, NULL));
}

static void finish(Run *run)
{
    cr_assert(nt_ordinals_finish(run->ordinals, NULL));
    cr_assert_eq(run->delivered, run->expected->len);
    cr_assert_gt(run->repeats, 0);
    nt_ordinals_free(run->ordinals);
    g_hash_table_unref(run->counts);
    g_array_unref(run->expected);
}

Test(ordinals, records_in_order_of_time_or_its_reverse_are_not_held)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int step = -1; step <= 1; step += 2) {
        Run run;
        start(&run);
        /* One device after another, over the same times. */
        for (int i = 0; i < RECORDS; i++)
            add(&run, i / 5000, RECORDS + step * (i % 5000 / 40), g_rand_int_range(random, 0, 60));
        cr_assert_eq(run.delivered, RECORDS);
        finish(&run);
    }
}

Test(ordinals, a_repeat_is_counted_at_any_distance)
{
    for (int distance = 1; distance < 3 * IN_MEMORY; distance += 1 + distance / 8) {
        Run run;
        start(&run);
        for (int i = 0; i < 4 * IN_MEMORY; i++)
            add(&run, i % 3, i, i);
        for (int i = 4 * IN_MEMORY - distance; i < 4 * IN_MEMORY + 100; i++)
            add(&run, i % 3, i, i);
        finish(&run);
    }
}

Test(ordinals, more_devices_than_can_be_followed_are_counted_exactly)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    Run run;
    start(&run);
    for (int i = 0; i < RECORDS; i++)
        add(&run, g_rand_int_range(random, 0, 2 * IN_MEMORY), i / 1000, 0);
    finish(&run);
}
