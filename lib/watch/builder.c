#include "lib/watch/builder.h"

#include "lib/watch/layout.h"

#include <stdlib.h>

enum {
    SLOTS_PER_FILTER_WORD = 3
};

typedef struct {
    guint64 order[2]; /* the length, then the characters in the direction of the sort */
    guint32 number, detail;
} Slot;

struct NtWatchBuilder {
    GArray *slots;
    guint32 entries;
    GString *details, *scratch;
    gsize last_detail;
    GArray *shapes; /* guint32; one more than the most means too many */
};

NtWatchBuilder *nt_watch_builder_new(void)
{
    NtWatchBuilder *builder = g_new0(NtWatchBuilder, 1);
    builder->slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    builder->details = g_string_new(NULL);
    builder->scratch = g_string_new(NULL);
    builder->shapes = g_array_new(FALSE, FALSE, sizeof(guint32));
    return builder;
}

void nt_watch_builder_free(NtWatchBuilder *builder)
{
    g_array_unref(builder->slots);
    g_string_free(builder->details, TRUE);
    g_string_free(builder->scratch, TRUE);
    g_array_unref(builder->shapes);
    g_free(builder);
}

static void set_order(Slot *slot, const NtSerial *pattern, gboolean backward)
{
    guint8 bytes[sizeof slot->order] = {pattern->len};
    for (guint at = 0; at < pattern->len; at++)
        bytes[1 + at] = pattern->chars[backward ? pattern->len - 1 - at : at];
    slot->order[0] = nt_load_be(bytes, 8);
    slot->order[1] = nt_load_be(bytes + 8, 8);
}

static NtSerial pattern_of(const Slot *forward)
{
    guint8 bytes[sizeof forward->order];
    nt_store_be(bytes, forward->order[0], 8);
    nt_store_be(bytes + 8, forward->order[1], 8);
    NtSerial pattern = {.len = bytes[0]};
    memcpy(pattern.chars, bytes + 1, NT_SERIAL_MAX);
    return pattern;
}

static int compare_slots(const void *a, const void *b)
{
    const Slot *one = a, *other = b;
    for (guint i = 0; i < G_N_ELEMENTS(one->order); i++)
        if (one->order[i] != other->order[i])
            return one->order[i] < other->order[i] ? -1 : 1;
    return (one->number > other->number) - (one->number < other->number);
}

static void note_shape(GArray *shapes, const NtSerial *pattern)
{
    guint32 shape = (guint32)pattern->len << 16;
    for (guint at = 0; at < pattern->len; at++)
        shape |= (guint32)(pattern->chars[at] == NT_SERIAL_UNREAD) << at;
    for (guint i = 0; i < shapes->len; i++)
        if (g_array_index(shapes, guint32, i) == shape)
            return;
    if (shapes->len <= NT_WATCH_SHAPES_MAX)
        g_array_append_val(shapes, shape);
}

/* Neighbours in a list mostly share their detail. */
static guint32 add_detail(NtWatchBuilder *builder, const char *list, NtWatchEntry entry)
{
    GString *detail = g_string_truncate(builder->scratch, 0), *details = builder->details;
    entry.note = nt_slice(NULL, 0);
    if (entry.selector.kind != NT_SELECT_RANGE)
        entry.selector.first = (NtSerial){0};
    nt_put_be(detail, 0, 2);
    nt_put_sized(detail, nt_slice_of_text(list));
    nt_watch_entry_put(detail, &entry);
    nt_store_be((guint8 *)detail->str, detail->len - 2, 2);

    NtSlice last =
        nt_slice(details->str + builder->last_detail, details->len - builder->last_detail);
    if (!nt_slice_equal(last, nt_slice_of_buffer(detail))) {
        builder->last_detail = details->len;
        nt_put_slice(details, nt_slice_of_buffer(detail));
    }
    return (guint32)builder->last_detail;
}

void nt_watch_builder_add(NtWatchBuilder *builder, const char *list, const NtWatchEntry *entry)
{
    Slot slot = {.number = builder->entries++, .detail = add_detail(builder, list, *entry)};
    NtSerial covers[NT_WATCH_COVERS_MAX];
    for (guint i = nt_watch_covers(&entry->selector, covers); i-- > 0;) {
        set_order(&slot, &covers[i], FALSE);
        g_array_append_val(builder->slots, slot);
        note_shape(builder->shapes, &covers[i]);
    }
}

static void put_head(GString *out, const NtWatchBuilder *builder, gint64 edition, guint32 words)
{
    const GArray *shapes = builder->shapes;
    nt_put(out, NT_WATCH_MAGIC, NT_WATCH_MAGIC_BYTES);
    nt_put_be(out, (guint64)edition, 8);
    nt_put_be(out, builder->entries, 4);
    nt_put_be(out, builder->slots->len, 4);
    nt_put_be(out, words, 4);
    nt_put_be(out, builder->details->len, 4);
    nt_put_byte(out, shapes->len > NT_WATCH_SHAPES_MAX ? NT_WATCH_SHAPES_MANY : shapes->len);
    for (guint i = 0; i < NT_WATCH_SHAPES_MAX; i++)
        nt_put_be(out, i < shapes->len ? g_array_index(shapes, guint32, i) : 0,
                  NT_WATCH_SHAPE_BYTES);
}

GBytes *nt_watch_builder_finish(NtWatchBuilder *builder, gint64 edition, GArray *entry_of_slot)
{
    GArray *slots = builder->slots;
    guint32 words = slots->len / SLOTS_PER_FILTER_WORD + 1;
    gsize filter_bytes = (gsize)words * NT_WATCH_WORD_BYTES;
    GString *out = g_string_sized_new(NT_WATCH_HEAD_BYTES + filter_bytes + builder->details->len +
                                      (gsize)slots->len * (NT_WATCH_SLOT_BYTES + 4));
    put_head(out, builder, edition, words);
    g_string_set_size(out, out->len + filter_bytes);
    g_autofree guint64 *filter = g_new0(guint64, words);

    g_array_sort(slots, compare_slots);
    for (guint32 i = 0; i < slots->len; i++) {
        Slot *slot = &g_array_index(slots, Slot, i);
        NtSerial pattern = pattern_of(slot);
        NtFilterProbe probe = nt_filter_probe(&pattern, words);
        filter[probe.word_at / NT_WATCH_WORD_BYTES] |= probe.bits;
        nt_put(out, &pattern, sizeof pattern);
        nt_put_be(out, slot->detail, 4);
        g_array_append_val(entry_of_slot, slot->number);
        set_order(slot, &pattern, TRUE);
        slot->number = i;
    }
    memcpy(out->str + NT_WATCH_HEAD_BYTES, filter, filter_bytes);

    g_array_sort(slots, compare_slots);
    for (guint32 i = 0; i < slots->len; i++)
        nt_put_be(out, g_array_index(slots, Slot, i).number, 4);
    nt_put_slice(out, nt_slice_of_buffer(builder->details));
    return g_string_free_to_bytes(out);
}
