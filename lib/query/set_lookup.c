#include "lib/query/set_lookup.h"

#include "lib/base/error.h"

enum {
    /* Past these, a set is not kept but read again when its turn comes. */
    SET_BYTES_KEPT_MAX = 8 * 1024 * 1024,
    BYTES_KEPT_MAX = 48 * 1024 * 1024,
    /* With this many unknown bytes before a key's last known one, a skip scan skips little. */
    BROAD_UNKNOWNS = 5,
    /* A range of up to this many serials is read row by row. */
    NARROW_RANGE_MAX = 100000,
    SIGHTINGS_PER_PULSE = 1024,
};

typedef struct {
    NtSearch search;
    gboolean shared[2]; /* whether a shared scan reads it in the notes, and in the partial table */
    GString *kept;      /* each sighting's row and sized qualifier */
    gboolean too_wide;
} Set;

struct NtSetLookup {
    NtTables *tables;
    GArray *sets;
    gsize bytes_kept;
    NtPulseFunc pulse;
    gpointer pulse_data;
    guint sightings;
    GError *error;
};

/* A pattern that every serial of the set fits. */
static NtSerial outline(const NtSelector *selector)
{
    NtSerial pattern = selector->first;
    if (selector->kind == NT_SELECT_RANGE)
        memset(pattern.chars + selector->open_from, NT_SERIAL_UNREAD,
               selector->open_to - selector->open_from);
    return pattern;
}

static guint64 range_size(const NtSelector *range)
{
    gint64 size = 0;
    for (guint at = range->open_from; at < range->open_to; at++)
        size = size * 10 + range->last.chars[at] - range->first.chars[at];
    return (guint64)size + 1;
}

static gboolean is_broad(const NtSelector *selector, NtKeyScheme scheme)
{
    if (selector->kind == NT_SELECT_RANGE &&
        (scheme == NT_KEYS_SALTED ||
         (selector->is_numeric && range_size(selector) <= NARROW_RANGE_MAX)))
        return FALSE;
    NtSerial pattern = outline(selector);
    guint unknowns = 0, skipped = 0;
    for (guint i = 0; i < pattern.len; i++) {
        if (pattern.chars[scheme == NT_KEYS_SALTED ? i : pattern.len - 1 - i] == NT_SERIAL_UNREAD)
            unknowns++;
        else
            skipped = unknowns;
    }
    return skipped >= BROAD_UNKNOWNS;
}

static void drop(NtSetLookup *lookup, Set *set)
{
    if (set->kept) {
        lookup->bytes_kept -= set->kept->len;
        g_string_free(g_steal_pointer(&set->kept), TRUE);
    }
}

static void keep(NtSetLookup *lookup, Set *set, const NtSighting *sighting, gsize all_bytes_max)
{
    if (set->too_wide)
        return;
    if (!set->kept)
        set->kept = g_string_new(NULL);
    gsize before = set->kept->len;
    nt_put(set->kept, &sighting->row, sizeof sighting->row);
    nt_put_sized(set->kept, sighting->qualifier);
    lookup->bytes_kept += set->kept->len - before;
    set->too_wide = set->kept->len > SET_BYTES_KEPT_MAX || lookup->bytes_kept > all_bytes_max;
    if (set->too_wide)
        drop(lookup, set);
}

static gboolean goes_on(NtSetLookup *lookup)
{
    return ++lookup->sightings % SIGHTINGS_PER_PULSE ||
           lookup->pulse(lookup->pulse_data, &lookup->error);
}

/* The sets of a shared scan, by outline. A shape is an outline with zeros for what is known. */
typedef struct {
    NtSetLookup *lookup;
    GHashTable *by_outline; /* NtSerial to a GPtrArray of Set */
    GHashTable *shapes;
    GPtrArray *all, *holders; /* Set; the holders are those of `held` */
    NtSerial held;
} Sharing;

static guint serial_hash(gconstpointer serial)
{
    guint hash = 0;
    for (guint i = 0; i < NT_SERIAL_MAX; i++)
        hash = hash * 131 + ((const NtSerial *)serial)->chars[i];
    return hash;
}

static gboolean serial_equal(gconstpointer a, gconstpointer b)
{
    return nt_serial_equal(a, b);
}

static void share(Sharing *sharing, Set *set)
{
    NtSerial pattern = outline(&set->search.selector), shape = pattern;
    GPtrArray *alike = g_hash_table_lookup(sharing->by_outline, &pattern);
    if (!alike)
        g_hash_table_insert(sharing->by_outline, g_memdup2(&pattern, sizeof pattern),
                            alike = g_ptr_array_new());
    g_ptr_array_add(alike, set);
    g_ptr_array_add(sharing->all, set);
    for (guint i = 0; i < shape.len; i++)
        shape.chars[i] = shape.chars[i] == NT_SERIAL_UNREAD ? NT_SERIAL_UNREAD : 0;
    g_hash_table_add(sharing->shapes, g_memdup2(&shape, sizeof shape));
}

static void add_holders(Sharing *sharing, const GPtrArray *sets)
{
    for (guint i = 0; sets && i < sets->len; i++)
        if (nt_search_accepts(&((Set *)sets->pdata[i])->search, &sharing->held))
            g_ptr_array_add(sharing->holders, sets->pdata[i]);
}

static void add_holders_of_shape(gpointer key, gpointer value G_GNUC_UNUSED, gpointer user_data)
{
    Sharing *sharing = user_data;
    NtSerial pattern = *(const NtSerial *)key;
    for (guint i = 0; i < pattern.len; i++)
        if (!pattern.chars[i])
            pattern.chars[i] = sharing->held.chars[i];
    add_holders(sharing, g_hash_table_lookup(sharing->by_outline, &pattern));
}

