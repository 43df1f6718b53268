#include "agent/watch/lookout.h"

#include "agent/redact.h"
#include "lib/base/error.h"

#include <glib/gstdio.h>

void nt_lookout_clear(NtLookout *lookout)
{
    g_clear_pointer(&lookout->index, nt_watch_index_free);
}

static void complain(NtLookout *lookout, const char *cause)
{
    if (!lookout->complained)
        nt_agent_log("%s; no hit is named here until it is downloaded again", cause);
    lookout->complained = TRUE;
}

void nt_lookout_refresh(NtLookout *lookout)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(NtWatchIndex) index = nt_watch_index_open(lookout->path, &error);
    if (index && lookout->index &&
        nt_watch_index_edition(index) == nt_watch_index_edition(lookout->index))
        return;
    nt_lookout_clear(lookout);
    lookout->index = g_steal_pointer(&index);
    if (!error)
        lookout->complained = FALSE;
    else if (error->code != NT_ERROR_NOT_FOUND)
        complain(lookout, error->message);
}

void nt_lookout_match(NtLookout *lookout, const NtRecord *record, NtWatchHitFunc hit,
                      gpointer user_data)
{
    if (!lookout->index || nt_watch_index_match(lookout->index, record, hit, user_data))
        return;
    complain(lookout, "the watchlist is damaged");
    nt_lookout_clear(lookout);
    g_unlink(lookout->path);
}

char *nt_hit_describe(const NtRecord *record, const NtWatchHit *hit)
{
    char serial[NT_SERIAL_TEXT_BYTES], entry[NT_SELECTOR_TEXT_BYTES];
    char time[NT_TIME_TEXT_BYTES] = "an unknown time";
    nt_serial_format(&record->serial, serial);
    nt_selector_format(&hit->entry.selector, entry);
    if (record->time_ms != NT_TIME_UNKNOWN)
        nt_time_format(record->time_ms, record->offset_minutes, time);
    return g_strdup_printf("watchlist hit (%s): %s fits %s of \"%.*s\", seen by %.*s at %s",
                           nt_match_names[hit->match], serial, entry, NT_SLICE_ARGS(hit->list),
                           NT_SLICE_ARGS(record->text[NT_TEXT_DEVICE]), time);
}
