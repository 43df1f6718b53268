/* Builds one Thrift message in memory, field by field, with no generated structs. */
#pragma once

#include "lib/thrift/transport.h"

typedef struct {
    gboolean framed;
    gboolean compact; /* or else binary */
} NtThriftMode;

typedef struct NtThriftWriter NtThriftWriter;

/* In place of a field id: the value is an element of a list. */
enum {
    NT_THRIFT_ELEMENT = -1
};

/* Begins the message, and the struct of its arguments or result. `method` must outlive it. */
NtThriftWriter *nt_thrift_writer_new(NtThriftMode mode, const char *method, ThriftMessageType type,
                                     gint32 sequence);
void nt_thrift_writer_free(NtThriftWriter *out);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtThriftWriter, nt_thrift_writer_free)

const char *nt_thrift_writer_method(const NtThriftWriter *out);
/* Ends both, once, and gives the bytes to send, which the writer owns. */
NtSlice nt_thrift_writer_finish(NtThriftWriter *out);

void nt_thrift_put_bool(NtThriftWriter *out, gint16 field, gboolean value);
void nt_thrift_put_i32(NtThriftWriter *out, gint16 field, gint32 value);
void nt_thrift_put_binary(NtThriftWriter *out, gint16 field, NtSlice value);
void nt_thrift_put_text(NtThriftWriter *out, gint16 field, const char *text);
/* Where there are frames, ends one between the value's length and its bytes. */
void nt_thrift_put_binary_across_frames(NtThriftWriter *out, gint16 field, NtSlice value);
/* `count` elements must follow. */
void nt_thrift_put_list(NtThriftWriter *out, gint16 field, ThriftType element, gsize count);
void nt_thrift_begin_struct(NtThriftWriter *out, gint16 field);
void nt_thrift_end_struct(NtThriftWriter *out);
