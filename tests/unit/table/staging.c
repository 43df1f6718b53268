#include "lib/table/staging.h"
#include "lib/table/notes.h"
#include "lib/table/verify.h"
#include "tests/unit/table/stored.h"

#include <criterion/criterion.h>

TestSuite(staging, .init = stored_set_up, .fini = stored_tear_down, .timeout = 60);

static gboolean keep_description(const NtSighting *sighting, gpointer descriptions)
{
    g_ptr_array_add(descriptions, fixture_describe(&sighting->record));
    return TRUE;
}

static void assert_stored(const NtRecord *records, guint count)
{
    g_autoptr(GPtrArray) stored = g_ptr_array_new_with_free_func(g_free);
    for (NtFamily family = NT_FAMILY_NOTES; family <= NT_FAMILY_PARTIAL; family++)
        assert_ok(nt_notes_scan(tables, family, &(NtScan){0}, keep_description, stored, &error));
    cr_assert_eq(stored->len, count);
    for (guint i = 0; i < count; i++) {
        g_autofree char *expected = fixture_describe(&records[i]);
        cr_assert(g_ptr_array_find_with_equal_func(stored, expected, g_str_equal, NULL), "%s",
                  expected);
    }
}

Test(staging, every_field_survives_redelivery_and_a_restart)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(9);
    NtRecord records[500];
    for (guint i = 0; i < G_N_ELEMENTS(records); i++)
        records[i] = fixture_random_record(rng);
    store_records(records, 300, 1);
    store_records(records + 100, 400, 2);
    nt_tables_close(tables);
    assert_ok(tables = open_tables(NT_KEYS_REVERSED, &error));
    assert_stored(records, G_N_ELEMENTS(records));
}

Test(staging, of_copies_the_fuller_wins_but_a_recount_is_no_copy)
{
    NtRecord bare = fixture_record("AB12345678", "ATM", 5000), full = bare, recount = bare;
    full.event = NT_EVENT_WITHDRAWAL;
    full.text[NT_TEXT_BRANCH] = nt_slice_of_text("East");
    full.supplied = NT_SUPPLIED_EVENT | 1 << NT_TEXT_BRANCH;
    recount.ordinal = 1;
    store_records((NtRecord[]){bare, full, recount}, 3, 1);
    store_records(&bare, 1, 2);
    assert_stored((NtRecord[]){full, recount}, 2);
}

static gboolean keep_time(const NtSighting *sighting, gpointer time_ms)
{
    *(gint64 *)time_ms += nt_record_time(&sighting->record);
    return TRUE;
}

Test(staging, an_undated_record_keeps_the_time_it_was_first_received)
{
    NtRecord undated = fixture_record("AB12345678", "ATM", NT_TIME_UNKNOWN);
    store_records(&undated, 1, 2000);
    store_records(&undated, 1, 1000);
    store_records(&undated, 1, 3000);
    gint64 sum_ms = 0;
    assert_ok(nt_notes_scan(tables, NT_FAMILY_NOTES, &(NtScan){0}, keep_time, &sum_ms, &error));
    cr_assert_eq(sum_ms, 1000);
}

Test(staging, a_refused_device_leaves_no_trace_on_the_next)
{
    NtRecord records[] = {fixture_record("AB1", "own", 1), fixture_record("AB2", "foreign", 2),
                          fixture_record("AB3", "own", 3)};
    records[1].text[NT_TEXT_BRANCH] = records[2].text[NT_TEXT_BRANCH] = nt_slice_of_text("West");
    cr_assert_eq(store_records(records, 3, 1), 2);
    assert_stored((NtRecord[]){records[0], records[2]}, 2);
}

Test(staging, another_key_scheme_is_refused)
{
    g_clear_pointer(&tables, nt_tables_close);
    assert_fails_with(open_tables(NT_KEYS_SALTED, &error), "has reversed row keys");
}

static guint32 add_device(NtNames *names, const char *device)
{
    g_autoptr(GHashTable) set = nt_name_set_new();
    nt_name_set_add(set, NT_NAME_DEVICE, nt_slice_of_text(device));
    assert_ok(nt_names_add(names, set, &error));
    return nt_names_code(names, NT_NAME_DEVICE, nt_slice_of_text(device));
}

Test(staging, two_sinks_agree_on_codes)
{
    NtNames *other = nt_names_new(tables->store);
    guint32 first = add_device(tables->names, "first"), second = add_device(other, "second");
    cr_assert_neq(first, second);
    cr_assert_eq(add_device(other, "first"), first);
    NtSlice text;
    assert_ok(nt_names_text(tables->names, second, &text, &error));
    cr_assert(nt_slice_equal(text, nt_slice_of_text("second")));
    assert_fails_with(nt_names_text(other, second + 1, &text, &error), "no name");
    nt_names_free(other);
}

static void list_finding(const NtFinding *finding, gpointer text)
{
    g_string_append_printf(text, "%s: %s. ", nt_families[finding->family].table, finding->problem);
}

static void assert_verify_finds(gboolean repair, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    NtVerification verification = {.repair = repair, .found = list_finding, .user_data = text};
    assert_ok(nt_verify_tables(tables, &verification, &error));
    cr_assert_str_eq(text->str, expected);
}

static gboolean remove_cell(const NtCell *cell, gpointer family)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    nt_batch_add(batch, GPOINTER_TO_UINT(family), cell->row.data, cell->qualifier, cell->value);
    assert_ok(nt_store_remove(tables->store, batch, &error));
    return FALSE;
}

static void remove_first_cell(NtFamily family)
{
    assert_ok(nt_store_scan(tables->store, family, &(NtScan){0}, remove_cell,
                            GUINT_TO_POINTER(family), &error));
}

Test(staging, verify_finds_and_repairs_a_missing_note)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(4);
    NtRecord records[200];
    for (guint i = 0; i < G_N_ELEMENTS(records); i++)
        records[i] = fixture_random_record(rng);
    store_records(records, 150, 1);
    store_records(records + 50, 150, 2);
    assert_verify_finds(FALSE, "");
    remove_first_cell(NT_FAMILY_NOTES);
    assert_verify_finds(TRUE, "notes: was missing; written again. ");
    assert_verify_finds(FALSE, "");
}

Test(staging, verify_finds_a_damaged_chunk_and_a_note_with_no_chunk)
{
    NtRecord record = fixture_record("AB12345678", "ATM", 5000);
    record.image_format = NT_IMAGE_PNG;
    record.image = nt_slice_of_text("picture");
    store_records(&record, 1, 1);
    remove_first_cell(NT_FAMILY_IMAGES);
    assert_verify_finds(FALSE, "journal: damaged chunk. notes: not in the journal. ");
}
