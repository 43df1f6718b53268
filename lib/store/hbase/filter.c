#include "lib/store/hbase/filter.h"

static void put_bytes(GString *message, guint8 field, NtSlice bytes)
{
    nt_put_byte(message, field * 8 + 2);
    nt_put_sized(message, bytes);
}

static void put_flag(GString *message, guint8 field, gboolean value)
{
    nt_put_byte(message, field * 8);
    nt_put_byte(message, value != FALSE);
}

static GBytes *filter_new(const char *class_name, const GString *settings)
{
    g_autofree char *name = g_strconcat("org.apache.hadoop.hbase.filter.", class_name, NULL);
    GString *filter = g_string_new(NULL);
    put_bytes(filter, 1, nt_slice_of_text(name));
    put_bytes(filter, 2, nt_slice_of_buffer(settings));
    return g_string_free_to_bytes(filter);
}

GBytes *nt_hbase_filter_pattern(const NtRowPattern *pattern)
{
    NtRowPattern plain;
    for (guint i = 0; i < NT_NOTE_ROW_BYTES; i++) {
        plain.any[i] = pattern->any[i] != 0;
        plain.row[i] = pattern->any[i] ? 0 : pattern->row[i];
    }
    g_autoptr(GString) pair = g_string_new(NULL);
    put_bytes(pair, 1, nt_slice(plain.row, sizeof plain.row));
    put_bytes(pair, 2, nt_slice(plain.any, sizeof plain.any));
    g_autoptr(GString) settings = g_string_new(NULL);
    put_bytes(settings, 1, nt_slice_of_buffer(pair));
    put_flag(settings, 2, TRUE); /* is_mask_v2: without it, a mask of zeros matches every row */
    return filter_new("FuzzyRowFilter", settings);
}

GBytes *nt_hbase_filter_rows(const guint8 *rows, gsize count, gsize row_bytes)
{
    g_autoptr(GString) settings = g_string_new(NULL);
    g_autoptr(GString) range = g_string_new(NULL);
    for (gsize i = 0; i < count; i++) {
        NtSlice row = nt_slice(rows + i * row_bytes, row_bytes);
        g_string_truncate(range, 0);
        put_bytes(range, 1, row);
        put_flag(range, 2, TRUE);
        put_bytes(range, 3, row);
        put_flag(range, 4, TRUE);
        put_bytes(settings, 1, nt_slice_of_buffer(range));
    }
    return filter_new("MultiRowRangeFilter", settings);
}

GBytes *nt_hbase_filter_from_qualifier(NtSlice qualifier, gboolean included)
{
    g_autoptr(GString) least = g_string_new(NULL);
    nt_put_slice(least, qualifier);
    /* The next possible qualifier, as HBase reads an empty bound as none, even an open one. */
    if (!included)
        nt_put_byte(least, 0);
    g_autoptr(GString) settings = g_string_new(NULL);
    put_bytes(settings, 1, nt_slice_of_buffer(least));
    put_flag(settings, 2, TRUE);
    return filter_new("ColumnRangeFilter", settings);
}
