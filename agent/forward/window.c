#include "agent/forward/window.h"

#include "agent/forward/route.h"

enum {
    /* Flume's sinks run side by side, so under load one may hold a block for several writes of the
     * store while later blocks arrive. This many probe intervals allow for that. */
    OVERTAKEN_PROBE_INTERVALS = 4,
    /* A block that was sent again had waited already, so what it overtakes gets less time. */
    OVERTAKEN_BY_RESENT_MS = 4000,
    REJECTED_WAIT_MS = 1000,
    REJECTED_WAIT_MS_MAX = 60 * 1000,
    RESEND_WAIT_MS_MAX = 10 * 60 * 1000,
};

typedef enum {
    UNSENT,
    SENDING,
    HANDED_OVER,
} Stage;

typedef struct {
    NtBlockRef ref; /* first, so that its id is the key */
    Stage stage;
    guint64 turn;  /* its place among all sendings */
    gint64 due_ms; /* unsent: not before this. Handed over: lost if absent then; 0: not known */
    guint sendings, rejections;
    guint update; /* the last that listed it */
} Slot;

struct NtWindow {
    GHashTable *slots; /* a set of Slot */
    GPtrArray *order;
    guint updates, probes;
    guint64 turns, latest_arrived_turn, latest_arrived_resent_turn;
    gint64 probe_ms, probe_at_ms;
};

NtWindow *nt_window_new(gint64 probe_ms)
{
    NtWindow *window = g_new0(NtWindow, 1);
    window->slots = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    window->order = g_ptr_array_new();
    window->probe_ms = probe_ms;
    return window;
}

void nt_window_free(NtWindow *window)
{
    g_hash_table_unref(window->slots);
    g_ptr_array_unref(window->order);
    g_free(window);
}

static void delay_probe(NtWindow *window, gint64 now_ms)
{
    window->probe_at_ms = now_ms + window->probe_ms / 2 +
                          nt_backoff_ms(window->probe_ms, window->probes, RESEND_WAIT_MS_MAX);
}

void nt_window_update(NtWindow *window, const GArray *waiting, gint64 now_ms)
{
    window->updates++;
    g_ptr_array_set_size(window->order, 0);
    for (guint i = 0; i < waiting->len; i++) {
        const NtBlockRef *block = &g_array_index(waiting, NtBlockRef, i);
        Slot *slot = g_hash_table_lookup(window->slots, &block->id);
        if (!slot) {
            slot = g_new0(Slot, 1);
            slot->ref = *block;
            g_hash_table_add(window->slots, slot);
        }
        slot->update = window->updates;
        g_ptr_array_add(window->order, slot);
    }

    /* An urgent block may push the last one out of a full window. Taking that for an arrival would
     * make all the others look overtaken. */
    gint64 last_id = waiting->len < NT_WINDOW_BLOCKS
                         ? G_MAXINT64
                         : g_array_index(waiting, NtBlockRef, waiting->len - 1).id;
    GHashTableIter slots;
    g_hash_table_iter_init(&slots, window->slots);
    for (gpointer key; g_hash_table_iter_next(&slots, &key, NULL);) {
        const Slot *slot = key;
        if (slot->update == window->updates)
            continue;
        if (slot->sendings && slot->ref.id < last_id) {
            window->latest_arrived_turn = MAX(window->latest_arrived_turn, slot->turn);
            if (slot->sendings > 1)
                window->latest_arrived_resent_turn =
                    MAX(window->latest_arrived_resent_turn, slot->turn);
            window->probes = 0;
            delay_probe(window, now_ms);
        }
        g_hash_table_iter_remove(&slots);
    }
}

gint64 nt_window_take(NtWindow *window, gint64 now_ms)
{
    for (guint i = 0; i < window->order->len; i++) {
        Slot *slot = window->order->pdata[i];
        if (slot->stage == UNSENT && slot->due_ms <= now_ms) {
            slot->stage = SENDING;
            slot->turn = ++window->turns;
            slot->sendings++;
            return slot->ref.id;
        }
    }
    return 0;
}

void nt_window_sent(NtWindow *window, gint64 block, NtSent outcome, gint64 now_ms)
{
    Slot *slot = g_hash_table_lookup(window->slots, &block);
    if (!slot)
        return;
    slot->stage = outcome == NT_SENT_HANDED_OVER ? HANDED_OVER : UNSENT;
    slot->due_ms = 0;
    if (outcome == NT_SENT_HANDED_OVER)
        delay_probe(window, now_ms);
    else if (outcome == NT_SENT_REJECTED)
        slot->due_ms =
            now_ms + nt_backoff_ms(REJECTED_WAIT_MS, slot->rejections++, REJECTED_WAIT_MS_MAX);
    else
        slot->sendings--;
}

void nt_window_expected(const NtWindow *window, GArray *blocks)
{
    g_array_set_size(blocks, 0);
    for (guint i = 0; i < window->order->len; i++) {
        const Slot *slot = window->order->pdata[i];
        if (slot->sendings > (slot->stage == SENDING ? 1U : 0U))
            g_array_append_val(blocks, slot->ref);
    }
}

/* The latest block is the best probe: even if it is the first copy that arrives, all before it
 * have had their chance. Taking turns keeps one that never arrives from hiding the rest. */
static gboolean is_better_probe(const Slot *slot, const Slot *best)
{
    return !best || slot->sendings < best->sendings ||
           (slot->sendings == best->sendings && slot->turn > best->turn);
}

static void give_up_within(Slot *slot, gint64 now_ms, gint64 first_wait_ms)
{
    gint64 due_ms = now_ms + nt_backoff_ms(first_wait_ms, slot->sendings - 1, RESEND_WAIT_MS_MAX);
    slot->due_ms = slot->due_ms ? MIN(slot->due_ms, due_ms) : due_ms;
}

void nt_window_review(NtWindow *window, gint64 asked_ms)
{
    Slot *probe = NULL;
    for (guint i = 0; i < window->order->len; i++) {
        Slot *slot = window->order->pdata[i];
        if (slot->stage != HANDED_OVER)
            continue;
        if (slot->due_ms && slot->due_ms <= asked_ms) {
            slot->stage = UNSENT;
            continue;
        }
        if (slot->turn < window->latest_arrived_resent_turn)
            give_up_within(slot, asked_ms, MIN(OVERTAKEN_BY_RESENT_MS, window->probe_ms));
        else if (!slot->due_ms && slot->turn < window->latest_arrived_turn)
            give_up_within(slot, asked_ms, OVERTAKEN_PROBE_INTERVALS * window->probe_ms);
        if (is_better_probe(slot, probe))
            probe = slot;
    }
    if (probe && asked_ms >= window->probe_at_ms) {
        probe->stage = UNSENT;
        probe->due_ms = 0;
        window->probes++;
        delay_probe(window, asked_ms);
    }
}
