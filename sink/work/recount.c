#include "sink/work/recount.h"

#include "lib/base/priority.h"
#include "lib/table/series.h"

static gboolean recount(NtWorker *worker, NtSink *sink, GError **error)
{
    nt_thread_give_way();
    NtJournalRow from = {0};
    for (gboolean more = TRUE, held; more && !nt_worker_stopping(worker);) {
        if (!nt_worker_lease(worker, "recount", &held, error))
            return FALSE;
        if (!held)
            break;
        if (!nt_series_recount(sink->tables, &from, &more, error))
            return FALSE;
    }
    return TRUE;
}

/* An hour that is still filling is counted again each time, so not too often. */
const NtWork nt_recount_work = {"recount", recount, 60 * 1000};
