#include "sink/shared/sink.h"

#include "lib/base/error.h"

gboolean nt_sink_check_open(NtSink *sink, GError **error)
{
    return g_atomic_int_get(&sink->is_open) ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "the sink has not reached its store yet");
}
