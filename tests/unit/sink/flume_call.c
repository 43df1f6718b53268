#include "lib/thrift/writer.h"
#include "sink/flume/call.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

TestSuite(flume_call, .timeout = 60);

static NtThriftWriter *batch_new(gboolean compact)
{
    NtThriftWriter *out =
        nt_thrift_writer_new((NtThriftMode){.compact = compact}, "appendBatch", T_CALL, 0);
    nt_thrift_put_list(out, 1, T_STRUCT, 2);
    for (int i = 0; i < 2; i++) {
        nt_thrift_begin_struct(out, NT_THRIFT_ELEMENT);
        nt_thrift_put_text(out, 2, i ? "block" : "");
        nt_thrift_end_struct(out);
    }
    return out;
}

Test(flume_call, a_batch_gives_its_bodies_and_gets_the_reply_that_flume_expects)
{
    static const char ok[] = "\0\0\0\x13\x82\x41\0\013appendBatch\x05\0\0\0";
    g_autoptr(NtThriftWriter) out = batch_new(TRUE);
    g_autoptr(NtFlumeCall) call = NULL;
    assert_ok(call = nt_flume_call_decode(nt_thrift_writer_finish(out), &error));
    cr_assert_eq(call->bodies->len, 2);
    cr_assert(nt_slice_equal(g_array_index(call->bodies, NtSlice, 1), nt_slice_of_text("block")));
    g_autoptr(GBytes) accepted = nt_flume_call_reply(call, TRUE);
    g_autoptr(GBytes) refused = nt_flume_call_reply(call, FALSE);
    cr_assert(nt_slice_equal(nt_slice_of_bytes(accepted), nt_slice(ok, sizeof ok - 1)));
    cr_assert(!g_bytes_equal(accepted, refused));
}

Test(flume_call, a_cut_frame_is_refused_and_a_damaged_one_does_no_harm)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    for (int compact = 0; compact < 2; compact++) {
        g_autoptr(NtThriftWriter) out = batch_new(compact);
        NtSlice whole = nt_thrift_writer_finish(out);
        for (gsize len = 0; len < whole.len; len++)
            assert_fails_with(nt_flume_call_decode(nt_slice(whole.data, len), &error), "short");
        for (int round = 0; round < 20000; round++) {
            g_autofree guint8 *frame = g_memdup2(whole.data, whole.len);
            for (int i = 0; i < 3; i++)
                frame[g_rand_int(rng) % whole.len] = (guint8)g_rand_int(rng);
            g_autoptr(GError) error = NULL;
            g_autoptr(NtFlumeCall) call = nt_flume_call_decode(nt_slice(frame, whole.len), &error);
            cr_assert((call == NULL) == (error != NULL));
        }
    }
}
