#include "lib/table/staging.h"

#include "lib/base/error.h"
#include "lib/table/journal_writer.h"
#include "lib/table/note_cell.h"
#include "lib/table/row_key.h"

enum {
    NOTE_TYPE_TEXTS = 1 << NT_TEXT_CURRENCY | 1 << NT_TEXT_VALUE | 1 << NT_TEXT_EDITION,
    ALL_TEXTS = (1 << NT_TEXTS) - 1,
};

typedef struct {
    NtTables *tables;
    const NtSource *source;
    NtBatch *cells;
    NtJournalWriter *journal;
    NtStaged *staged;
    GHashTable *new_names;
    GString *scratch, *qualifier;
    NtCodes codes;
    gboolean device_refused;
} Pass;

void nt_staged_clear(NtStaged *staged)
{
    g_free(staged->first_fault);
    g_clear_pointer(&staged->refused_devices, g_hash_table_unref);
    *staged = (NtStaged){0};
}

static guint32 code_of(Pass *pass, NtNameKind kind, NtSlice text)
{
    guint32 code = nt_names_code(pass->tables->names, kind, text);
    if (!code)
        nt_name_set_add(pass->new_names, kind, text);
    return code;
}

static void update_codes(Pass *pass, const NtRecord *record, guint32 changed)
{
    if (changed & 1 << NT_TEXT_DEVICE)
        pass->codes.device = code_of(pass, NT_NAME_DEVICE, record->text[NT_TEXT_DEVICE]);
    if (changed & 1 << NT_TEXT_BRANCH) {
        NtSlice branch = record->text[NT_TEXT_BRANCH];
        pass->codes.branch = branch.len ? code_of(pass, NT_NAME_BRANCH, branch) : 0;
    }
    if (changed & NOTE_TYPE_TEXTS) {
        pass->scratch->len = 0;
        nt_note_type_put(pass->scratch, record);
        pass->codes.note_type = code_of(pass, NT_NAME_NOTE_TYPE, nt_slice_of_buffer(pass->scratch));
    }
}

static void stage_record(Pass *pass, const NtRecord *record, guint32 changed,
                         gboolean only_serial_is_new)
{
    if (changed & 1 << NT_TEXT_DEVICE && pass->source->may_report) {
        NtSlice device = record->text[NT_TEXT_DEVICE];
        if (pass->device_refused)
            changed = ALL_TEXTS;
        pass->device_refused = !pass->source->may_report(device, pass->source->user_data);
        if (pass->device_refused)
            g_hash_table_add(pass->staged->refused_devices, nt_slice_dup(device));
    }
    if (pass->device_refused)
        return;
    update_codes(pass, record, changed);
    if (g_hash_table_size(pass->new_names))
        return; /* This pass now only gathers names. */

    pass->staged->records++;
    if (pass->source->staging)
        pass->source->staging(record, pass->source->user_data);
    nt_journal_writer_add(pass->journal, record, pass->codes.device, changed);
    if (changed || !only_serial_is_new) {
        pass->qualifier->len = 0;
        nt_note_cell_put(pass->qualifier, record, &pass->codes);
    }
    NtFamily family = nt_serial_family(&record->serial);
    if (family == NT_FAMILY_JOURNAL)
        return;
    NtNoteRow row = nt_note_row(pass->tables->scheme, &record->serial);
    nt_batch_add(pass->cells, family, row.bytes, nt_slice_of_buffer(pass->qualifier),
                 nt_slice(NULL, 0));
}

static gboolean run_pass(Pass *pass, NtUnpacker unpacker, GError **error)
{
    g_autoptr(NtJournalWriter) journal =
        nt_journal_writer_new(pass->cells, pass->source->name, unpacker.record.received_ms);
    pass->journal = journal;
    for (guint64 number = 1;; number++) {
        g_autoptr(GError) fault = NULL;
        switch (nt_unpacker_next(&unpacker, &fault)) {
        case NT_UNPACKED_RECORD:
            stage_record(pass, &unpacker.record, unpacker.texts_changed,
                         unpacker.only_serial_changed);
            break;
        case NT_UNPACKED_BAD_RECORD:
            if (pass->staged->bad_records++ == 0)
                pass->staged->first_fault =
                    g_strdup_printf("record %" G_GUINT64_FORMAT ": %s", number, fault->message);
            break;
        case NT_UNPACKED_DAMAGED:
            g_propagate_error(error, g_steal_pointer(&fault));
            return FALSE;
        case NT_UNPACKED_END:
            return TRUE;
        }
    }
}

gboolean nt_stage_records(NtTables *tables, const NtUnpacker *start, const NtSource *source,
                          NtBatch *batch, NtStaged *staged, GError **error)
{
    /* Most blocks bring no new name and take one pass. The others take two. */
    for (;;) {
        g_autoptr(NtBatch) cells = nt_batch_new();
        g_autoptr(GHashTable) new_names = nt_name_set_new();
        g_autoptr(GString) scratch = g_string_new(NULL), qualifier = g_string_new(NULL);
        nt_staged_clear(staged);
        staged->refused_devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

        Pass pass = {.tables = tables,
                     .source = source,
                     .cells = cells,
                     .staged = staged,
                     .new_names = new_names,
                     .scratch = scratch,
                     .qualifier = qualifier};
        if (!run_pass(&pass, *start, error))
            return FALSE;
        if (g_hash_table_size(new_names) == 0) {
            nt_batch_absorb(batch, cells);
            return TRUE;
        }
        if (!nt_names_add(tables->names, new_names, error))
            return FALSE;
    }
}

/* A whole chunk, staged again, gives its own row. */
gboolean nt_stage_chunk(NtTables *tables, const NtChunk *chunk, NtBatch *batch, gboolean *whole,
                        GError **error)
{
    g_autoptr(GString) images = g_string_new(NULL);
    if (!nt_chunk_read_images(tables->store, chunk, images, error))
        return FALSE;
    gsize first = nt_batch_count(batch, NT_FAMILY_JOURNAL);
    g_autoptr(GError) fault = NULL;
    for (guint arrival = 0; arrival < chunk->arrivals->len && !fault; arrival++) {
        NtUnpacker records;
        nt_chunk_unpack(chunk, arrival, images, &records);
        NtSource source = {.name = g_array_index(chunk->arrivals, NtArrival, arrival).source};
        g_auto(NtStaged) staged = {0};
        nt_stage_records(tables, &records, &source, batch, &staged, &fault);
    }
    *whole = nt_batch_count(batch, NT_FAMILY_JOURNAL) > first &&
             nt_slice_equal(nt_batch_cell(batch, NT_FAMILY_JOURNAL, first).row,
                            nt_slice(&chunk->row, sizeof chunk->row));
    return !fault || fault->code == NT_ERROR_INVALID ||
           nt_pass_on(TRUE, g_steal_pointer(&fault), error);
}
