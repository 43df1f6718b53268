#include "sink/api/asking.h"

#include "lib/base/error.h"
#include "lib/note/normal.h"
#include "lib/read/text/dates.h"

const NtAtlas *nt_call_atlas(NtCall *call, GError **error)
{
    if (!call->atlas)
        call->atlas = nt_atlas_cache_get(call->sink->atlas, error);
    return call->atlas;
}

static gboolean is_date_alone(const char *text)
{
    return g_regex_match_simple("^\\s*(\\d{1,4}[-/.年]\\d{1,2}[-/.月]\\d{1,4}日?|\\d{8})\\s*$",
                                text, 0, 0);
}

gboolean nt_call_time(NtCall *call, const char *name, gboolean is_end, gint64 *value,
                      GError **error)
{
    const char *text = nt_call_text(call, name);
    if (!text)
        return TRUE;
    gboolean whole_day = is_date_alone(text);
    const char *time_of_day = !whole_day ? "" : is_end ? " 23:59:59.999" : " 00:00";
    g_autofree char *full = g_strconcat(text, time_of_day, NULL);
    NtClock clock = {.zone = call->sink->config->zone};
    int offset_minutes;
    if (nt_date_parse(nt_slice_of_text(full), &clock, value, &offset_minutes, error))
        return TRUE;
    g_prefix_error(error, "%s \"%.60s\": ", name, text);
    return FALSE;
}

gboolean nt_call_period(NtCall *call, gint64 *from_ms, gint64 *to_ms, GError **error)
{
    gint64 last_ms = *to_ms - 1;
    if (!nt_call_time(call, "from", FALSE, from_ms, error) ||
        !nt_call_time(call, "to", TRUE, &last_ms, error))
        return FALSE;
    *to_ms = last_ms + 1;
    const char *from = nt_call_text(call, "from"), *to = nt_call_text(call, "to");
    return *from_ms <= last_ms ||
           nt_fail(error, NT_ERROR_INVALID, "the period is reversed: from %s to %s",
                   from ? from : "its usual start", to ? to : "its usual end");
}

gboolean nt_call_field(NtCall *call, const char *name, NtText field, NtSlice *value, GError **error)
{
    const char *text = nt_call_text(call, name);
    if (!text)
        return TRUE;
    g_autoptr(GString) scratch = g_string_new(NULL);
    NtSlice normal;
    if (!nt_text_normalise(field, nt_slice_of_text(text), scratch, &normal, error) ||
        (normal.len == 0 && !nt_fail(error, NT_ERROR_INVALID, "it is empty"))) {
        g_prefix_error(error, "%s: ", name);
        return FALSE;
    }
    /* So the audit log too has the normal form, and no whole card number. */
    if (!nt_slice_equal(normal, nt_slice_of_text(text)))
        json_object_set_new(call->parameters, name,
                            json_stringn((const char *)normal.data, normal.len));
    *value = nt_slice_of_text(nt_call_text(call, name));
    return TRUE;
}

static gboolean read_choices(NtCall *call, const char *name, const char *const *names, guint *bits,
                             GError **error)
{
    const char *text = nt_call_text(call, name);
    g_auto(GStrv) words = g_strsplit(text ? text : "", ",", -1);
    for (char **word = words; *word; word++) {
        guint at = 0;
        while (names[at] && (!*names[at] || g_ascii_strcasecmp(g_strstrip(*word), names[at]) != 0))
            at++;
        if (!names[at]) {
            g_autofree char *known = g_strjoinv(", ", (char **)names + !*names[0]);
            return nt_fail(error, NT_ERROR_INVALID, "%s \"%.40s\" is not one of %s", name, *word,
                           known);
        }
        *bits |= 1U << at;
    }
    return TRUE;
}

gboolean nt_call_filter(NtCall *call, NtFilter *filter, GError **error)
{
    *filter = nt_filter_any(nt_call_atlas(call, error));
    if (!filter->atlas)
        return FALSE;
    for (NtText field = NT_TEXTS; field-- > 0;)
        if (!nt_call_field(call, nt_text_names[field], field, &filter->text[field], error))
            return FALSE;
    return nt_call_period(call, &filter->from_ms, &filter->to_ms, error) &&
           read_choices(call, "verdict", nt_verdict_names, &filter->verdicts, error) &&
           read_choices(call, "event", nt_event_names, &filter->events, error);
}

gboolean nt_call_language(const NtCall *call, NtLanguage *language, GError **error)
{
    const char *name = nt_call_text(call, "language");
    *language = g_strcmp0(name, "zh") == 0 ? NT_CHINESE : NT_ENGLISH;
    return !name || *language == NT_CHINESE || g_str_equal(name, "en") ||
           nt_fail(error, NT_ERROR_INVALID, "language \"%.40s\": expected en or zh", name);
}
