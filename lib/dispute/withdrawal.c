#include "lib/dispute/withdrawal.h"

#include "lib/base/crypto.h"
#include "lib/base/error.h"

enum {
    DAY_MS = 24 * NT_HOUR_MS,
    MARGIN_MS = 3 * NT_HOUR_MS, /* read on both sides, so that a withdrawal is whole */
    KEY_DIGITS = 8,
    WHOLE_ACCOUNT_BYTES = sizeof "****1234" - 1,
};

static gint64 money_of(NtSlice decimal)
{
    g_autofree char *text = nt_slice_dup(decimal);
    double money = decimal.len ? g_ascii_strtod(text, NULL) : 0;
    return (gint64)(MIN(money, 1e10) * NT_MONEY_SCALE + 0.5);
}

/* What the records of one withdrawal share. */
static char *key_of(const NtRecord *record)
{
    GString *key = g_string_new(NULL);
    nt_put_slice(key, record->text[NT_TEXT_TRANSACTION]);
    if (key->len == 0) {
        g_string_append_printf(key, "\n%s\n", nt_event_names[record->event]);
        nt_put_slice(key, record->text[NT_TEXT_ACCOUNT]);
        nt_put_byte(key, '\n');
        nt_put_slice(key, record->text[NT_TEXT_AMOUNT]);
    }
    return g_string_free(key, FALSE);
}

/* TIME-KEY-DEVICE */
char *nt_withdrawal_reference(const NtRecord *record)
{
    g_autofree char *key = key_of(record), *device = nt_slice_dup(record->text[NT_TEXT_DEVICE]);
    NtDigest digest = nt_digest(nt_slice_of_text(key));
    g_autofree char *hex = nt_hex(&digest, KEY_DIGITS / 2);
    return g_strdup_printf("%" G_GINT64_FORMAT "-%s-%s", nt_record_time(record), hex, device);
}

NtWithdrawal *nt_withdrawal_ref(NtWithdrawal *withdrawal)
{
    return g_rc_box_acquire(withdrawal);
}

static void withdrawal_clear(gpointer data)
{
    NtWithdrawal *withdrawal = data;
    g_free(withdrawal->reference);
    g_array_unref(withdrawal->entries);
    g_string_chunk_free(withdrawal->bytes);
}

void nt_withdrawal_unref(NtWithdrawal *withdrawal)
{
    g_rc_box_release_full(withdrawal, withdrawal_clear);
}

static const NtRecord *record_at(const GArray *entries, guint index)
{
    return &g_array_index(entries, NtEntry, index).record;
}

static void fill_head(NtWithdrawal *withdrawal, const NtRecord *record)
{
    NtSlice *head = withdrawal->head.text;
    for (NtText field = 0; field < NT_TEXTS; field++) {
        if (head[field].len == 0)
            head[field] = record->text[field];
        if ((field == NT_TEXT_ACCOUNT || field == NT_TEXT_AMOUNT) && record->text[field].len)
            withdrawal->is_mixed |= !nt_slice_equal(head[field], record->text[field]);
    }
    gint64 booked = money_of(record->text[NT_TEXT_AMOUNT]);
    if (booked > withdrawal->booked) {
        withdrawal->booked = booked;
        head[NT_TEXT_AMOUNT] = record->text[NT_TEXT_AMOUNT];
    }
}

static void add_note(NtWithdrawal *withdrawal, const NtRecord *record, GHashTable *seen)
{
    guint unread = nt_serial_unread(&record->serial);
    gint64 value = money_of(record->text[NT_TEXT_VALUE]);
    withdrawal->notes++;
    withdrawal->unread += unread > 0;
    withdrawal->wholly_unread += unread == record->serial.len;
    NtSlice currency = record->text[NT_TEXT_CURRENCY];
    if (!value ||
        (currency.len && !nt_slice_equal(currency, withdrawal->head.text[NT_TEXT_CURRENCY])))
        withdrawal->sum_is_known = FALSE;
    /* A note that was read twice must not make up for one that is missing. */
    gboolean is_repeat =
        !unread &&
        !g_hash_table_add(seen, g_strdup_printf("%.*s %" G_GINT64_FORMAT, record->serial.len,
                                                (const char *)record->serial.chars, value));
    withdrawal->repeated += is_repeat;
    *(is_repeat ? &withdrawal->repeated_sum : &withdrawal->sum) += value;
}

