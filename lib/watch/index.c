#include "lib/watch/index.h"

#include "lib/base/error.h"
#include "lib/watch/layout.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    PAGE_BYTES = 1024,
    CACHED_PAGES = 2048,
    /* So few slots are compared one by one. */
    FEW_SLOTS = 4,
};

typedef struct {
    gsize number_plus_one;
    guint8 bytes[PAGE_BYTES];
} Page;

struct NtWatchIndex {
    GBytes *bytes; /* all of it or, of a file, the head and the filter once it is needed */
    const guint8 *data;
    FILE *file;
    Page *cache;
    gboolean damaged;

    gint64 edition;
    guint32 entries, slots, words;
    gsize slots_at, backward_at, details_at, size;
    guint shape_count;
    guint32 shapes[NT_WATCH_SHAPES_MAX];
};

void nt_watch_index_free(NtWatchIndex *index)
{
    g_clear_pointer(&index->bytes, g_bytes_unref);
    g_clear_pointer(&index->file, fclose);
    g_free(index->cache);
    g_free(index);
}

static gboolean read_head(NtWatchIndex *index, NtSlice head, gsize size, GError **error)
{
    NtCursor in = nt_cursor(head);
    NtSlice magic = nt_take(&in, NT_WATCH_MAGIC_BYTES);
    index->edition = (gint64)nt_take_be(&in, 8);
    index->entries = (guint32)nt_take_be(&in, 4);
    index->slots = (guint32)nt_take_be(&in, 4);
    index->words = (guint32)nt_take_be(&in, 4);
    index->slots_at = NT_WATCH_HEAD_BYTES + (gsize)index->words * NT_WATCH_WORD_BYTES;
    index->backward_at = index->slots_at + (gsize)index->slots * NT_WATCH_SLOT_BYTES;
    index->details_at = index->backward_at + (gsize)index->slots * 4;
    index->size = index->details_at + nt_take_be(&in, 4);
    index->shape_count = nt_take_byte(&in);
    for (guint i = 0; i < NT_WATCH_SHAPES_MAX; i++)
        index->shapes[i] = (guint32)nt_take_be(&in, NT_WATCH_SHAPE_BYTES);
    return (!in.failed && nt_slice_equal(magic, nt_slice_of_text(NT_WATCH_MAGIC)) &&
            index->size == size && index->words) ||
           nt_fail(error, NT_ERROR_CORRUPT, "the watchlist is damaged");
}

NtWatchIndex *nt_watch_index_new(GBytes *bytes, GError **error)
{
    g_autoptr(NtWatchIndex) index = g_new0(NtWatchIndex, 1);
    index->bytes = g_bytes_ref(bytes);
    index->data = g_bytes_get_data(bytes, NULL);
    return read_head(index, nt_slice_of_bytes(bytes), g_bytes_get_size(bytes), error)
               ? g_steal_pointer(&index)
               : NULL;
}

static gsize read_file(NtWatchIndex *index, gsize at, void *out, gsize len)
{
    return fseeko(index->file, (off_t)at, SEEK_SET) == 0 ? fread(out, 1, len, index->file) : 0;
}

