#include "lib/base/log.h"

#include "lib/base/program.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LINES_BEFORE_COUNTING = 10,
    PERIOD_MS = 60 * 1000,
    SHAPES_MAX = 256, /* those past it share one count */
};

typedef struct {
    NtLogLevel level;
    gint64 ends_at_ms;
    guint written, held;
    char *last_held;
} Repeats;

static gboolean to_journal;
static GMutex lock;
static NtLogLevel limited_level;
static GHashTable *repeats_by_shape;

static void write_line(NtLogLevel level, const char *message)
{
    /* Messages quote what devices sent, which must not forge a line or drive a terminal. */
    g_autofree char *line = g_strdup(message);
    for (char *at = line; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    if (to_journal)
        fprintf(stderr, "<%d>%s\n", level, line);
    else
        fprintf(stderr, "%s: %s\n", g_get_prgname(), line);
}

void nt_log(NtLogLevel level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_line(level, message);
}

/* The message without the words that hold a digit. */
static char *shape_of(const char *message)
{
    GString *shape = g_string_new(NULL);
    while (*message) {
        gsize len = 0;
        gboolean has_digit = FALSE;
        for (; g_ascii_isalnum(message[len]); len++)
            has_digit |= g_ascii_isdigit(message[len]);
        len = MAX(len, 1);
        if (!has_digit)
            g_string_append_len(shape, message, (gssize)len);
        message += len;
    }
    return g_string_free(shape, FALSE);
}

static gboolean hold_back(NtLogLevel level, const char *message)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (level > limited_level)
        return FALSE;
    g_autofree char *shape = shape_of(message);
    if (g_hash_table_size(repeats_by_shape) >= SHAPES_MAX &&
        !g_hash_table_contains(repeats_by_shape, shape))
        *shape = '\0';
    Repeats *repeats = g_hash_table_lookup(repeats_by_shape, shape);
    if (!repeats) {
        repeats = g_new(Repeats, 1);
        *repeats = (Repeats){.level = level, .ends_at_ms = nt_monotonic_ms() + PERIOD_MS};
        g_hash_table_insert(repeats_by_shape, g_steal_pointer(&shape), repeats);
    }
    if (repeats->written < LINES_BEFORE_COUNTING) {
        repeats->written++;
        return FALSE;
    }
    repeats->held++;
    g_free(repeats->last_held);
    repeats->last_held = g_strdup(message);
    return TRUE;
}

void nt_log_event(NtLogLevel level, const char *message)
{
    if (!hold_back(level, message))
        write_line(level, message);
}

/* Returns whether the shape has gone quiet. */
static gboolean write_count(gpointer shape G_GNUC_UNUSED, gpointer value, gpointer due_ms)
{
    Repeats *repeats = value;
    if (repeats->ends_at_ms > *(gint64 *)due_ms)
        return FALSE;
    if (!repeats->held)
        return TRUE;
    nt_log(repeats->level, "%s (the last of %u like it that were not logged)", repeats->last_held,
           repeats->held);
    g_clear_pointer(&repeats->last_held, g_free);
    repeats->held = 0;
    repeats->ends_at_ms = nt_monotonic_ms() + PERIOD_MS;
    return FALSE;
}

static void write_counts(gint64 due_ms)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (repeats_by_shape)
        g_hash_table_foreach_remove(repeats_by_shape, write_count, &due_ms);
}

void nt_log_tick(void)
{
    write_counts(nt_monotonic_ms());
}

static void write_every_count(void)
{
    write_counts(G_MAXINT64);
}

void nt_log_limit_repeats(NtLogLevel level)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    limited_level = level;
    if (!repeats_by_shape) {
        repeats_by_shape = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        atexit(write_every_count);
    }
}

static void take_glib_message(const char *domain G_GNUC_UNUSED, GLogLevelFlags level,
                              const char *message, gpointer user_data G_GNUC_UNUSED)
{
    if (level & G_LOG_LEVEL_MESSAGE) {
        nt_log_event(NT_LOG_INFO, message);
    } else if (!(level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO))) {
        g_autofree char *line = g_strconcat(to_journal ? "" : "warning: ", message, NULL);
        nt_log_event(level & G_LOG_LEVEL_WARNING ? NT_LOG_WARNING : NT_LOG_ERROR, line);
    }
}

void nt_log_init(void)
{
    to_journal = g_log_writer_is_journald(fileno(stderr));
    g_log_set_default_handler(take_glib_message, NULL);
}
