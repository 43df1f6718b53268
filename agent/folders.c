#include "agent/folders.h"

#include "lib/note/normal.h"
#include "lib/read/names/file_name.h"
#include "lib/read/options.h"

enum {
    SETTLE_SECONDS = 10,
    /* An upload that broke off looks finished, so it gets time to be resumed. */
    LISTED_SETTLE_SECONDS = 300,
    SETTLE_SECONDS_MAX = 86400,
};

/* One group of the configuration. */
typedef struct {
    NtConfig *config;
    const char *prefix;
    GStringChunk *keys;
} Group;

static const char *key_in(const Group *group, const char *name)
{
    g_autofree char *key = g_strconcat(group->prefix, name, NULL);
    return g_string_chunk_insert(group->keys, key);
}

static Group item_of(const Group *group, const char *list, int index)
{
    g_autofree char *name = g_strdup_printf("%s.[%d].", list, index);
    return (Group){group->config, key_in(group, name), group->keys};
}

static char *normal_name(NtConfig *config, const char *key, NtText field, NtSlice text)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    GError *error = NULL;
    NtSlice normal = {0};
    if (nt_text_normalise(field, text, scratch, &normal, &error) && normal.len == 0)
        nt_config_reject(config, key, "a %s's name is empty", nt_text_names[field]);
    nt_config_reject_error(config, key, &error);
    return nt_slice_dup(normal);
}

static char *read_name(const Group *group, NtText field, const char *inherited)
{
    const char *key = key_in(group, nt_text_names[field]);
    const char *text = nt_config_text(group->config, key, NULL);
    return text ? normal_name(group->config, key, field, nt_slice_of_text(text))
                : g_strdup(inherited);
}

static GHashTable *read_device_ids(NtConfig *config, const char *key)
{
    GHashTable *ids = NULL;
    for (const char *const *pair = nt_config_texts(config, key); *pair; pair++) {
        const char *sign = strrchr(*pair, '=');
        if (!sign) {
            nt_config_reject(config, key, "\"%s\": expected ID=NAME", *pair);
            break;
        }
        if (!ids)
            ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        if (!g_hash_table_insert(
                ids, normal_name(config, key, NT_TEXT_DEVICE, nt_slice(*pair, sign - *pair)),
                normal_name(config, key, NT_TEXT_DEVICE, nt_slice_of_text(sign + 1))))
            nt_config_reject(config, key, "\"%s\": this id is listed twice", *pair);
    }
    return ids;
}

static void read_devices(NtRules *rules, const NtRules *outer, const Group *group)
{
    const char *key = key_in(group, "device_ids");
    rules->device = read_name(group, NT_TEXT_DEVICE, outer->device);
    rules->device_ids = read_device_ids(group->config, key);
    /* A folder's own device outranks the ids that are listed further out. */
    if (outer->device_ids && !nt_config_has(group->config, key) &&
        !nt_config_has(group->config, key_in(group, "device")))
        rules->device_ids = g_hash_table_ref(outer->device_ids);
}

static void read_context(NtRules *rules, const NtRules *outer, const Group *group)
{
    rules->context = outer->context;
    if ((rules->branch = read_name(group, NT_TEXT_BRANCH, outer->branch))) {
        rules->context.text[NT_TEXT_BRANCH] = nt_slice_of_text(rules->branch);
        rules->context.supplied |= 1 << NT_TEXT_BRANCH;
    }
    const char *key = key_in(group, "event");
    int event = nt_config_choice(group->config, key, nt_event_names, NT_EVENTS);
    if (event == NT_EVENT_STATUS) {
        nt_config_reject(group->config, key, "a status is no event for notes");
    } else if (event != NT_EVENTS) {
        rules->context.event = (guint8)event;
        rules->context.supplied |= NT_SUPPLIED_EVENT;
    }
}

static const char *const *read_texts(const Group *group, const char *name,
                                     const char *const *inherited)
{
    const char *key = key_in(group, name);
    return nt_config_has(group->config, key) ? nt_config_texts(group->config, key) : inherited;
}

