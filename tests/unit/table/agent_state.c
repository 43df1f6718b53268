#include "lib/table/agent_state.h"
#include "lib/store/embedded/embedded.h"
#include "lib/table/receipts.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

static const gint64 NOW_MS = 1700000000000;
static char *folder;
static NtStore *store;

static void set_up(void)
{
    folder = fixture_folder_new();
    NtEmbeddedOptions options = {folder, 1 << 20};
    assert_ok(store = nt_embedded_open(&options, NT_KEYS_SALTED, &error));
}

static void tear_down(void)
{
    nt_store_close(store);
    fixture_folder_free(folder);
}

TestSuite(agent_state, .init = set_up, .fini = tear_down, .timeout = 60);

static void store_receipt(guint8 stream, guint64 number, const char *set_aside_reason)
{
    g_autoptr(NtBatch) batch = nt_batch_new();
    NtEnvelope block = {.agent = "atm", .stream = {{stream}}, .number = number};
    nt_receipts_stage(batch, &block, set_aside_reason);
    assert_ok(nt_store_put(store, batch, &error));
}

/* Returns the agent's state afterwards. */
static json_t *beat(gint64 echo_ms, gint64 now_ms, guint64 highest, guint64 covered)
{
    g_autoptr(NtReport) report = nt_report_new();
    NtHeartbeat *heartbeat = &report->heartbeat;
    heartbeat->echo_ms = echo_ms;
    heartbeat->highest = highest;
    heartbeat->covered_number = covered;
    assert_ok(nt_agent_state_update(store, "atm", &(NtStreamId){{1}}, heartbeat, now_ms, &error));
    json_t *state;
    assert_ok(nt_registry_get(store, NT_KIND_AGENT_STATE, "atm", &state, &error));
    return state;
}

static void assert_missing(json_t *state, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *id;
    json_t *stream, *range;
    gsize i;
    json_object_foreach (json_object_get(state, "streams"), id, stream)
        json_array_foreach (json_object_get(stream, "missing"), i, range)
            g_string_append_printf(text, "%.2s:%d-%d%s ", id, (int)nt_json_int(range, "first"),
                                   (int)nt_json_int(range, "last"),
                                   nt_json_true(range, "lost") ? " lost" : "");
    json_decref(state);
    cr_assert_str_eq(text->str, expected);
}

Test(agent_state, gaps_open_and_close_with_the_receipts)
{
    store_receipt(1, 1, NULL);
    store_receipt(1, 3, "waits");
    store_receipt(1, 4, NULL);
    store_receipt(2, 2, NULL);
    assert_missing(beat(NOW_MS, NOW_MS, 6, 4), "01:2-3 lost 01:5-6 02:1-1 lost ");
    store_receipt(1, 2, NULL);
    store_receipt(1, 3, NULL);
    store_receipt(1, 6, NULL);
    store_receipt(2, 1, NULL);
    assert_missing(beat(NOW_MS + 1, NOW_MS + 1, 6, 4), "01:5-5 ");
}

Test(agent_state, a_replayed_heartbeat_is_no_sign_of_life)
{
    json_decref(beat(NOW_MS, NOW_MS, 0, 0));
    g_autoptr(json_t) replayed = beat(NOW_MS, NOW_MS + 1000, 0, 0);
    g_autoptr(json_t) held_back = beat(NOW_MS + 1, NOW_MS + 3600 * 1000, 0, 0);
    cr_assert_eq(nt_json_int(replayed, "last_report"), NOW_MS);
    cr_assert_eq(nt_json_int(held_back, "last_report"), NOW_MS);
}
