#include "lib/read/names/context.h"

#include "lib/note/normal.h"

void nt_context_add_event(NtContext *context, NtEvent event)
{
    if (!(context->supplied & NT_SUPPLIED_EVENT) && event != NT_EVENT_STATUS) {
        context->event = event;
        context->supplied |= NT_SUPPLIED_EVENT;
    }
}

gboolean nt_context_add_text(NtContext *context, NtText field, NtSlice text, GError **error)
{
    if (!(NT_SUPPLIABLE & ~context->supplied & 1U << field))
        return TRUE;
    g_autoptr(GString) scratch = g_string_new(NULL);
    NtSlice normal;
    if (!nt_text_normalise(field, text, scratch, &normal, error))
        return FALSE;
    if (normal.len) {
        memcpy(context->text[field], normal.data, normal.len);
        context->supplied |= 1U << field;
    }
    return TRUE;
}

void nt_context_add_record(NtContext *context, const NtRecord *record)
{
    if (!record)
        return;
    if (record->supplied & NT_SUPPLIED_EVENT)
        nt_context_add_event(context, record->event);
    for (NtText field = 0; field < NT_TEXTS; field++)
        if (record->supplied & 1U << field)
            nt_context_add_text(context, field, record->text[field], NULL);
}

void nt_context_add_context(NtContext *context, const NtContext *other)
{
    NtRecord record = {.supplied = NT_SUPPLIED_EVENT};
    nt_context_apply(other, &record);
    nt_context_add_record(context, &record);
}

void nt_context_apply(const NtContext *context, NtRecord *record)
{
    if (!(context->supplied & NT_SUPPLIED_EVENT))
        record->supplied &= ~NT_SUPPLIED_EVENT;
    else if (record->supplied & NT_SUPPLIED_EVENT)
        record->event = context->event;
    for (NtText field = 0; context->supplied && field < NT_TEXTS; field++) {
        if (context->supplied & 1U << field && record->text[field].len == 0) {
            record->text[field] = nt_slice_of_text(context->text[field]);
            record->supplied |= 1U << field;
        }
    }
}
