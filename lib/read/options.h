/* The reader settings that people give: an encoding, chosen columns and the order of dates. */
#pragma once

#include "lib/base/json.h"
#include "lib/read/captures.h"

/* Their names as options of a command and as parameters of a route. */
#define NT_LIST_PARAMETERS "encoding column"

/* Fails with NT_ERROR_INVALID, naming the setting, unless all three can be used. */
gboolean nt_read_options_check(const NtReadOptions *options, GError **error);

typedef struct {
    NtReadOptions options;
    char *encoding, *date_order, **columns; /* what `options` points to */
} NtReadSettings;

/* Copies and checks the texts "encoding", "column" (choices joined by commas) and "date-order" of
 * an object. Clear `settings` whatever the result. */
gboolean nt_read_settings_load(NtReadSettings *settings, const json_t *texts, GError **error);
void nt_read_settings_clear(NtReadSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NtReadSettings, nt_read_settings_clear)

/* Sets the member "skipped" to what NtReadOptions' `skipped` got, if anything, cut to fit a header.
 */
void nt_read_note_skipped(json_t *object, const GString *skipped);