static gboolean distribute(const NtSighting *sighting, gpointer user_data)
{
    Sharing *sharing = user_data;
    if (!nt_serial_equal(&sharing->held, &sighting->record.serial)) {
        sharing->held = sighting->record.serial;
        g_ptr_array_set_size(sharing->holders, 0);
        if (nt_serial_unread(&sharing->held))
            add_holders(sharing, sharing->all);
        else
            g_hash_table_foreach(sharing->shapes, add_holders_of_shape, sharing);
    }
    for (guint i = 0; i < sharing->holders->len; i++)
        keep(sharing->lookup, sharing->holders->pdata[i], sighting, BYTES_KEPT_MAX);
    return goes_on(sharing->lookup);
}

static gboolean scan_shared(NtSetLookup *lookup, NtFamily family, GError **error)
{
    g_autoptr(GHashTable) by_outline =
        g_hash_table_new_full(serial_hash, serial_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) shapes = g_hash_table_new_full(serial_hash, serial_equal, g_free, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new(), holders = g_ptr_array_new();
    Sharing sharing = {.lookup = lookup,
                       .by_outline = by_outline,
                       .shapes = shapes,
                       .all = all,
                       .holders = holders};
    for (guint i = 0; i < lookup->sets->len; i++) {
        Set *set = &g_array_index(lookup->sets, Set, i);
        if (set->shared[family == NT_FAMILY_PARTIAL])
            share(&sharing, set);
    }
    gboolean read = all->len == 0 || nt_notes_scan(lookup->tables, family, &(NtScan){0}, distribute,
                                                   &sharing, error);
    return nt_pass_on(read, g_steal_pointer(&lookup->error), error);
}

NtSetLookup *nt_set_lookup_run(NtTables *tables, const GArray *selectors, gboolean with_possible,
                               NtPulseFunc pulse, gpointer pulse_data, GError **error)
{
    g_autoptr(NtSetLookup) lookup = g_new(NtSetLookup, 1);
    *lookup = (NtSetLookup){.tables = tables,
                            .sets = g_array_new(FALSE, FALSE, sizeof(Set)),
                            .pulse = pulse,
                            .pulse_data = pulse_data};
    guint broad = 0;
    for (guint i = 0; i < selectors->len; i++)
        broad += is_broad(&g_array_index(selectors, NtSelector, i), tables->scheme);
    for (guint i = 0; i < selectors->len; i++) {
        Set set = {.search = {g_array_index(selectors, NtSelector, i), with_possible}};
        set.shared[0] = broad > 1 && is_broad(&set.search.selector, tables->scheme);
        set.shared[1] = set.shared[0] || with_possible;
        g_array_append_val(lookup->sets, set);
    }
    return scan_shared(lookup, NT_FAMILY_NOTES, error) &&
                   scan_shared(lookup, NT_FAMILY_PARTIAL, error)
               ? g_steal_pointer(&lookup)
               : NULL;
}

void nt_set_lookup_free(NtSetLookup *lookup)
{
    for (guint i = 0; i < lookup->sets->len; i++)
        drop(lookup, &g_array_index(lookup->sets, Set, i));
    g_array_unref(lookup->sets);
    g_free(lookup);
}

typedef struct {
    NtSetLookup *lookup;
    Set *set;
    NtSightingFunc found;
    gpointer user_data;
} Turn;

static gboolean keep_unshared(const NtSighting *sighting, NtMatch match, gpointer user_data)
{
    Turn *turn = user_data;
    if (!turn->set->shared[match == NT_MATCH_POSSIBLE])
        keep(turn->lookup, turn->set, sighting, G_MAXSIZE);
    return !turn->set->too_wide && goes_on(turn->lookup);
}

static gboolean hand_on(const NtSighting *sighting, NtMatch match G_GNUC_UNUSED, gpointer user_data)
{
    Turn *turn = user_data;
    return turn->found(sighting, turn->user_data) && goes_on(turn->lookup);
}

typedef struct {
    NtSerial serial;
    const guint8 *row;
    NtSlice qualifier;
} Kept;

static int by_serial(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(NtSerial));
}

static gboolean hand_on_kept(Turn *turn, GError **error)
{
    NtTables *tables = turn->lookup->tables;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Kept));
    for (NtCursor in = nt_cursor(nt_slice_of_buffer(turn->set->kept)); in.left;) {
        const guint8 *row = nt_take(&in, NT_NOTE_ROW_BYTES).data;
        Kept kept = {nt_note_row_serial(tables->scheme, row), row, nt_take_sized(&in)};
        g_array_append_val(all, kept);
    }
    g_array_sort(all, by_serial); /* it is stable */
    for (guint i = 0; i < all->len; i++) {
        const Kept *kept = &g_array_index(all, Kept, i);
        NtSighting sighting;
        if (!nt_sighting_load(tables, kept->row, kept->qualifier, &sighting, error))
            return FALSE;
        if (!turn->found(&sighting, turn->user_data))
            break;
    }
    return TRUE;
}

gboolean nt_set_lookup_get(NtSetLookup *lookup, guint index, NtSightingFunc found,
                           gpointer user_data, GError **error)
{
    Set *set = &g_array_index(lookup->sets, Set, index);
    Turn turn = {lookup, set, found, user_data};
    NtSearch sure = {.selector = set->search.selector};
    gboolean ok = set->shared[0] || set->too_wide ||
                  nt_search_run(lookup->tables, &sure, keep_unshared, &turn, error);
    if (ok && !lookup->error && set->too_wide)
        ok = nt_search_run(lookup->tables, &set->search, hand_on, &turn, error);
    else if (ok && !lookup->error && set->kept)
        ok = hand_on_kept(&turn, error);
    drop(lookup, set);
    return nt_pass_on(ok, g_steal_pointer(&lookup->error), error);
}
