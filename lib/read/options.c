#include "lib/read/options.h"

#include "lib/base/error.h"
#include "lib/read/text/clock.h"
#include "lib/read/text/columns.h"
#include "lib/read/text/encoding.h"

enum {
    SKIPPED_CHARACTERS_MAX = 500
};

gboolean nt_read_options_check(const NtReadOptions *options, GError **error)
{
    if (options->date_order && !nt_date_order_find(options->date_order))
        return nt_fail(error, NT_ERROR_INVALID, "date order \"%.40s\" is not one of dmy, mdy, ymd",
                       options->date_order);
    g_auto(NtChosen) chosen = {0};
    return (!options->encoding || nt_encoding_check(options->encoding, error)) &&
           nt_chosen_parse(&chosen, options->columns, error);
}

gboolean nt_read_settings_load(NtReadSettings *settings, const json_t *texts, GError **error)
{
    const char *columns = nt_json_text(texts, "column");
    *settings = (NtReadSettings){
        .encoding = g_strdup(nt_json_text(texts, "encoding")),
        .date_order = g_strdup(nt_json_text(texts, "date-order")),
        /* A header may hold a comma too. */
        .columns = columns ? g_regex_split_simple(",(?=[^,=]*=)", columns, 0, 0) : NULL};
    settings->options = (NtReadOptions){.encoding = settings->encoding,
                                        .date_order = settings->date_order,
                                        .columns = (const char *const *)settings->columns};
    return nt_read_options_check(&settings->options, error);
}

void nt_read_settings_clear(NtReadSettings *settings)
{
    g_free(settings->encoding);
    g_free(settings->date_order);
    g_strfreev(settings->columns);
}

void nt_read_note_skipped(json_t *object, const GString *skipped)
{
    glong characters = g_utf8_strlen(skipped->str, -1);
    g_autofree char *start =
        g_utf8_substring(skipped->str, 0, MIN(characters, SKIPPED_CHARACTERS_MAX));
    if (characters)
        json_object_set_new(
            object, "skipped",
            json_sprintf("%s%s", start, characters > SKIPPED_CHARACTERS_MAX ? "...\n" : ""));
}
