#include "lib/base/config.h"

#include "lib/base/error.h"

#include <libconfig.h>

struct NtConfig {
    config_t tree;
    char *path;
    GHashTable *keys_read;  /* with the groups that hold them */
    GHashTable *lists_read; /* as lists of groups */
    GPtrArray *allocations;
    GError *fault;
};

NtConfig *nt_config_load(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;

    g_autoptr(NtConfig) config = g_new0(NtConfig, 1);
    config_init(&config->tree);
    config->path = g_strdup(path);
    config->keys_read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    config->lists_read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    config->allocations = g_ptr_array_new_with_free_func(g_free);
    if (!config_read_string(&config->tree, text)) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "%s: line %d: %s",
                    config_error_file(&config->tree) ? config_error_file(&config->tree) : path,
                    config_error_line(&config->tree), config_error_text(&config->tree));
        return NULL;
    }
    return g_steal_pointer(&config);
}

/* It differs from the path for a setting that was included. */
static const char *file_of(const NtConfig *config, const config_setting_t *setting)
{
    return config_setting_source_file(setting) ? config_setting_source_file(setting) : config->path;
}

void nt_config_free(NtConfig *config)
{
    config_destroy(&config->tree);
    g_free(config->path);
    g_hash_table_unref(config->keys_read);
    g_hash_table_unref(config->lists_read);
    g_ptr_array_unref(config->allocations);
    g_clear_error(&config->fault);
    g_free(config);
}

static config_setting_t *tick_off(NtConfig *config, const char *key)
{
    for (const char *dot = strchr(key, '.'); dot; dot = strchr(dot + 1, '.'))
        g_hash_table_add(config->keys_read, g_strndup(key, dot - key));
    g_hash_table_add(config->keys_read, g_strdup(key));
    return config_lookup(&config->tree, key);
}

static gpointer keep(NtConfig *config, gpointer allocation)
{
    g_ptr_array_add(config->allocations, allocation);
    return allocation;
}

