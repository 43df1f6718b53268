/* Deals records into journal chunks, each of one device, hour and event, and indexes them. */
#pragma once

#include "lib/note/record.h"
#include "lib/store/batch.h"

typedef struct NtJournalWriter NtJournalWriter;

/* The cells go into `batch`. `source` names the agent or the import, and must outlive the writer.
 */
NtJournalWriter *nt_journal_writer_new(NtBatch *batch, const char *source, gint64 received_ms);
/* `texts_changed` has a bit for each text that may differ from the record added last. */
void nt_journal_writer_add(NtJournalWriter *writer, const NtRecord *record, guint32 device_code,
                           guint32 texts_changed);
/* Adds the open chunks to the batch and frees the writer. */
void nt_journal_writer_close(NtJournalWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtJournalWriter, nt_journal_writer_close)
