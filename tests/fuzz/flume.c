/* The Thrift frames that Flume sends, in both protocols. */
#include "support/fuzz.h"

#include "lib/thrift/writer.h"
#include "sink/flume/call.h"

static NtThriftWriter *write_batch(gboolean compact, const NtSlice *bodies, guint count)
{
    NtThriftWriter *out =
        nt_thrift_writer_new((NtThriftMode){.compact = compact}, "appendBatch", T_CALL, 7);
    nt_thrift_put_list(out, 1, T_STRUCT, count);
    for (guint i = 0; i < count; i++) {
        nt_thrift_begin_struct(out, NT_THRIFT_ELEMENT);
        nt_thrift_put_binary(out, 2, bodies[i]);
        nt_thrift_end_struct(out);
    }
    return out;
}

void fuzz_one(NtSlice input)
{
    gboolean compact = fuzz_take_mode(&input) & 1;
    g_autoptr(GError) error = NULL;
    g_autoptr(NtFlumeCall) call = nt_flume_call_decode(input, &error);
    g_assert_true(!call != !error);
    if (!call)
        return;
    g_bytes_unref(nt_flume_call_reply(call, TRUE));

    const NtSlice *bodies = (NtSlice *)call->bodies->data;
    g_autoptr(NtThriftWriter) out = write_batch(compact, bodies, call->bodies->len);
    g_autoptr(NtFlumeCall) again = nt_flume_call_decode(nt_thrift_writer_finish(out), NULL);
    g_assert_cmpuint(again->bodies->len, ==, call->bodies->len);
    for (guint i = 0; i < call->bodies->len; i++)
        g_assert_true(nt_slice_equal(bodies[i], g_array_index(again->bodies, NtSlice, i)));
}

void fuzz_make_seeds(void)
{
    const NtSlice bodies[] = {nt_slice_of_text("block"), nt_slice_of_text("")};
    for (guint8 compact = 0; compact < 2; compact++) {
        g_autoptr(NtThriftWriter) batch = write_batch(compact, bodies, G_N_ELEMENTS(bodies));
        fuzz_seed(compact, nt_thrift_writer_finish(batch));

        g_autoptr(NtThriftWriter) single =
            nt_thrift_writer_new((NtThriftMode){.compact = compact}, "append", T_CALL, 7);
        nt_thrift_begin_struct(single, 1);
        nt_thrift_put_list(single, 1, T_STRING, 1);
        nt_thrift_put_text(single, NT_THRIFT_ELEMENT, "skipped");
        nt_thrift_put_binary(single, 2, bodies[0]);
        nt_thrift_end_struct(single);
        fuzz_seed(compact, nt_thrift_writer_finish(single));
    }
}
