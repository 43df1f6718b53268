/* Walks one untrusted Thrift message. Every length and the nesting are checked, nothing is
 * allocated by a declared size, and no value is copied.
 *
 * The first error sticks: later reads give zeros and end every loop, so callers check once. */
#pragma once

#include "lib/thrift/transport.h"

enum {
    NT_THRIFT_DEPTH_MAX = 16
};

typedef struct NtThriftReader NtThriftReader;

/* A place in the message. A message that is still arriving may move in memory. */
typedef struct {
    guint32 at, len;
} NtThriftSpan;

typedef struct {
    NtThriftSpan method;
    ThriftMessageType type;
    gint32 sequence;
} NtThriftHead;

typedef struct {
    gint16 id;
    ThriftType type;
} NtThriftField;

/* Reads `message`, which has no frame head and must outlive the reader. */
NtThriftReader *nt_thrift_reader_new(NtSlice message, gboolean compact);
/* Reads from a socket, as far as the walk needs and at most `limit` bytes. */
NtThriftReader *nt_thrift_reader_new_for_socket(int fd, gboolean framed, gboolean compact,
                                                gsize limit, gint64 deadline);
void nt_thrift_reader_free(NtThriftReader *in);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtThriftReader, nt_thrift_reader_free)

/* Whether all reads so far succeeded. `error` may be NULL. */
gboolean nt_thrift_reader_check(const NtThriftReader *in, GError **error);
/* Valid until the next read. */
NtSlice nt_thrift_resolve(const NtThriftReader *in, NtThriftSpan span);

/* The struct of the arguments or the result follows. */
NtThriftHead nt_thrift_take_head(NtThriftReader *in);

/* Enter a struct, then take or skip each field until nt_thrift_next_field() says that it ended. */
void nt_thrift_enter_struct(NtThriftReader *in);
gboolean nt_thrift_next_field(NtThriftReader *in, NtThriftField *field);
/* As that, but skips all fields except this one. */
gboolean nt_thrift_next_field_of(NtThriftReader *in, gint16 id, ThriftType type);

static inline gboolean nt_thrift_field_is(NtThriftField field, gint16 id, ThriftType type)
{
    return field.id == id && field.type == type;
}

/* Returns the list's length, for nt_thrift_next_element() to count down. */
guint32 nt_thrift_enter_list(NtThriftReader *in, ThriftType element);
gboolean nt_thrift_next_element(const NtThriftReader *in, guint32 *left);

gboolean nt_thrift_take_bool(NtThriftReader *in);
gint32 nt_thrift_take_i32(NtThriftReader *in);
NtThriftSpan nt_thrift_take_binary(NtThriftReader *in);
void nt_thrift_skip(NtThriftReader *in, ThriftType type);

/* Enters a struct, and reads to its end for one binary field. It is empty where absent. */
NtThriftSpan nt_thrift_take_member(NtThriftReader *in, gint16 id);
