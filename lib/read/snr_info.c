/* SNRInfo.ini, in which an ATM lists the notes of its last transaction. */
#include "lib/base/error.h"
#include "lib/read/atm_note.h"

#include <ini.h>

#define SUMMARY_SECTION "Cash_Info"

enum {
    /* The summary may come last, so the notes wait in memory. */
    FILE_BYTES_MAX = 4 << 20,
    LEVELS = 5,
    KEYS = 4,
};

static const char *const note_keys[KEYS] = {"SerialNumber", "Currency", "Value", "NoteVersion"};
static const NtColumn note_columns[KEYS] = {NT_COLUMN_SERIAL, (NtColumn)NT_TEXT_CURRENCY,
                                            (NtColumn)NT_TEXT_VALUE, (NtColumn)NT_TEXT_EDITION};

typedef struct {
    const char *section, *values[KEYS];
    guint level;
} Note;

typedef struct {
    NtInput *input;
    gboolean starts_section, line_ended;
    GStringChunk *texts;
    GArray *notes;
    const char *time, *counts[LEVELS];
} Info;

/* The 4 of "LEVEL4_001" or "LEVEL4_COUNT", or 0. */
static guint level_of(const char *name)
{
    gboolean fits = g_ascii_strncasecmp(name, "LEVEL", 5) == 0 && name[5] > '0' &&
                    name[5] < '0' + LEVELS && name[6] == '_';
    return fits ? name[5] - '0' : 0;
}

