/* Calls to HBase's thrift2 gateway, over a pool of connections. Any thread may call anything. */
#pragma once

#include "lib/store/hbase/hbase.h"
#include "lib/thrift/reader.h"
#include "lib/thrift/writer.h"

typedef struct NtGateway NtGateway;

/* Connects only when called. */
NtGateway *nt_gateway_new(const NtHbaseOptions *options);
void nt_gateway_free(NtGateway *gateway);

/* Its strings belong to the gateway. */
const NtHbaseOptions *nt_gateway_options(const NtGateway *gateway);

/* A request, ready for its arguments. */
NtThriftWriter *nt_gateway_request(const NtGateway *gateway, const char *method);
/* The same, with the family's table as its first argument. */
NtThriftWriter *nt_gateway_table_request(const NtGateway *gateway, const char *method,
                                         NtFamily family);

/* What a call returns. `take` reads it into `value`, and starts afresh if the call is retried. */
typedef struct {
    ThriftType type;
    void (*take)(NtThriftReader *in, gpointer value);
    gpointer value;
} NtGatewayResult;

NtGatewayResult nt_gateway_bool(gboolean *value);

/* Sends the request, again after a failure, so it may take effect twice. `result` is NULL where
 * nothing is wanted. Returns the reply, in which spans resolve, for the caller to free. */
NtThriftReader *nt_gateway_fetch(NtGateway *gateway, NtThriftWriter *request,
                                 const NtGatewayResult *result, GError **error);
/* The same where the reply is not needed. */
gboolean nt_gateway_call(NtGateway *gateway, NtThriftWriter *request, const NtGatewayResult *result,
                         GError **error);

/* Checks, in a short time, that a thrift2 gateway answers in the configured mode. */
gboolean nt_gateway_greet(NtGateway *gateway, GError **error);
