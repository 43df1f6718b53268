#include "lib/store/schema.h"

enum {
    BYTE_REGIONS = 16,
    /* It must divide the 100 digit pairs, or some regions get more pairs than others. */
    DIGIT_REGIONS = 20,
    JOURNAL_REGIONS = 4,
};

const NtFamilyInfo nt_families[NT_FAMILIES] = {
    [NT_FAMILY_IMAGES] = {"journal", "i", NT_JOURNAL_ROW_BYTES, 0},
    [NT_FAMILY_JOURNAL] = {"journal", "e", NT_JOURNAL_ROW_BYTES, 1},
    [NT_FAMILY_NOTES] = {"notes", "s", NT_NOTE_ROW_BYTES, 2, TRUE},
    [NT_FAMILY_PARTIAL] = {"partial", "s", NT_NOTE_ROW_BYTES, 2, TRUE},
    [NT_FAMILY_INDEX] = {"index", "c", NT_INDEX_ROW_BYTES, 2, TRUE},
    [NT_FAMILY_DIRTY_HOURS] = {"series", "d", NT_SERIES_ROW_BYTES, 2},
    [NT_FAMILY_SERIES] = {"series", "c", NT_SERIES_ROW_BYTES, 2},
    [NT_FAMILY_REGISTRY] = {"registry", "r", NT_REGISTRY_ROW_BYTES, 3},
    [NT_FAMILY_CASE_EVIDENCE] = {"cases", "e", NT_CASE_ROW_BYTES, 3},
    [NT_FAMILY_CASE_STATUS] = {"cases", "s", NT_CASE_ROW_BYTES, 4},
};

const char *const nt_key_scheme_names[] = {"salted", "reversed", NULL};

static void split_on_first_byte(GPtrArray *splits, guint regions)
{
    for (guint i = 1; i < regions; i++) {
        guint8 byte = (guint8)(i * 256 / regions);
        g_ptr_array_add(splits, g_bytes_new(&byte, 1));
    }
}

static void split_on_digit_pairs(GPtrArray *splits)
{
    for (guint pair = 100 / DIGIT_REGIONS; pair < 100; pair += 100 / DIGIT_REGIONS)
        g_ptr_array_add(splits, g_bytes_new_take(g_strdup_printf("%02u", pair), 2));
}

GPtrArray *nt_schema_splits(NtFamily family, NtKeyScheme scheme)
{
    GPtrArray *splits = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (family == NT_FAMILY_NOTES && scheme == NT_KEYS_REVERSED)
        split_on_digit_pairs(splits);
    else if (family == NT_FAMILY_NOTES)
        split_on_first_byte(splits, BYTE_REGIONS);
    else if (family == NT_FAMILY_IMAGES || family == NT_FAMILY_JOURNAL || family == NT_FAMILY_INDEX)
        split_on_first_byte(splits, JOURNAL_REGIONS);
    return splits;
}