static void check_option(const Group *group, const char *name, NtReadOptions alone)
{
    GError *error = NULL;
    nt_read_options_check(&alone, &error);
    nt_config_reject_error(group->config, key_in(group, name), &error);
}

static void read_format(NtRules *rules, const NtRules *outer, const Group *group)
{
    rules->encoding = nt_config_text(group->config, key_in(group, "encoding"), outer->encoding);
    rules->columns = read_texts(group, "columns", outer->columns);
    rules->date_order =
        nt_config_text(group->config, key_in(group, "date_order"), outer->date_order);
    check_option(group, "encoding", (NtReadOptions){.encoding = rules->encoding});
    check_option(group, "columns", (NtReadOptions){.columns = rules->columns});
    check_option(group, "date_order", (NtReadOptions){.date_order = rules->date_order});
    rules->names = read_texts(group, "name_patterns", outer->names);
    rules->ignored = read_texts(group, "ignore", outer->ignored);
    GError *error = NULL;
    for (const char *const *pattern = rules->names; pattern && *pattern && !error; pattern++)
        nt_name_pattern_check(*pattern, &error);
    nt_config_reject_error(group->config, key_in(group, "name_patterns"), &error);
}

static void read_rules(NtRules *rules, const NtRules *outer, const Group *group)
{
    const char *key = key_in(group, "time_zone"), *zone = nt_config_text(group->config, key, NULL);
    GError *error = NULL;
    if (zone)
        rules->zone = nt_time_zone_load(zone, &error);
    else if (outer->zone)
        rules->zone = g_time_zone_ref(outer->zone);
    nt_config_reject_error(group->config, key, &error);
    read_devices(rules, outer, group);
    read_context(rules, outer, group);
    read_format(rules, outer, group);
}

void nt_rules_read(NtRules *rules, NtConfig *config)
{
    g_autoptr(GStringChunk) keys = g_string_chunk_new(256);
    nt_config_require(config, "time_zone");
    read_rules(rules, &(NtRules){0}, &(Group){config, "", keys});
}

void nt_rules_clear(NtRules *rules)
{
    g_clear_pointer(&rules->zone, g_time_zone_unref);
    g_clear_pointer(&rules->device_ids, g_hash_table_unref);
    g_clear_pointer(&rules->folders, g_ptr_array_unref);
    g_strfreev(rules->pattern);
    g_free(rules->device);
    g_free(rules->branch);
}

static void free_rules(gpointer rules)
{
    nt_rules_clear(rules);
    g_free(rules);
}

/* In lower case, as Windows machines are careless of it. */
static char **split_path(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_auto(GStrv) names = g_strsplit_set(lower, "/\\", -1);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **name = names; *name; name++)
        if (**name && !g_str_equal(*name, "."))
            g_strv_builder_add(kept, *name);
    return g_strv_builder_end(kept);
}

static void read_subfolders(NtRules *outer, const Group *group)
{
    NtConfig *config = group->config;
    outer->folders = g_ptr_array_new_with_free_func(free_rules);
    for (int i = 0; i < nt_config_groups(config, key_in(group, "folders")); i++) {
        Group item = item_of(group, "folders", i);
        const char *key = key_in(&item, "path"), *path = nt_config_text(config, key, "");
        NtRules *rules = g_new0(NtRules, 1);
        g_ptr_array_add(outer->folders, rules);
        rules->pattern = split_path(path);
        if (!rules->pattern[0] || g_path_is_absolute(path) ||
            g_strv_contains((const char *const *)rules->pattern, ".."))
            nt_config_reject(config, key, "expected a path inside the folder, such as \"atm-1\"");
        read_rules(rules, outer, &item);
        read_subfolders(rules, &item);
    }
}

static void free_inbox(gpointer inbox)
{
    nt_rules_clear(&((NtInboxSettings *)inbox)->rules);
    g_free(inbox);
}