/* FALSE if the records are not a withdrawal after all. */
static gboolean sum_up(NtWithdrawal *withdrawal, const NtAtlas *atlas)
{
    const GArray *entries = withdrawal->entries;
    guint events[NT_EVENTS] = {0};
    withdrawal->head = *record_at(entries, 0);
    for (guint i = 0; i < entries->len; i++) {
        events[record_at(entries, i)->event]++;
        fill_head(withdrawal, record_at(entries, i));
    }
    guint others = entries->len - events[NT_EVENT_STATUS] - events[NT_EVENT_COUNT];
    if (!events[NT_EVENT_WITHDRAWAL] && (others || !(events[NT_EVENT_COUNT] || withdrawal->booked)))
        return FALSE;
    nt_atlas_resolve(atlas, &withdrawal->head);
    nt_record_keep(&withdrawal->head, withdrawal->bytes);
    withdrawal->reference = nt_withdrawal_reference(&withdrawal->head);
    withdrawal->has_direction = events[NT_EVENT_WITHDRAWAL] || !events[NT_EVENT_COUNT];

    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    withdrawal->sum_is_known = TRUE;
    for (guint i = 0; i < entries->len; i++) {
        const NtRecord *record = record_at(entries, i);
        if (record->event != (withdrawal->has_direction ? NT_EVENT_WITHDRAWAL : NT_EVENT_COUNT))
            continue;
        if (record->outcome)
            withdrawal->kept_back++;
        else
            add_note(withdrawal, record, seen);
    }
    return TRUE;
}

typedef struct {
    GArray *entries;
    GStringChunk *bytes;
} Pile;

static void pile_entry(const NtEntry *entry, gpointer user_data)
{
    Pile *pile = user_data;
    NtEntry kept = *entry;
    const NtRecord *record = &entry->record;
    /* Any other record of a transaction says what kind of transaction it is. */
    if (!record->text[NT_TEXT_TRANSACTION].len && record->event != NT_EVENT_WITHDRAWAL &&
        record->event != NT_EVENT_COUNT && record->event != NT_EVENT_STATUS)
        return;
    nt_record_keep(&kept.record, pile->bytes);
    g_array_append_val(pile->entries, kept);
}

static int oldest_first(gconstpointer a, gconstpointer b)
{
    gint64 left = nt_record_time(&((const NtEntry *)a)->record);
    gint64 right = nt_record_time(&((const NtEntry *)b)->record);
    return (left > right) - (left < right);
}

static gint64 pause_of(const NtRecord *record)
{
    return record->text[NT_TEXT_TRANSACTION].len ? NT_TRANSACTION_PAUSE_MS : NT_RUN_PAUSE_MS;
}

/* The device's withdrawals in and around a period, oldest first. */
static GPtrArray *read_around(NtTables *tables, const NtAtlas *atlas, const char *device,
                              gint64 from_ms, gint64 to_ms, GError **error)
{
    from_ms -= MARGIN_MS;
    to_ms += MARGIN_MS;
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(NtEntry));
    g_autoptr(GStringChunk) bytes = g_string_chunk_new(4096);
    if (!nt_device_read(tables, atlas, device, from_ms, to_ms, pile_entry, &(Pile){entries, bytes},
                        error))
        return NULL;
    g_array_sort(entries, oldest_first);

    g_autoptr(GPtrArray) groups =
        g_ptr_array_new_with_free_func((GDestroyNotify)nt_withdrawal_unref);
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < entries->len; i++) {
        NtEntry *entry = &g_array_index(entries, NtEntry, i);
        gint64 time_ms = nt_record_time(&entry->record), pause_ms = pause_of(&entry->record);
        char *key = key_of(&entry->record);
        NtWithdrawal *group = g_hash_table_lookup(latest, key);
        if (!group || time_ms - group->last_ms > pause_ms) {
            group = g_rc_box_new0(NtWithdrawal);
            group->entries = g_array_new(FALSE, FALSE, sizeof(NtEntry));
            group->bytes = g_string_chunk_new(512);
            group->first_ms = time_ms;
            g_ptr_array_add(groups, group);
        }
        g_hash_table_insert(latest, key, group);
        group->last_ms = time_ms;
        group->may_be_cut |= time_ms - pause_ms < from_ms || time_ms + pause_ms >= to_ms;
        nt_record_keep(&entry->record, group->bytes);
        g_array_append_vals(group->entries, entry, 1);
    }
    GPtrArray *withdrawals = g_ptr_array_new_with_free_func((GDestroyNotify)nt_withdrawal_unref);
    for (guint i = 0; i < groups->len; i++)
        if (sum_up(groups->pdata[i], atlas))
            g_ptr_array_add(withdrawals, nt_withdrawal_ref(groups->pdata[i]));
    return withdrawals;
}

