#include "agent/forward/window.h"
#include "agent/forward/route.h"

#include <criterion/criterion.h>

enum {
    PROBE_MS = 10000
};

static NtWindow *window;

static void wait_for(gint64 first, gint64 last, gint64 now_ms)
{
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(NtBlockRef));
    for (gint64 id = first; id <= last; id++)
        g_array_append_vals(waiting, &(NtBlockRef){id, 1, (guint64)id}, 1);
    nt_window_update(window, waiting, now_ms);
}

/* Asks for a receipt each second, and returns how many blocks were sent. */
static guint run_for(gint64 from_ms, gint64 until_ms)
{
    guint sent = 0;
    for (gint64 now_ms = from_ms, block; now_ms <= until_ms; now_ms += 1000) {
        nt_window_review(window, now_ms);
        for (; (block = nt_window_take(window, now_ms)); sent++)
            nt_window_sent(window, block, NT_SENT_HANDED_OVER, now_ms);
    }
    return sent;
}

static void start(void)
{
    g_random_set_seed(1);
    window = nt_window_new(PROBE_MS);
    wait_for(1, 100, 0);
}

static void stop(void)
{
    nt_window_free(window);
}

TestSuite(window, .init = start, .fini = stop, .timeout = 60);

Test(window, a_flume_that_is_an_hour_behind_gets_a_few_probes)
{
    cr_assert_eq(run_for(0, PROBE_MS - 1), 100);
    guint probes = run_for(PROBE_MS, 3600000);
    cr_assert(probes >= 5 && probes <= 20, "%u probes", probes);
}

Test(window, slow_progress_causes_no_resending)
{
    run_for(0, 0);
    for (gint64 done = 1; done < 100; done++) {
        wait_for(done + 1, 100, done * 5000);
        cr_assert_eq(run_for(done * 5000, done * 5000 + 4000), 0);
    }
}

Test(window, a_confirmed_probe_shows_that_the_rest_were_lost)
{
    cr_assert_eq(run_for(0, 16000), 101);
    wait_for(1, 99, 16000);
    cr_assert_eq(run_for(17000, 22000), 99);
}

Test(window, overtaken_blocks_get_time_to_arrive_and_are_sent_again_if_they_do_not)
{
    run_for(0, 0);
    for (gint64 second = 1; second <= 20; second++) {
        wait_for(1, 100 - second, second * 1000);
        cr_assert_eq(run_for(second * 1000, second * 1000), 0);
    }
    guint resent = 0;
    for (gint64 second = 21; second <= 42; second++) {
        wait_for(1, 100 - second, second * 1000);
        resent += run_for(second * 1000, second * 1000);
    }
    cr_assert_geq(resent, 58);
}

Test(window, a_rejected_block_holds_up_no_other)
{
    nt_window_sent(window, nt_window_take(window, 0), NT_SENT_REJECTED, 0);
    cr_assert_eq(run_for(0, 0), 99);
    cr_assert_eq(nt_window_take(window, 1000), 1);
}

Test(window, a_route_tries_every_url_before_it_waits_and_never_waits_past_the_cap)
{
    NtRoute route = {.urls = 2, .wait_ms_max = 15000};
    for (guint i = 0; i < 1000; i++) {
        nt_route_failed(&route, 0);
        cr_assert(route.url == 1 && route.retry_at_ms == 0);
        nt_route_failed(&route, 0);
        cr_assert(route.url == 0 && route.retry_at_ms >= (i < 10 ? 50 : 7500));
        cr_assert_leq(route.retry_at_ms, 15000);
    }
}
