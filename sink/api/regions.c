#include "lib/table/notes.h"
#include "sink/api/routes.h"

static gboolean count_sighting(const NtSighting *sighting G_GNUC_UNUSED, gpointer count)
{
    ++*(gint64 *)count;
    return TRUE;
}

/* As HBase's shell prints a key. A salt is never shown as a letter. */
static char *spell_key(NtSlice key, NtKeyScheme scheme)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < key.len; i++) {
        if (g_ascii_isalnum(key.data[i]) && (i > 0 || scheme != NT_KEYS_SALTED))
            nt_put_byte(text, key.data[i]);
        else
            g_string_append_printf(text, "\\x%02X", key.data[i]);
    }
    return g_string_free(text, FALSE);
}

static gboolean answer_regions(NtCall *call, GError **error)
{
    static const char *const columns[] = {"region", "start_key", "sightings", NULL};
    NtTables *tables = call->sink->tables;
    g_autoptr(GPtrArray) starts = nt_store_regions(tables->store, NT_FAMILY_NOTES, error);
    if (!starts || !nt_call_start_rows(call, columns, error))
        return FALSE;
    for (guint i = 0; i < starts->len; i++) {
        NtScan scan = {.start = nt_slice_of_bytes(starts->pdata[i])};
        if (i + 1 < starts->len)
            scan.stop = nt_slice_of_bytes(starts->pdata[i + 1]);
        gint64 count = 0;
        if (!nt_notes_scan(tables, NT_FAMILY_NOTES, &scan, count_sighting, &count, error))
            return FALSE;
        g_autofree char *key = spell_key(scan.start, tables->scheme);
        nt_rows_int(&call->rows, i);
        nt_rows_string(&call->rows, key);
        nt_rows_int(&call->rows, count);
    }
    return TRUE;
}

const NtRoute nt_regions_routes[] = {
    {"GET", "/v1/regions", NT_ROLE_ADMINISTRATOR, answer_regions, "format", 0},
    {0},
};
