#include "lib/base/log.h"
#include "lib/base/program.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>

Test(log, a_repeated_fault_gets_ten_lines_and_hides_no_other, .init = cr_redirect_stderr,
     .timeout = 30)
{
    nt_program_init("test");
    nt_log_limit_repeats(NT_LOG_WARNING);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (guint i = 0; i < 100; i++) {
        g_autofree char *message = g_strdup_printf("block %u failed", i);
        nt_log_event(NT_LOG_WARNING, message);
        if (i < 10)
            g_string_append_printf(expected, "test: %s\n", message);
    }
    nt_log_event(NT_LOG_WARNING, "another\nfault");
    g_string_append(expected, "test: another fault\n");
    fflush(stderr);
    cr_assert_stderr_eq_str(expected->str);
}