NtWatchIndex *nt_watch_index_open(const char *path, GError **error)
{
    g_autoptr(NtWatchIndex) index = g_new0(NtWatchIndex, 1);
    if (!(index->file = g_fopen(path, "rb"))) {
        g_set_error(error, NT_ERROR, errno == ENOENT ? NT_ERROR_NOT_FOUND : NT_ERROR_UNAVAILABLE,
                    "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    setvbuf(index->file, NULL, _IONBF, 0);
    guint8 head[NT_WATCH_HEAD_BYTES];
    gsize len = read_file(index, 0, head, sizeof head);
    fseeko(index->file, 0, SEEK_END);
    if (read_head(index, nt_slice(head, len), (gsize)ftello(index->file), error))
        return g_steal_pointer(&index);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

gint64 nt_watch_index_edition(const NtWatchIndex *index)
{
    return index->edition;
}

guint32 nt_watch_index_entries(const NtWatchIndex *index)
{
    return index->entries;
}

static void load_filter(NtWatchIndex *index)
{
    guint8 *start = g_malloc0(index->slots_at);
    index->damaged |= read_file(index, 0, start, index->slots_at) != index->slots_at;
    index->bytes = g_bytes_new_take(start, index->slots_at);
    index->data = start;
    index->cache = g_new0(Page, CACHED_PAGES);
}

static void fetch_from_file(NtWatchIndex *index, gsize at, guint8 *out, gsize len)
{
    while (len) {
        gsize number = at / PAGE_BYTES, skip = at % PAGE_BYTES, part = MIN(len, PAGE_BYTES - skip);
        Page *page = &index->cache[number % CACHED_PAGES];
        if (page->number_plus_one != number + 1) {
            gsize wanted = MIN(PAGE_BYTES, index->size - (at - skip));
            index->damaged |= read_file(index, at - skip, page->bytes, wanted) != wanted;
            page->number_plus_one = number + 1;
        }
        memcpy(out, page->bytes + skip, part);
        out += part;
        at += part;
        len -= part;
    }
}

static inline void fetch(NtWatchIndex *index, gsize at, void *out, gsize len)
{
    if (at + len > index->size) {
        index->damaged = TRUE;
        memset(out, 0, len);
    } else if (index->file) {
        fetch_from_file(index, at, out, len);
    } else {
        memcpy(out, index->data + at, len);
    }
}

static inline guint32 fetch_number(NtWatchIndex *index, gsize at, guint width)
{
    guint8 bytes[4];
    fetch(index, at, bytes, width);
    return (guint32)nt_load_be(bytes, width);
}

/* One search. It descends a sorted order as if it were a trie: depth 0 is the length. */
typedef struct {
    NtWatchIndex *index;
    const NtRecord *record;
    gboolean backward;
    NtWatchHitFunc hit;
    gpointer user_data;
} Walk;

static guint32 slot_of(const Walk *walk, guint32 rank)
{
    NtWatchIndex *index = walk->index;
    return walk->backward ? fetch_number(index, index->backward_at + (gsize)rank * 4, 4) : rank;
}

static gsize slot_at(const Walk *walk, guint32 slot)
{
    return walk->index->slots_at + (gsize)slot * NT_WATCH_SLOT_BYTES;
}

/* The place in an NtSerial that a depth looks at. */
static guint place_of(const Walk *walk, guint depth)
{
    return depth == 0       ? NT_SERIAL_MAX
           : walk->backward ? walk->record->serial.len - depth
                            : depth - 1;
}

static guint byte_of(const Walk *walk, guint32 rank, guint place)
{
    return fetch_number(walk->index, slot_at(walk, slot_of(walk, rank)) + place, 1);
}

/* The first rank from `low` up to `high` whose byte at `place` is `byte` or more. */
static guint32 seek(const Walk *walk, guint32 low, guint32 high, guint place, guint byte)
{
    if (low == high || byte_of(walk, low, place) >= byte)
        return low;
    while (low < high) {
        guint32 middle = low + (high - low) / 2;
        if (byte_of(walk, middle, place) < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static gboolean fits(const NtSerial *pattern, const NtSerial *capture)
{
    NtSelector selector = {.kind = NT_SELECT_PATTERN, .first = *pattern};
    return nt_selector_match(&selector, capture) != NT_MATCH_NONE;
}

/* A partly read capture may fit both covers of a range. The first speaks for both. */
static gboolean is_second_cover_too(const NtSelector *selector, const NtSerial *pattern,
                                    const NtSerial *capture)
{
    NtSerial covers[NT_WATCH_COVERS_MAX];
    nt_watch_covers(selector, covers);
    return !nt_serial_equal(pattern, &covers[0]) && fits(&covers[0], capture);
}

static void try_slot(const Walk *walk, guint32 slot)
{
    NtWatchIndex *index = walk->index;
    const NtRecord *record = walk->record;
    NtSerial pattern;
    fetch(index, slot_at(walk, slot), &pattern, sizeof pattern);
    if (!fits(&pattern, &record->serial))
        return;

    guint8 detail[NT_WATCH_DETAIL_BYTES_MAX];
    gsize at = index->details_at + fetch_number(index, slot_at(walk, slot) + sizeof pattern, 4);
    gsize len = fetch_number(index, at, 2);
    len = MIN(len, sizeof detail);
    fetch(index, at + 2, detail, len);
    NtCursor in = nt_cursor(nt_slice(detail, len));
    NtWatchHit hit = {.list = nt_take_sized(&in), .slot = slot};
    NtSelector *selector = &hit.entry.selector;
    nt_watch_entry_take(&in, &hit.entry);
    if (in.failed) {
        index->damaged = TRUE;
        return;
    }
    if (selector->kind != NT_SELECT_RANGE)
        selector->first = pattern;
    hit.match = nt_selector_match(selector, &record->serial);
    if (hit.match != NT_MATCH_NONE && !is_second_cover_too(selector, &pattern, &record->serial) &&
        !nt_watch_entry_disagrees(&hit.entry, record->text[NT_TEXT_CURRENCY],
                                  record->text[NT_TEXT_VALUE]))
        walk->hit(record, &hit, walk->user_data);
}

static void descend(const Walk *walk, guint32 low, guint32 high, guint depth);

static guint32 follow(const Walk *walk, guint32 low, guint32 high, guint depth, guint byte)
{
    guint place = place_of(walk, depth);
    low = seek(walk, low, high, place, byte);
    high = seek(walk, low, high, place, byte + 1);
    descend(walk, low, high, depth + 1);
    return high;
}

static void descend(const Walk *walk, guint32 low, guint32 high, guint depth)
{
    const NtSerial *capture = &walk->record->serial;
    if (high - low <= FEW_SLOTS || depth > capture->len) {
        for (; low < high; low++)
            try_slot(walk, slot_of(walk, low));
        return;
    }
    guint place = place_of(walk, depth);
    if (depth == 0) {
        follow(walk, low, high, depth, capture->len);
    } else if (capture->chars[place] != NT_SERIAL_UNREAD) {
        follow(walk, low, high, depth, capture->chars[place]);
        follow(walk, low, high, depth, NT_SERIAL_UNREAD);
    } else {
        while (low < high && !walk->index->damaged)
            low = follow(walk, low, high, depth, byte_of(walk, low, place));
    }
}

/* For a fully read capture: one probe for each shape of pattern. */
static gboolean passes_filter(const NtWatchIndex *index, const NtSerial *capture)
{
    if (index->shape_count > NT_WATCH_SHAPES_MAX)
        return TRUE;
    for (guint i = 0; i < index->shape_count; i++) {
        guint32 shape = index->shapes[i];
        if (shape >> 16 != capture->len)
            continue;
        NtSerial masked = *capture;
        for (guint mask = shape & 0x7FFF, at = 0; mask; mask >>= 1, at++)
            if (mask & 1)
                masked.chars[at] = NT_SERIAL_UNREAD;
        NtFilterProbe probe = nt_filter_probe(&masked, index->words);
        guint64 word;
        memcpy(&word, index->data + NT_WATCH_HEAD_BYTES + probe.word_at, sizeof word);
        if ((word & probe.bits) == probe.bits)
            return TRUE;
    }
    return FALSE;
}

gboolean nt_watch_index_match(NtWatchIndex *index, const NtRecord *record, NtWatchHitFunc hit,
                              gpointer user_data)
{
    const NtSerial *capture = &record->serial;
    guint unread = 0, sum_of_places = 0;
    for (guint at = 0; at < capture->len; at++) {
        unread += capture->chars[at] == NT_SERIAL_UNREAD;
        sum_of_places += capture->chars[at] == NT_SERIAL_UNREAD ? at : 0;
    }
    if (!index->data)
        load_filter(index);
    if (capture->len && unread <= NT_SERIAL_UNREAD_INDEXED_MAX &&
        (unread || passes_filter(index, capture))) {
        /* An unread character makes the walk branch, so it starts at the end far from them. */
        Walk walk = {index, record, 2 * sum_of_places < unread * (capture->len - 1), hit,
                     user_data};
        descend(&walk, 0, index->slots, 0);
    }
    return !index->damaged;
}
