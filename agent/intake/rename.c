#include "agent/intake/rename.h"

#include "lib/read/ordinals/ordinals.h"

typedef struct {
    const NtRules *rules;
    const NtReadHandlers *handlers;
    NtOrdinals *ordinals;
    GString *id;
} Renaming;

static gboolean rename_record(const NtRecord *record, gpointer user_data, GError **error)
{
    Renaming *renaming = user_data;
    const NtRules *rules = renaming->rules;
    nt_put_slice(g_string_truncate(renaming->id, 0), record->text[NT_TEXT_DEVICE]);
    const char *listed =
        rules->device_ids ? g_hash_table_lookup(rules->device_ids, renaming->id->str) : NULL;
    NtRecord renamed = *record;
    if (listed || rules->device)
        renamed.text[NT_TEXT_DEVICE] = nt_slice_of_text(listed ? listed : rules->device);
    return nt_ordinals_add(renaming->ordinals, &renamed, error);
}

static void pass_problem(const char *message, gpointer user_data)
{
    const NtReadHandlers *handlers = ((Renaming *)user_data)->handlers;
    if (handlers->problem)
        handlers->problem(message, handlers->user_data);
}

static void pass_progress(guint64 done, guint64 total, gpointer user_data)
{
    const NtReadHandlers *handlers = ((Renaming *)user_data)->handlers;
    if (handlers->progress)
        handlers->progress(done, total, handlers->user_data);
}

gboolean nt_read_renaming(const NtRules *rules, FILE *file, const char *name,
                          const NtReadOptions *options, const NtReadHandlers *handlers,
                          NtReadSummary *summary, GError **error)
{
    if (!rules->device && !rules->device_ids)
        return nt_read_captures(file, name, options, handlers, summary, error);
    g_autoptr(GString) id = g_string_new(NULL);
    g_autoptr(NtOrdinals) ordinals =
        nt_ordinals_new(options->distinct_in_memory, handlers->record, handlers->user_data);
    Renaming renaming = {rules, handlers, ordinals, id};
    const NtReadHandlers outer = {.record = rename_record,
                                  .problem = pass_problem,
                                  .progress = pass_progress,
                                  .user_data = &renaming};
    return nt_read_captures(file, name, options, &outer, summary, error) &&
           nt_ordinals_finish(ordinals, error);
}
