#include "lib/query/expression.h"

#include "lib/base/error.h"

enum {
    PATTERN_BYTES_MAX = 500,
    /* For patterns that stay just below the limit of steps on every text. */
    FIRST_ALLOWANCE_US = 5 * G_USEC_PER_SEC,
    ALLOWANCE_US_PER_RECORD = 500,
    SUBJECTS = NT_TEXTS + 2,
};

/* The empty group keeps a pattern from setting a limit of its own. */
#define LIMITS "(*LIMIT_MATCH=100000)(?:)"

struct NtExpression {
    GRegex *regex;
    gint64 allowance_us;
    GString *missed[SUBJECTS]; /* most texts repeat from record to record */
};

NtExpression *nt_expression_new(const char *pattern, GError **error)
{
    if (strlen(pattern) > PATTERN_BYTES_MAX) {
        g_set_error(error, NT_ERROR, NT_ERROR_INVALID,
                    "the regular expression is longer than %d bytes", PATTERN_BYTES_MAX);
        return NULL;
    }
    g_autofree char *bounded = g_strconcat(LIMITS, pattern, NULL);
    g_autoptr(GError) fault = NULL;
    g_autoptr(GRegex) as_typed = g_regex_new(pattern, 0, 0, &fault); /* for a clear message */
    GRegex *regex = as_typed ? g_regex_new(bounded, G_REGEX_CASELESS, 0, &fault) : NULL;
    if (!regex) {
        g_set_error_literal(error, NT_ERROR, NT_ERROR_INVALID, fault->message);
        return NULL;
    }
    NtExpression *expression = g_new(NtExpression, 1);
    *expression = (NtExpression){.regex = regex, .allowance_us = FIRST_ALLOWANCE_US};
    for (guint i = 0; i < SUBJECTS; i++)
        expression->missed[i] = g_string_new(NULL);
    return expression;
}

void nt_expression_free(NtExpression *expression)
{
    for (guint i = 0; i < SUBJECTS; i++)
        g_string_free(expression->missed[i], TRUE);
    g_regex_unref(expression->regex);
    g_free(expression);
}

gboolean nt_expression_match(NtExpression *expression, const NtRecord *record, gboolean *matches,
                             GError **error)
{
    char serial[NT_SERIAL_TEXT_BYTES];
    NtSlice subjects[SUBJECTS] = {nt_slice(serial, nt_serial_format(&record->serial, serial)),
                                  nt_slice_of_text(nt_event_names[record->event])};
    memcpy(subjects + 2, record->text, sizeof record->text);
    g_autoptr(GError) fault = NULL;
    gint64 start_us = g_get_monotonic_time();
    *matches = FALSE;
    for (guint i = 0; i < SUBJECTS && !*matches && !fault; i++) {
        GString *missed = expression->missed[i];
        if (!subjects[i].len || nt_slice_equal(subjects[i], nt_slice_of_buffer(missed)))
            continue;
        nt_put_slice(g_string_truncate(missed, 0), subjects[i]);
        *matches = g_regex_match_full(expression->regex, missed->str, -1, 0, 0, NULL, &fault);
        if (*matches)
            g_string_truncate(missed, 0);
    }
    expression->allowance_us += ALLOWANCE_US_PER_RECORD - (g_get_monotonic_time() - start_us);
    return (!fault && expression->allowance_us > 0) ||
           nt_fail(error, NT_ERROR_INVALID,
                   "the regular expression takes too long; avoid a repeat inside a repeat");
}
