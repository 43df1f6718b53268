#include "lib/query/filter.h"

gboolean nt_filter_apply(const NtFilter *filter, NtRecord *record)
{
    gint64 time_ms = nt_record_time(record);
    if (time_ms < filter->from_ms || time_ms >= filter->to_ms ||
        (filter->verdicts && !(filter->verdicts >> record->verdict & 1)) ||
        (filter->events && !(filter->events >> record->event & 1)))
        return FALSE;
    NtSlice reported = record->text[NT_TEXT_DEVICE];
    nt_atlas_resolve(filter->atlas, record);
    for (NtText field = 0; field < NT_TEXTS; field++) {
        NtSlice wanted = filter->text[field];
        if (wanted.len && !nt_slice_equal(wanted, record->text[field]) &&
            !(field == NT_TEXT_DEVICE && nt_slice_equal(wanted, reported)))
            return FALSE;
    }
    return TRUE;
}
