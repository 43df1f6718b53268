/* The event and texts that come from around a record: its folder, its file's name, its parcel. */
#pragma once

#include "lib/note/record.h"

/* Start it as zeros. It is a plain value, and may be copied. */
typedef struct {
    guint16 supplied; /* as in NtRecord */
    guint8 event;
    char text[NT_TEXTS][NT_TEXT_BYTES_MAX + 1];
} NtContext;

/* Each of these fills only what `context` lacks, so the most trusted source goes first. */
void nt_context_add_event(NtContext *context, NtEvent event);
/* Normalises `text`, which masks an account. The message gives the cause alone. */
gboolean nt_context_add_text(NtContext *context, NtText field, NtSlice text, GError **error);
/* Takes what `supplied` marks in `record`, which may be NULL. */
void nt_context_add_record(NtContext *context, const NtRecord *record);
/* Takes all of `other`. */
void nt_context_add_context(NtContext *context, const NtContext *other);

/* Fills what `record` does not say, and marks that as supplied; its texts then point into
 * `context`. A reader marks an event that is only the default with NT_SUPPLIED_EVENT. */
void nt_context_apply(const NtContext *context, NtRecord *record);
