/* Reads the journal one entry at a time. */
#pragma once

#include "lib/query/atlas.h"
#include "lib/table/hours.h"

/* Takes an entry that lives until it returns. */
typedef void (*NtEntryFunc)(const NtEntry *entry, gpointer user_data);
/* Gives a registered device's entries of a period, under any of its ids, in no useful order. An
 * undated one counts by the time received. */
gboolean nt_device_read(NtTables *tables, const NtAtlas *atlas, const char *device, gint64 from_ms,
                        gint64 to_ms, NtEntryFunc found, gpointer user_data, GError **error);
/* Gives the entries of a transaction or a container. */
gboolean nt_indexed_read(NtTables *tables, NtText field, NtSlice text, NtEntryFunc found,
                         gpointer user_data, GError **error);

/* The registered name of the record's device. It lives as long as both. */
NtSlice nt_record_device(const NtAtlas *atlas, const NtRecord *record);