void nt_config_reject(NtConfig *config, const char *key, const char *format, ...)
{
    if (config->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const config_setting_t *setting = config_lookup(&config->tree, key);
    if (setting)
        g_set_error(&config->fault, NT_ERROR, NT_ERROR_INVALID, "%s: line %u: %s: %s",
                    file_of(config, setting), config_setting_source_line(setting), key, cause);
    else
        g_set_error(&config->fault, NT_ERROR, NT_ERROR_INVALID, "%s: %s: %s", config->path, key,
                    cause);
}

void nt_config_reject_error(NtConfig *config, const char *key, GError **error)
{
    if (*error)
        nt_config_reject(config, key, "%s", (*error)->message);
    g_clear_error(error);
}

gboolean nt_config_has(NtConfig *config, const char *key)
{
    return tick_off(config, key) != NULL;
}

void nt_config_require(NtConfig *config, const char *key)
{
    if (!nt_config_has(config, key))
        nt_config_reject(config, key, "this key is required");
}

const char *nt_config_text(NtConfig *config, const char *key, const char *fallback)
{
    const config_setting_t *setting = tick_off(config, key);
    if (!setting)
        return fallback;
    if (config_setting_type(setting) == CONFIG_TYPE_STRING)
        return config_setting_get_string(setting);
    nt_config_reject(config, key, "expected text in double quotes");
    return fallback;
}

const char *nt_config_path(NtConfig *config, const char *key, const char *fallback)
{
    const char *path = nt_config_text(config, key, fallback);
    if (!path)
        return NULL;
    g_autofree char *absolute = g_canonicalize_filename(config->path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    return keep(config, g_canonicalize_filename(path, folder));
}

const char *const *nt_config_texts(NtConfig *config, const char *key)
{
    const config_setting_t *setting = tick_off(config, key);
    gboolean is_list =
        setting && (config_setting_is_array(setting) || config_setting_is_list(setting));
    int count = is_list ? config_setting_length(setting) : setting != NULL;
    const char **texts = keep(config, g_new0(const char *, count + 1));
    for (int i = 0; i < count; i++) {
        texts[i] = is_list ? config_setting_get_string_elem(setting, i)
                           : nt_config_text(config, key, NULL);
        if (!texts[i])
            nt_config_reject(config, key, "expected a list of texts, such as [\"a\", \"b\"]");
    }
    return texts;
}

gint64 nt_config_int(NtConfig *config, const char *key, gint64 fallback, gint64 min, gint64 max)
{
    const config_setting_t *setting = tick_off(config, key);
    if (!setting)
        return fallback;
    int type = config_setting_type(setting);
    gint64 value = config_setting_get_int64(setting);
    if ((type == CONFIG_TYPE_INT || type == CONFIG_TYPE_INT64) && value >= min && value <= max)
        return value;
    nt_config_reject(config, key,
                     "expected a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, min,
                     max);
    return fallback;
}

gboolean nt_config_bool(NtConfig *config, const char *key, gboolean fallback)
{
    const config_setting_t *setting = tick_off(config, key);
    if (!setting)
        return fallback;
    if (config_setting_type(setting) == CONFIG_TYPE_BOOL)
        return config_setting_get_bool(setting);
    nt_config_reject(config, key, "expected true or false");
    return fallback;
}

int nt_config_choice(NtConfig *config, const char *key, const char *const *choices, int fallback)
{
    const char *text = nt_config_text(config, key, NULL);
    if (!text)
        return fallback;
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(text, choices[i]) == 0)
            return i;
    g_autofree char *listed = g_strjoinv(", ", (char **)choices);
    nt_config_reject(config, key, "\"%s\" is not one of %s", text, listed);
    return fallback;
}

static gboolean is_list_of_groups(const config_setting_t *setting)
{
    for (int i = 0; i < config_setting_length(setting); i++)
        if (!config_setting_is_group(config_setting_get_elem(setting, i)))
            return FALSE;
    return config_setting_is_list(setting);
}

int nt_config_groups(NtConfig *config, const char *key)
{
    const config_setting_t *setting = tick_off(config, key);
    g_hash_table_add(config->lists_read, g_strdup(key));
    if (setting && is_list_of_groups(setting))
        return config_setting_length(setting);
    if (setting)
        nt_config_reject(config, key, "expected a list of groups, such as ({ ... }, { ... })");
    return 0;
}

static char *key_of_member(const config_setting_t *group, int index, const char *prefix)
{
    const char *name = config_setting_name(config_setting_get_elem(group, index));
    return name ? g_strconcat(prefix, name, NULL) : g_strdup_printf("%s[%d]", prefix, index);
}

static gboolean check_all_read(NtConfig *config, const config_setting_t *group, const char *prefix,
                               GError **error)
{
    for (int i = 0; i < config_setting_length(group); i++) {
        const config_setting_t *setting = config_setting_get_elem(group, i);
        g_autofree char *key = key_of_member(group, i, prefix);
        if (!g_hash_table_contains(config->keys_read, key))
            return nt_fail(error, NT_ERROR_INVALID, "%s: line %u: unknown key \"%s\"",
                           file_of(config, setting), config_setting_source_line(setting), key);

        g_autofree char *inner = g_strconcat(key, ".", NULL);
        if (config_setting_is_group(setting) ||
            (is_list_of_groups(setting) && g_hash_table_contains(config->lists_read, key))) {
            if (!check_all_read(config, setting, inner, error))
                return FALSE;
            continue;
        }
        GHashTableIter keys;
        gpointer read;
        g_hash_table_iter_init(&keys, config->keys_read);
        while (g_hash_table_iter_next(&keys, &read, NULL))
            if (g_str_has_prefix(read, inner))
                nt_config_reject(config, key, "expected a group in braces");
    }
    return TRUE;
}

gboolean nt_config_finish(NtConfig *config, GError **error)
{
    if (!check_all_read(config, config_root_setting(&config->tree), "", error))
        return FALSE;
    if (!config->fault)
        return TRUE;
    g_propagate_error(error, g_error_copy(config->fault));
    return FALSE;
}

const char *nt_config_file(const NtConfig *config)
{
    return config->path;
}

static gboolean same_value(const config_setting_t *a, const config_setting_t *b)
{
    if (config_setting_type(a) != config_setting_type(b) ||
        config_setting_length(a) != config_setting_length(b) ||
        g_strcmp0(config_setting_name(a), config_setting_name(b)) != 0)
        return FALSE;
    for (int i = 0; i < config_setting_length(a); i++)
        if (!same_value(config_setting_get_elem(a, i), config_setting_get_elem(b, i)))
            return FALSE;
    /* A getter for another type gives 0 or NULL. */
    return config_setting_get_int64(a) == config_setting_get_int64(b) &&
           config_setting_get_bool(a) == config_setting_get_bool(b) &&
           g_strcmp0(config_setting_get_string(a), config_setting_get_string(b)) == 0;
}

static void find_changes(const config_setting_t *group, const char *prefix, const NtConfig *other,
                         GPtrArray *keys)
{
    for (int i = 0; i < config_setting_length(group); i++) {
        const config_setting_t *setting = config_setting_get_elem(group, i);
        g_autofree char *key = key_of_member(group, i, prefix);
        g_autofree char *inner = g_strconcat(key, ".", NULL);
        const config_setting_t *counterpart = config_lookup(&other->tree, key);
        if (config_setting_is_group(setting) && (counterpart || config_setting_length(setting)))
            find_changes(setting, inner, other, keys);
        else if ((!counterpart || !same_value(setting, counterpart)) &&
                 !g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL))
            g_ptr_array_add(keys, g_steal_pointer(&key));
    }
}

char **nt_config_changes(const NtConfig *before, const NtConfig *after)
{
    GPtrArray *keys = g_ptr_array_new();
    find_changes(config_root_setting(&after->tree), "", before, keys);
    find_changes(config_root_setting(&before->tree), "", after, keys);
    g_ptr_array_add(keys, NULL);
    return (char **)g_ptr_array_free(keys, FALSE);
}

gboolean nt_config_key_is_under(const char *key, const char *const *keys)
{
    for (; *keys; keys++)
        if (g_str_has_prefix(key, *keys) && (!key[strlen(*keys)] || key[strlen(*keys)] == '.'))
            return TRUE;
    return FALSE;
}
