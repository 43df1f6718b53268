/* A libconfig file whose keys are ticked off as they are read, so that a misspelt key is an error.
 *
 * Getters never fail: they remember the first fault and return the fallback. Read every key, then
 * call nt_config_finish(). Returned text lives as long as the NtConfig. Keys are dotted paths. */
#pragma once

#include <glib.h>

typedef struct NtConfig NtConfig;

NtConfig *nt_config_load(const char *path, GError **error);
void nt_config_free(NtConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtConfig, nt_config_free)

gboolean nt_config_has(NtConfig *config, const char *key);
/* Faults the configuration if `key` is absent. */
void nt_config_require(NtConfig *config, const char *key);

const char *nt_config_text(NtConfig *config, const char *key, const char *fallback);
/* As nt_config_text(), but a relative path starts from the configuration file's folder. */
const char *nt_config_path(NtConfig *config, const char *key, const char *fallback);
/* A list of texts, or one text, as a NULL-terminated array. Empty if the key is absent. */
const char *const *nt_config_texts(NtConfig *config, const char *key);
gint64 nt_config_int(NtConfig *config, const char *key, gint64 fallback, gint64 min, gint64 max);
gboolean nt_config_bool(NtConfig *config, const char *key, gboolean fallback);
/* The position of the key's text in the NULL-terminated `choices`. */
int nt_config_choice(NtConfig *config, const char *key, const char *const *choices, int fallback);
/* The length of a list of groups, whose keys are "KEY.[0].NAME" and so on; 0 if it is absent. */
int nt_config_groups(NtConfig *config, const char *key);

/* Records a fault that the caller found in the value of `key`. */
void nt_config_reject(NtConfig *config, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* The same with the message of `*error`, if that is set. It clears it. */
void nt_config_reject_error(NtConfig *config, const char *key, GError **error);

/* Fails on a key that nobody read, or else on the first fault, naming file, line and key. */
gboolean nt_config_finish(NtConfig *config, GError **error);

/* The path that it was loaded from. */
const char *nt_config_file(const NtConfig *config);
/* The keys that are written differently in the two, or in only one, for g_strfreev(). */
char **nt_config_changes(const NtConfig *before, const NtConfig *after);
/* Whether `key` is one of the NULL-terminated `keys`, or lies in one of them. */
gboolean nt_config_key_is_under(const char *key, const char *const *keys);
