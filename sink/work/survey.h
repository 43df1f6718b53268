/* The metrics that must be read from the store. They are gathered in the background, so that a
 * scrape never waits for it: each scrape shows the last survey, and wakes the next. */
#pragma once

#include "sink/work/worker.h"

extern const NtWork nt_survey_work;

/* Proves with a write that an open sink can store. A success stands for a second, because anyone
 * may ask. */
gboolean nt_sink_check_writable(NtSink *sink, GError **error);
