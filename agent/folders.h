/* The settings that say how files are read: at the top of the configuration, for an inbox, and for
 * its subfolders. Each level starts from the one around it. */
#pragma once

#include "lib/base/config.h"
#include "lib/note/record.h"

typedef struct {
    GTimeZone *zone;
    GHashTable *device_ids; /* a file's id to the name to report; NULL if there is none */
    char *device;           /* replaces every other id; may be NULL */
    char *branch;           /* owns the text of `context` */
    NtRecord context;
    const char *encoding;                                       /* may be NULL */
    const char *const *columns, *const *names, *const *ignored; /* each may be NULL */
    const char *date_order;                                     /* may be NULL */
    char **pattern;     /* of a subfolder: its path from the level around it, name by name */
    GPtrArray *folders; /* NtRules; may be NULL */
} NtRules;

typedef struct {
    const char *path;
    NtRules rules;
    /* Listed in `inboxes`. It may be a share: it is never created, and is at fault when empty. */
    gboolean listed;
    const char *reasons; /* of a read-only inbox: the folder for them. Otherwise NULL */
    gint64 settle_ms;
} NtInboxSettings;

/* These record faults in `config`, whose texts the results borrow. */
void nt_rules_read(NtRules *rules, NtConfig *config);
void nt_rules_clear(NtRules *rules);
/* NtInboxSettings, from `inbox` and `inboxes`. */
GPtrArray *nt_inboxes_read(NtConfig *config, const NtRules *top);

/* The rules for the files of a folder, given by its path from the inbox. */
const NtRules *nt_rules_find(const NtRules *inbox, const char *folder);
gboolean nt_rules_ignore(const NtRules *rules, const char *path);

/* Whether `path` is `folder` or lies in it. Both are canonical. */
gboolean nt_path_is_within(const char *path, const char *folder);
