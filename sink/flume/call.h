/* The messages of Flume's Thrift sink, as pure functions of bytes. */
#pragma once

#include "lib/base/bytes.h"

enum {
    /* Flume's own default is 100, and its file channel's ceiling 10,000. */
    NT_FLUME_EVENTS_MAX = 100000,
};

typedef struct {
    gboolean compact;
    gboolean batch; /* appendBatch, or else append */
    gint32 sequence;
    GArray *bodies; /* NtSlice, pointing into the frame */
} NtFlumeCall;

/* Decodes an untrusted frame, without its length. Any body passes, whatever it holds. */
NtFlumeCall *nt_flume_call_decode(NtSlice frame, GError **error);
void nt_flume_call_free(NtFlumeCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtFlumeCall, nt_flume_call_free)

/* The framed answer, OK or FAILED, for the caller to free. */
GBytes *nt_flume_call_reply(const NtFlumeCall *call, gboolean delivered);
