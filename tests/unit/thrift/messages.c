#include "lib/thrift/reader.h"
#include "lib/thrift/socket.h"
#include "lib/thrift/writer.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>
#include <sys/socket.h>
#include <unistd.h>

TestSuite(thrift, .timeout = 30);

Test(thrift, a_message_crosses_a_socket_in_every_mode)
{
    for (int bits = 0; bits < 4; bits++) {
        NtThriftMode mode = {bits & 1, bits >> 1};
        NtSlice value = nt_slice("a\0b", 3);
        g_autoptr(NtThriftWriter) out = nt_thrift_writer_new(mode, "call", T_CALL, -7);
        nt_thrift_put_bool(out, 1, TRUE);
        nt_thrift_put_binary(out, 40, value);
        int ends[2];
        cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        assert_ok(nt_socket_send(ends[0], nt_thrift_writer_finish(out), 0, &error));
        g_autoptr(NtThriftReader) in =
            nt_thrift_reader_new_for_socket(ends[1], mode.framed, mode.compact, 100, 0);
        cr_assert_eq(nt_thrift_take_head(in).sequence, -7);
        cr_assert(nt_slice_equal(nt_thrift_resolve(in, nt_thrift_take_member(in, 40)), value));
        assert_ok(nt_thrift_reader_check(in, &error));
        /* Nothing more comes, and the reader does not wait past its deadline. */
        nt_thrift_take_i32(in);
        assert_fails_with(nt_thrift_reader_check(in, &error), mode.framed ? "short" : "timed out");
        close(ends[0]);
        close(ends[1]);
    }
}

Test(thrift, deep_nesting_is_refused)
{
    g_autofree char *structs = g_strnfill(100000, 0x1C);
    g_autoptr(NtThriftReader) in = nt_thrift_reader_new(nt_slice_of_text(structs), TRUE);
    nt_thrift_skip(in, T_STRUCT);
    assert_fails_with(nt_thrift_reader_check(in, &error), "nested too deeply");
}
