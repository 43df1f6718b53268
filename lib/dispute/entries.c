#include "lib/dispute/entries.h"

NtSlice nt_record_device(const NtAtlas *atlas, const NtRecord *record)
{
    NtSlice id = record->text[NT_TEXT_DEVICE];
    const json_t *device = nt_atlas_device(atlas, id, nt_record_time(record));
    return device ? nt_slice_of_text(nt_json_text(device, "name")) : id;
}

typedef struct {
    NtEntryFunc found;
    gpointer user_data;
    const NtAtlas *atlas; /* NULL: every entry is wanted */
    NtSlice device;
    gint64 from_ms, to_ms;
} Reading;

static gboolean pass_entries(GArray *entries, gint32 hour G_GNUC_UNUSED, gpointer user_data,
                             GError **error G_GNUC_UNUSED)
{
    const Reading *reading = user_data;
    for (guint i = 0; i < entries->len; i++) {
        const NtEntry *entry = &g_array_index(entries, NtEntry, i);
        gint64 time_ms = nt_record_time(&entry->record);
        if (!reading->atlas ||
            (time_ms >= reading->from_ms && time_ms < reading->to_ms &&
             nt_slice_equal(nt_record_device(reading->atlas, &entry->record), reading->device)))
            reading->found(entry, reading->user_data);
    }
    return TRUE;
}

gboolean nt_indexed_read(NtTables *tables, NtText field, NtSlice text, NtEntryFunc found,
                         gpointer user_data, GError **error)
{
    return nt_hours_read_indexed(tables, field, text, pass_entries,
                                 &(Reading){.found = found, .user_data = user_data}, error);
}

gboolean nt_device_read(NtTables *tables, const NtAtlas *atlas, const char *device, gint64 from_ms,
                        gint64 to_ms, NtEntryFunc found, gpointer user_data, GError **error)
{
    Reading reading = {found, user_data, atlas, nt_slice_of_text(device), MAX(from_ms, 0), to_ms};
    g_autoptr(GArray) ids = nt_atlas_ids(atlas, reading.device);
    for (guint i = 0; i < ids->len; i++) {
        NtSlice id = g_array_index(ids, NtSlice, i);
        if (!nt_hours_read(tables, id, nt_hour_of(reading.from_ms), nt_hour_of(to_ms), pass_entries,
                           &reading, error) ||
            !nt_hours_read(tables, id, NT_HOUR_UNKNOWN, NT_HOUR_UNKNOWN, pass_entries, &reading,
                           error))
            return FALSE;
    }
    return TRUE;
}