gboolean nt_snr_info_ahead(NtInput *input)
{
    NtSlice start = nt_input_peek(input, 1024);
    g_autofree char *text = nt_slice_dup(nt_slice(start.data, MIN(start.len, 1024)));
    return strchr(text, '[') &&
           g_regex_match_simple(
               "^(?:\\xEF\\xBB\\xBF)?(?:\\s|[;#][^\\r\\n]*+)*+\\[(?:" SUMMARY_SECTION
               "|LEVEL[1-4]_\\d+)\\]",
               text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Trimmed, since inih takes an indented line to continue the one before. */
static char *next_line(char *out, int size, void *user_data)
{
    Info *info = user_data;
    NtLine line;
    if (nt_input_position(info->input) > FILE_BYTES_MAX || !nt_input_line(info->input, &line))
        return NULL;
    NtSlice text = nt_trimmed(line.text);
    text.len = MIN(text.len, (gsize)size - 3);
    g_snprintf(out, size, "%.*s\n", NT_SLICE_ARGS(text));
    info->starts_section |= out[0] == '[';
    info->line_ended = line.ended;
    return out;
}

/* The first value holds: a writer that does not truncate leaves an older file's end behind. */
static void keep(Info *info, const char **place, const char *value)
{
    if (!*place) {
        g_autofree char *text = g_utf8_make_valid(value, -1);
        *place = g_string_chunk_insert_const(info->texts, text);
    }
}

static int take_pair(void *user_data, const char *section, const char *key, const char *value)
{
    Info *info = user_data;
    if (g_ascii_strcasecmp(section, SUMMARY_SECTION) == 0) {
        if (g_ascii_strcasecmp(key, "OperationTime") == 0)
            keep(info, &info->time, value);
        else if (level_of(key) && g_ascii_strcasecmp(key + 7, "COUNT") == 0)
            keep(info, &info->counts[level_of(key)], value);
    } else if (level_of(section)) {
        if (info->starts_section || info->notes->len == 0)
            g_array_append_vals(info->notes, &(Note){.level = level_of(section)}, 1);
        info->starts_section = FALSE;
        Note *note = &g_array_index(info->notes, Note, info->notes->len - 1);
        keep(info, &note->section, section);
        for (guint i = 0; i < KEYS; i++)
            if (g_ascii_strcasecmp(key, note_keys[i]) == 0)
                keep(info, &note->values[i], value);
    }
    return TRUE;
}

static gboolean stated_count(const Info *info, guint level, guint64 *count)
{
    return info->counts[level] &&
           g_ascii_string_to_unsigned(info->counts[level], 10, 0, G_MAXUINT, count, NULL);
}

static gboolean looks_finished(const Info *info)
{
    guint64 met[LEVELS] = {0}, stated;
    const Note *last = NULL;
    for (guint i = 0; i < info->notes->len; i++)
        met[(last = &g_array_index(info->notes, Note, i))->level]++;
    for (guint level = 1; level < LEVELS; level++)
        if (info->counts[level] && (!stated_count(info, level, &stated) || met[level] < stated))
            return FALSE;
    for (guint i = 0; last && i < KEYS; i++)
        if (!last->values[i])
            return FALSE;
    return info->time && info->line_ended && info->counts[LEVELS - 1];
}

static gboolean take_note(NtReading *reading, NtFields *fields, const Info *info, const Note *note,
                          GError **error)
{
    static const NtVerdict verdicts[LEVELS] = {NT_VERDICT_NONE, NT_VERDICT_UNRECOGNISED,
                                               NT_VERDICT_COUNTERFEIT, NT_VERDICT_SUSPECT,
                                               NT_VERDICT_GENUINE};
    NtSlice cells[NT_COLUMNS] = {0};
    for (guint i = 0; i < KEYS; i++)
        cells[note_columns[i]] = nt_slice_of_text(note->values[i]);
    /* Anything but a year is a vendor's own number. */
    if (cells[NT_TEXT_EDITION].len != 4 || !strchr("12", cells[NT_TEXT_EDITION].data[0]))
        cells[NT_TEXT_EDITION].len = 0;
    cells[NT_COLUMN_TIME] = nt_slice_of_text(info->time);
    cells[NT_COLUMN_VERDICT] = nt_slice_of_text(nt_verdict_names[verdicts[note->level]]);
    g_autofree char *place = g_strdup_printf("[%s]", note->section);
    return nt_atm_note_take(reading, fields, cells, nt_slice(NULL, 0), place, error);
}

static gboolean take_notes(NtReading *reading, const Info *info, GError **error)
{
    g_autoptr(NtFields) fields = nt_fields_new(reading->options, FALSE);
    guint64 met[LEVELS] = {0}, stated;
    for (guint i = 0; i < info->notes->len; i++) {
        const Note *note = &g_array_index(info->notes, Note, i);
        met[note->level]++;
        if (stated_count(info, note->level, &stated) && met[note->level] > stated)
            nt_reading_problem(reading,
                               "[%s]: it is past LEVEL%u_COUNT, so it may be left from an earlier "
                               "transaction, and is not read",
                               note->section, note->level);
        else if (!take_note(reading, fields, info, note, error))
            return FALSE;
    }
    for (guint level = 1; level < LEVELS; level++)
        if (stated_count(info, level, &stated) && met[level] < stated)
            nt_reading_problem(reading, "LEVEL%u_COUNT: it is %u, but the file has %u such notes",
                               level, (guint)stated, (guint)met[level]);
    return TRUE;
}

gboolean nt_read_snr_info(NtReading *reading, GError **error)
{
    NtInput *input = reading->input;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GArray) notes = g_array_new(FALSE, FALSE, sizeof(Note));
    Info info = {.input = input, .texts = texts, .notes = notes};
    int bad_line = ini_parse_stream(next_line, &info, take_pair, &info);
    if (!nt_input_check(input, error))
        return FALSE;
    if (nt_input_position(input) > FILE_BYTES_MAX)
        return nt_fail(error, NT_ERROR_TOO_LARGE, "%s: an SNRInfo file is past the limit of %d MiB",
                       input->name, FILE_BYTES_MAX >> 20);
    if (reading->options->may_grow && !looks_finished(&info))
        return reading->summary->unfinished = TRUE;
    /* Without it, two transactions with the same notes would fold into one. */
    if (notes->len && (!info.time || !*info.time))
        return nt_fail(error, NT_ERROR_INVALID, "%s: [" SUMMARY_SECTION "] has no OperationTime",
                       input->name);
    if (bad_line)
        nt_reading_problem(reading, "line %d: expected [SECTION] or KEY=VALUE", bad_line);
    return take_notes(reading, &info, error);
}
