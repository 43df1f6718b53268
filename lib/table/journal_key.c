#include "lib/table/journal_key.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

NtJournalRow nt_journal_place(guint32 device_code, gint32 hour)
{
    /* 157/256 is near the golden ratio, so even a few devices spread over the regions. */
    NtJournalRow row = {{(guint8)(device_code * 157)}};
    nt_store_be(row.bytes + 1, device_code, 4);
    nt_store_be(row.bytes + NT_JOURNAL_DEVICE_BYTES, (guint64)((gint64)G_MAXINT32 - hour), 4);
    return row;
}

NtIndexRow nt_index_row(NtText field, NtSlice text)
{
    NtIndexRow row = {0};
    nt_store_be(row.bytes, XXH3_64bits(text.data, text.len), 8);
    row.bytes[8] = (guint8)field;
    return row;
}
