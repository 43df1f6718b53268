/* What a capture file's name says, and how to show a name that may hold a card and a customer. */
#pragma once

#include "lib/read/names/context.h"

/* `path` as UTF-8 on one line, for g_free(). Long numbers other than times keep their last four
 * digits. What follows a card number or a known business code is masked, but for the extension.
 * So are the `account` and `customer` groups of `patterns`, which may be NULL. */
char *nt_name_redact(const char *path, const char *const *patterns);

/* Whether `pattern` is a regular expression with at least one named group, all of them known. */
gboolean nt_name_pattern_check(const char *pattern, GError **error);

/* Adds what `path` says to `context`: by the first of `patterns` that matches, or else by the known
 * schemes. A pattern with a slash sees the whole path, any other the last part. It fails, with the
 * cause alone, for a value that its field cannot take; the other values are still added. */
gboolean nt_name_read(const char *path, const char *const *patterns, NtContext *context,
                      GError **error);

/* In any letter case. */
gboolean nt_name_has_extension(const char *path, const char *extension);