gboolean nt_path_is_within(const char *path, const char *folder)
{
    g_autofree char *prefix = g_build_filename(folder, G_DIR_SEPARATOR_S, NULL);
    return g_str_equal(path, folder) || g_str_has_prefix(path, prefix);
}

/* A file that two inboxes share could be stored under two devices. */
static NtInboxSettings *add_inbox(GPtrArray *inboxes, NtConfig *config, const char *key)
{
    NtInboxSettings *inbox = g_new0(NtInboxSettings, 1);
    nt_config_require(config, key);
    inbox->path = nt_config_path(config, key, "");
    for (guint i = 0; i < inboxes->len; i++) {
        const char *other = ((const NtInboxSettings *)inboxes->pdata[i])->path;
        if (nt_path_is_within(inbox->path, other) || nt_path_is_within(other, inbox->path))
            nt_config_reject(config, key, "it overlaps the inbox %s; use `folders`", other);
    }
    g_ptr_array_add(inboxes, inbox);
    return inbox;
}

static gint64 read_settle_seconds(const Group *group, gint64 fallback)
{
    return nt_config_int(group->config, key_in(group, "settle_seconds"), fallback, 1,
                         SETTLE_SECONDS_MAX);
}

GPtrArray *nt_inboxes_read(NtConfig *config, const NtRules *top)
{
    g_autoptr(GStringChunk) keys = g_string_chunk_new(256);
    const Group root = {config, "", keys};
    GPtrArray *inboxes = g_ptr_array_new_with_free_func(free_inbox);
    const char *reasons = nt_config_path(config, "reasons", "reasons");
    gint64 settle_seconds = read_settle_seconds(&root, SETTLE_SECONDS);
    if (nt_config_has(config, "inbox")) {
        NtInboxSettings *inbox = add_inbox(inboxes, config, "inbox");
        read_rules(&inbox->rules, top, &root);
        inbox->settle_ms = 1000 * settle_seconds;
    }
    settle_seconds = read_settle_seconds(&root, LISTED_SETTLE_SECONDS);
    for (int i = 0; i < nt_config_groups(config, "inboxes"); i++) {
        Group item = item_of(&root, "inboxes", i);
        NtInboxSettings *inbox = add_inbox(inboxes, config, key_in(&item, "path"));
        inbox->listed = TRUE;
        inbox->settle_ms = 1000 * read_settle_seconds(&item, settle_seconds);
        if (nt_config_bool(config, key_in(&item, "read_only"), FALSE))
            inbox->reasons = reasons;
        read_rules(&inbox->rules, top, &item);
        read_subfolders(&inbox->rules, &item);
    }
    return inboxes;
}

static const NtRules *find_rules(const NtRules *outer, char **names)
{
    for (guint i = 0; outer->folders && i < outer->folders->len; i++) {
        const NtRules *rules = outer->folders->pdata[i];
        char **pattern = rules->pattern, **name = names;
        for (; *pattern && *name && g_pattern_match_simple(*pattern, *name); name++)
            pattern++;
        if (!*pattern)
            return find_rules(rules, name);
    }
    return outer;
}

const NtRules *nt_rules_find(const NtRules *inbox, const char *folder)
{
    if (!inbox->folders || !inbox->folders->len)
        return inbox;
    g_autofree char *valid = g_utf8_make_valid(folder, -1);
    g_auto(GStrv) names = split_path(valid);
    return find_rules(inbox, names);
}

gboolean nt_rules_ignore(const NtRules *rules, const char *path)
{
    for (const char *const *pattern = rules->ignored; pattern && *pattern; pattern++) {
        g_autofree char *shown = g_filename_display_basename(path);
        g_autofree char *name = g_ascii_strdown(shown, -1), *lower = g_ascii_strdown(*pattern, -1);
        if (g_pattern_match_simple(lower, name))
            return TRUE;
    }
    return FALSE;
}