NtWithdrawal *nt_withdrawal_find(NtTables *tables, const NtAtlas *atlas, const char *reference,
                                 GError **error)
{
    if (!g_regex_match_simple("^[0-9]{1,15}-[0-9a-f]{8}-.", reference, 0, 0)) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID,
                    "\"%.80s\" is not a reference from the list of withdrawals", reference);
        return NULL;
    }
    char *key;
    gint64 time_ms = g_ascii_strtoll(reference, &key, 10);
    /* The id may have become another device's alias since. */
    NtRecord named = {.time_ms = time_ms, .text = {nt_slice_of_text(key + KEY_DIGITS + 2)}};
    g_autofree char *device = nt_slice_dup(nt_record_device(atlas, &named));
    g_autoptr(GPtrArray) withdrawals = read_around(tables, atlas, device, time_ms, time_ms, error);
    if (!withdrawals)
        return NULL;
    for (guint i = 0; i < withdrawals->len; i++) {
        NtWithdrawal *withdrawal = withdrawals->pdata[i];
        if (withdrawal->first_ms <= time_ms && time_ms <= withdrawal->last_ms &&
            strncmp(strchr(withdrawal->reference, '-'), key, KEY_DIGITS + 1) == 0)
            return nt_withdrawal_ref(withdrawal);
    }
    g_set_error(error, NT_ERROR, NT_ERROR_NOT_FOUND, "there is no withdrawal \"%.80s\"", reference);
    return NULL;
}

static gboolean fits(const NtWithdrawal *withdrawal, const NtFilter *filter, gboolean *is_certain)
{
    const NtSlice *wanted = filter->text, *own = withdrawal->head.text;
    *is_certain = TRUE;
    if (wanted[NT_TEXT_BRANCH].len && !nt_slice_equal(wanted[NT_TEXT_BRANCH], own[NT_TEXT_BRANCH]))
        return FALSE;
    if (wanted[NT_TEXT_ACCOUNT].len &&
        !nt_slice_equal(wanted[NT_TEXT_ACCOUNT], own[NT_TEXT_ACCOUNT])) {
        if (own[NT_TEXT_ACCOUNT].len == WHOLE_ACCOUNT_BYTES)
            return FALSE;
        *is_certain = FALSE;
    }
    gint64 amount = money_of(wanted[NT_TEXT_AMOUNT]);
    if (!wanted[NT_TEXT_AMOUNT].len || withdrawal->booked)
        return !wanted[NT_TEXT_AMOUNT].len || amount == withdrawal->booked;
    /* With nothing booked, notes may be missing, or a run may hold two customers' notes. */
    *is_certain &= withdrawal->sum_is_known && withdrawal->sum == amount;
    return TRUE;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The sorted names, with repeats, of the devices that `wanted` may mean: all, if it is empty. */
static GPtrArray *device_names(NtTables *tables, const NtAtlas *atlas, NtSlice wanted)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) seen = nt_names_list(tables->names, NT_NAME_DEVICE);
    for (guint i = 0; i < seen->len; i++)
        if (!wanted.len || nt_slice_equal(wanted, g_array_index(seen, NtSlice, i)))
            g_ptr_array_add(names, nt_slice_dup(g_array_index(seen, NtSlice, i)));
    const char *name;
    json_t *unused;
    json_object_foreach (nt_atlas_devices(atlas), name, unused) {
        g_autoptr(GArray) ids = nt_atlas_ids(atlas, nt_slice_of_text(name));
        gboolean is_wanted = wanted.len == 0;
        for (guint i = 0; i < ids->len; i++)
            is_wanted |= nt_slice_equal(wanted, g_array_index(ids, NtSlice, i));
        if (is_wanted)
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}

static gboolean list_device(NtTables *tables, const NtFilter *filter, const char *device,
                            NtWithdrawalFunc found, gpointer user_data, GError **error)
{
    for (gint64 from_ms = filter->from_ms; from_ms < filter->to_ms; from_ms += DAY_MS) {
        gint64 to_ms = MIN(from_ms + DAY_MS, filter->to_ms);
        g_autoptr(GPtrArray) day =
            read_around(tables, filter->atlas, device, from_ms, to_ms, error);
        if (!day)
            return FALSE;
        for (guint i = 0; i < day->len; i++) {
            NtWithdrawal *withdrawal = day->pdata[i];
            gint64 enters_ms = MAX(withdrawal->first_ms, filter->from_ms);
            gboolean is_certain;
            if (enters_ms >= from_ms && enters_ms < to_ms && enters_ms <= withdrawal->last_ms &&
                fits(withdrawal, filter, &is_certain))
                found(withdrawal, is_certain, user_data);
        }
    }
    return TRUE;
}

gboolean nt_withdrawals_list(NtTables *tables, const NtFilter *filter, NtWithdrawalFunc found,
                             gpointer user_data, GError **error)
{
    if (!nt_names_refresh(tables->names, error))
        return FALSE;
    g_autoptr(GPtrArray) names = device_names(tables, filter->atlas, filter->text[NT_TEXT_DEVICE]);
    for (guint i = 0; i < names->len; i++)
        if ((i == 0 || !g_str_equal(names->pdata[i - 1], names->pdata[i])) &&
            !list_device(tables, filter, names->pdata[i], found, user_data, error))
            return FALSE;
    return TRUE;
}
