#include "lib/write/metrics.h"

static const gint64 bounds_us[NT_HISTOGRAM_BOUNDS] = {
    1000, 5000, 25000, 100000, 250000, 500000, 1000000, 2500000, 10000000, 30000000,
};

void nt_histogram_add(NtHistogram *histogram, gint64 duration_us)
{
    guint bucket = 0;
    while (bucket < NT_HISTOGRAM_BOUNDS && duration_us > bounds_us[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum_us += (guint64)duration_us;
}

void nt_metrics_begin(NtMetricsText *text, const char *name, const char *help)
{
    const char *type = g_str_has_suffix(name, "_total")              ? "counter"
                       : g_str_has_suffix(name, "_duration_seconds") ? "histogram"
                                                                     : "gauge";
    text->family = name;
    g_string_append_printf(text->out, "# HELP %s%s %s\n# TYPE %s%s %s\n", text->prefix, name, help,
                           text->prefix, name, type);
}

static const char *format_number(char number[G_ASCII_DTOSTR_BUF_SIZE], double value)
{
    return g_ascii_formatd(number, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", value);
}

static void put_sample(NtMetricsText *text, const char *suffix, const char *labels, double value)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text->out, "%s%s%s", text->prefix, text->family, suffix);
    if (labels)
        g_string_append_printf(text->out, "{%s}", labels);
    g_string_append_printf(text->out, " %s\n", format_number(number, value));
}

void nt_metrics_sample(NtMetricsText *text, const char *labels, double value)
{
    put_sample(text, "", labels, value);
}

void nt_metrics_histogram(NtMetricsText *text, const char *labels, const NtHistogram *histogram)
{
    guint64 count = 0;
    for (guint i = 0; i <= NT_HISTOGRAM_BOUNDS; i++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        const char *bound = i < NT_HISTOGRAM_BOUNDS
                                ? format_number(number, (double)bounds_us[i] / G_USEC_PER_SEC)
                                : "+Inf";
        g_autofree char *bounded =
            g_strdup_printf("%s%sle=\"%s\"", labels ? labels : "", labels ? "," : "", bound);
        count += histogram->counts[i];
        put_sample(text, "_bucket", bounded, (double)count);
    }
    put_sample(text, "_sum", labels, (double)histogram->sum_us / G_USEC_PER_SEC);
    put_sample(text, "_count", labels, (double)count);
}

void nt_metrics_single(NtMetricsText *text, const char *name, double value, const char *help)
{
    nt_metrics_begin(text, name, help);
    nt_metrics_sample(text, text->labels, value);
}
