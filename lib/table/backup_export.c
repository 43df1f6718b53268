#include "lib/backup/page.h"
#include "lib/base/error.h"
#include "lib/table/backup.h"
#include "lib/table/cases.h"
#include "lib/table/expired.h"
#include "lib/table/journal.h"
#include "lib/table/registry.h"

/* A position is the hexadecimal of a page's kind and the row at which it starts. */
typedef struct {
    guint8 kind;
    guint8 row[NT_ROW_BYTES_MAX];
    guint8 is_tail; /* retention's marks come last, so that they tell of all that it took */
} Position;

typedef struct {
    NtStore *store;
    GString *items, *images;
    Position at;
    gboolean is_full;
} Export;

/* A page ends only between rows. */
static gboolean reach_row(Export *export, NtSlice row)
{
    if (memcmp(export->at.row, row.data, row.len) != 0) {
        memcpy(export->at.row, row.data, row.len);
        export->is_full = export->items->len >= NT_PAGE_BYTES_FULL;
    }
    return !export->is_full;
}

static gboolean add_cell(const NtCell *cell, gpointer user_data)
{
    Export *export = user_data;
    if (!reach_row(export, cell->row))
        return FALSE;
    nt_put_slice(export->items, cell->row);
    nt_put_sized(export->items, cell->qualifier);
    nt_put_sized(export->items, cell->value);
    return TRUE;
}

static gboolean note_found(const NtCell *cell G_GNUC_UNUSED, gpointer found)
{
    *(gboolean *)found = TRUE;
    return FALSE;
}

static gboolean add_chunk(const NtChunk *chunk, gpointer user_data, GError **error)
{
    Export *export = user_data;
    if (!reach_row(export, nt_slice(&chunk->row, sizeof chunk->row)) ||
        !nt_chunk_read_images(export->store, chunk, export->images, error))
        return FALSE;
    /* Retention may have taken the chunk between its records and its images. */
    gboolean is_stored = export->images->len || !nt_chunk_has_images(chunk);
    if (!is_stored && !nt_store_get(export->store, NT_FAMILY_JOURNAL, chunk->row.bytes, 1,
                                    note_found, &is_stored, error))
        return FALSE;
    if (!is_stored)
        return TRUE;
    nt_put_sized(export->items, nt_slice_of_buffer(chunk->records));
    nt_put_sized(export->items, nt_slice_of_buffer(export->images));
    nt_put_varint(export->items, chunk->arrivals->len);
    for (guint i = 0; i < chunk->arrivals->len; i++) {
        const NtArrival *arrival = &g_array_index(chunk->arrivals, NtArrival, i);
        nt_put_be(export->items, (guint64)arrival->received_ms, NT_JOURNAL_TIME_BYTES);
        nt_put_sized(export->items, nt_slice_of_text(arrival->source));
    }
    return TRUE;
}

/* A page holds one kind, so that restoring pages in reverse order is the write order. */
static gboolean export_registry(Export *export, GError **error)
{
    gsize empty = export->items->len;
    while (export->items->len == empty && export->at.kind == NT_PAGE_REGISTRY) {
        NtRegistryRow start;
        memcpy(&start, export->at.row, sizeof start);
        guint8 kind = start.bytes[0];
        if (nt_kind_is_portable(kind) && (kind == NT_KIND_EXPIRED) == export->at.is_tail &&
            !nt_registry_scan(export->store, &start, 1, add_cell, export, error))
            return FALSE;
        if (export->is_full || export->at.is_tail)
            break;
        export->at = kind > NT_KIND_LOWEST ? (Position){NT_PAGE_REGISTRY, {kind - 1}, FALSE}
                                           : (Position){NT_PAGE_CASES, {0}, FALSE};
    }
    return TRUE;
}

static gboolean add_case(json_t *entry, gpointer user_data, GError **error)
{
    Export *export = user_data;
    guint8 row[sizeof(gint64)];
    nt_store_be(row, (guint64)(G_MAXINT64 - nt_json_int(entry, "number")), sizeof row);
    g_autoptr(GString) evidence = g_string_new(NULL);
    if (!reach_row(export, nt_slice(row, sizeof row)) ||
        !nt_case_read_evidence(export->store, entry, evidence, error))
        return FALSE;
    g_autoptr(GBytes) bytes = nt_json_bytes(entry);
    nt_put_sized(export->items, nt_slice_of_bytes(bytes));
    nt_put_sized(export->items, nt_slice_of_buffer(evidence));
    return TRUE;
}

static gboolean export_cases(Export *export, GError **error)
{
    gint64 highest = G_MAXINT64 - (gint64)(nt_load_be(export->at.row, sizeof highest) & G_MAXINT64);
    if (!nt_cases_scan(export->store, highest, add_case, export, error))
        return FALSE;
    if (!export->is_full)
        export->at = (Position){NT_PAGE_JOURNAL, {0}, FALSE};
    return TRUE;
}

gboolean nt_backup_export(NtTables *tables, const NtPublicKey *site, const char *position,
                          GString *page, char **next, GError **error)
{
    Position from = {NT_PAGE_REGISTRY, {NT_KIND_HIGHEST}, FALSE};
    if (position && !(nt_unhex(position, &from, sizeof from) && nt_page_kind_is_known(from.kind)))
        return nt_fail(error, NT_ERROR_INVALID, "the position is not one that a backup gave");

    g_autoptr(GString) items = g_string_new(NULL), images = g_string_new(NULL);
    Export export = {tables->store, items, images, from, FALSE};
    NtScan journal = {.start = nt_slice(from.row, NT_JOURNAL_ROW_BYTES)};
    if (from.kind == NT_PAGE_REGISTRY)
        nt_put(items, site, sizeof *site);
    if (from.kind == NT_PAGE_REGISTRY ? !export_registry(&export, error)
        : from.kind == NT_PAGE_CASES
            ? !export_cases(&export, error)
            : !nt_journal_scan(tables->store, &journal, add_chunk, &export, error))
        return FALSE;

    nt_backup_page_pack(page, from.kind, nt_slice_of_buffer(items));
    gboolean is_last = (from.kind == NT_PAGE_JOURNAL || from.is_tail) && !export.is_full;
    gint64 expired_ms = 0;
    if (is_last && !from.is_tail && !nt_expired_until(tables->store, &expired_ms, error))
        return FALSE;
    if (expired_ms) {
        export.at = (Position){NT_PAGE_REGISTRY, {NT_KIND_EXPIRED}, TRUE};
        is_last = FALSE;
    }
    *next = is_last ? NULL : nt_hex(&export.at, sizeof export.at);
    return TRUE;
}
