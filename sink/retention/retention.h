/* Deletes what is past `retention.days`, once a day, and watches the sink's clock.
 *
 * The registry holds its state: {first_run, clock, clock_set, asked, answered, last}. `asked` and
 * `answered` count requests for a pass, and `last` is {time, error} with the last pass's counts. */
#pragma once

#include "sink/work/worker.h"

extern const NtWork nt_retention_work;

/* A new object: what a pass would delete now if `days` were set. */
json_t *nt_retention_preview(NtSink *sink, gint64 days, GError **error);

/* Asks for a pass, and sets `*counts` to a new object, or to NULL if it has not ended by
 * `wait_ms`. `accepts_clock` vouches for a clock that has jumped ahead. */
gboolean nt_retention_run(NtSink *sink, gboolean accepts_clock, gint64 wait_ms, json_t **counts,
                          GError **error);

/* Sets the time until which stored data may be gone, or be about to go; 0 if none. */
gboolean nt_retention_horizon(NtSink *sink, gint64 *stored_until_ms, GError **error);
