#include "lib/base/progress.h"

#include "lib/base/program.h"

#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_DRAW_MS = 300,
    REDRAW_MS = 100,
    BAR_CELLS = 30,
};

struct NtProgress {
    char *label;
    gboolean on_terminal, showing;
    gint64 started_ms, next_draw_ms;
};

NtProgress *nt_progress_new(const char *label)
{
    NtProgress *progress = g_new0(NtProgress, 1);
    progress->label = g_strdup(label);
    progress->on_terminal = isatty(fileno(stderr));
    progress->started_ms = nt_monotonic_ms();
    progress->next_draw_ms = progress->started_ms + FIRST_DRAW_MS;
    return progress;
}

void nt_progress_update(NtProgress *progress, guint64 done, guint64 total)
{
    if (!progress->on_terminal)
        return;
    gint64 now_ms = nt_monotonic_ms();
    if (now_ms < progress->next_draw_ms)
        return;
    progress->next_draw_ms = now_ms + REDRAW_MS;
    progress->showing = TRUE;

    long seconds = (long)(now_ms - progress->started_ms) / 1000;
    if (total == 0) {
        g_printerr("\r%s %" G_GUINT64_FORMAT " %ld s\033[K", progress->label, done, seconds);
        return;
    }
    double share = MIN(1.0, (double)done / (double)total);
    char bar[BAR_CELLS + 1] = "";
    memset(bar, '.', BAR_CELLS);
    memset(bar, '#', (size_t)(share * BAR_CELLS));
    g_printerr("\r%s [%s] %3.0f%% %ld s\033[K", progress->label, bar, 100 * share, seconds);
}

void nt_progress_hide(NtProgress *progress)
{
    if (progress->showing)
        g_printerr("\r\033[K");
    progress->showing = FALSE;
}

void nt_progress_free(NtProgress *progress)
{
    nt_progress_hide(progress);
    g_free(progress->label);
    g_free(progress);
}
