/* The signed envelope around everything that passes between an agent and a sink. */
#pragma once

#include "lib/base/crypto.h"

enum {
    NT_AGENT_NAME_MAX = 64,
    NT_STREAM_ID_BYTES = 16,
    /* The largest request that nginx and the sink take from a device. */
    NT_ENVELOPE_BYTES_MAX = 2 * 1024 * 1024,
};

typedef enum {
    NT_ENVELOPE_BLOCK = 1,   /* agent to sink: holds a payload */
    NT_ENVELOPE_REPORT = 2,  /* agent to sink: holds an NtReport */
    NT_ENVELOPE_RECEIPT = 3, /* sink to agent: holds an NtReceipt */
    /* These two hold what lib/watch/download.h says. */
    NT_ENVELOPE_WATCH_REQUEST = 4,
    NT_ENVELOPE_WATCH_PAGE = 5,
} NtEnvelopeKind;

typedef struct {
    guint8 bytes[NT_STREAM_ID_BYTES];
} NtStreamId;

typedef struct {
    NtEnvelopeKind kind;
    char agent[NT_AGENT_NAME_MAX + 1];
    NtStreamId stream;
    guint64 number; /* a block's, from 1; 0 in the other kinds */
    NtSlice content;
    /* Filled in by nt_envelope_open(). */
    NtDigest digest; /* nt_digest(content) */
    NtSlice head, signature;
} NtEnvelope;

/* Letters, digits, '.', '_' and '-', from a letter or digit on: safe in a URL and a file name. */
gboolean nt_agent_name_check(const char *name, GError **error);

/* The caller frees the result. */
GBytes *nt_envelope_seal(const NtEnvelope *envelope, const NtSigningKey *key);

/* Parses untrusted bytes, which `envelope` then points into. It does not check the signature. */
gboolean nt_envelope_open(NtSlice sealed, NtEnvelopeKind kind, NtEnvelope *envelope,
                          GError **error);
gboolean nt_envelope_signed_by(const NtEnvelope *envelope, const NtPublicKey *key);
