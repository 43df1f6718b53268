#include "lib/read/sheet/strings.h"

#include "lib/base/error.h"
#include "lib/base/scratch.h"

#include <errno.h>
#include <unistd.h>

enum {
    PAGE_SLOTS = 128,
    PAGES_CACHED = 256,
    ESCAPE_BYTES = sizeof "_x000D_" - 1,
};

void nt_runs_element(NtRuns *runs, const char *name, gboolean starts)
{
    if (g_str_equal(name, "rPh"))
        runs->in_guide = starts;
    runs->is_open = starts && !runs->in_guide && (name[0] == 't' || name[0] == 'v') && !name[1];
}

/* What is kept of an endless text is still past the limit of a row, and is refused there. */
void nt_runs_add(NtRuns *runs, NtSlice text)
{
    if (runs->is_open && runs->text->len <= ESCAPE_BYTES * (gsize)NT_LINE_BYTES_MAX)
        nt_put_slice(runs->text, text);
}

/* The character that an escape at `text` means, or -1. */
static int escaped(const char *text)
{
    if (text[0] != '_' || text[1] != 'x')
        return -1;
    int character = 0;
    for (int i = 2; i < ESCAPE_BYTES - 1; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return -1;
        character = character * 16 + g_ascii_xdigit_value(text[i]);
    }
    return text[ESCAPE_BYTES - 1] == '_' && g_unichar_validate(character) ? character : -1;
}

void nt_runs_finish(NtRuns *runs)
{
    char *out = runs->text->str;
    for (const char *at = out; *at;) {
        int character = escaped(at);
        if (character < 0) {
            *out++ = (guchar)*at < ' ' ? ' ' : *at;
            at++;
        } else {
            out += g_unichar_to_utf8(MAX(character, ' '), out);
            at += ESCAPE_BYTES;
        }
    }
    g_string_truncate(runs->text, out - runs->text->str);
}

/* A short text, as a serial is, lies in its slot. */
typedef struct {
    guint64 len;
    union {
        char text[24];
        guint64 offset;
    };
} Slot;

typedef struct {
    guint64 number; /* from 1 */
    Slot slots[PAGE_SLOTS];
} Page;

struct NtSharedStrings {
    FILE *slots, *long_texts;
    guint64 count, long_bytes;
    NtRuns runs;
    Page cache[PAGES_CACHED];
};

static gboolean on_start(gpointer user_data, const char *name,
                         const char **attributes G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    nt_runs_element(&((NtSharedStrings *)user_data)->runs, name, TRUE);
    return TRUE;
}

static void on_text(gpointer user_data, NtSlice text)
{
    nt_runs_add(&((NtSharedStrings *)user_data)->runs, text);
}

static gboolean on_end(gpointer user_data, const char *name, GError **error G_GNUC_UNUSED)
{
    NtSharedStrings *strings = user_data;
    nt_runs_element(&strings->runs, name, FALSE);
    if (!g_str_equal(name, "si"))
        return TRUE;
    nt_runs_finish(&strings->runs);
    GString *text = strings->runs.text;
    Slot slot = {.len = text->len};
    if (text->len <= sizeof slot.text) {
        memcpy(slot.text, text->str, text->len);
    } else {
        slot.offset = strings->long_bytes;
        strings->long_bytes += fwrite(text->str, 1, text->len, strings->long_texts);
    }
    strings->count += fwrite(&slot, sizeof slot, 1, strings->slots);
    g_string_truncate(text, 0);
    return TRUE;
}

NtSharedStrings *nt_shared_strings_read(FILE *part, GError **error)
{
    static const NtXmlHandlers handlers = {on_start, on_end, on_text};
    g_autoptr(NtSharedStrings) strings = g_new0(NtSharedStrings, 1);
    strings->runs.text = g_string_new(NULL);
    strings->slots = nt_scratch_open(error);
    strings->long_texts = strings->slots ? nt_scratch_open(error) : NULL;
    gboolean ok = strings->long_texts && nt_xml_read(part, &handlers, strings, error) &&
                  nt_input_rewind_scratch(strings->slots, error) &&
                  nt_input_rewind_scratch(strings->long_texts, error);
    return ok ? g_steal_pointer(&strings) : NULL;
}

void nt_shared_strings_free(NtSharedStrings *strings)
{
    g_clear_pointer(&strings->slots, fclose);
    g_clear_pointer(&strings->long_texts, fclose);
    g_string_free(strings->runs.text, TRUE);
    g_free(strings);
}

static gboolean read_at(FILE *file, void *out, gsize len, guint64 offset, GError **error)
{
    return pread(fileno(file), out, len, (off_t)offset) == (gssize)len ||
           nt_fail(error, NT_ERROR_UNAVAILABLE, "cannot read a temporary file: %s",
                   g_strerror(errno));
}

gboolean nt_shared_strings_get(NtSharedStrings *strings, guint64 index, GString *text,
                               GError **error)
{
    if (!strings || index >= strings->count)
        return nt_fail(error, NT_ERROR_INVALID, "a cell refers to a text that the workbook lacks");
    guint64 number = index / PAGE_SLOTS, first = number * PAGE_SLOTS;
    Page *page = &strings->cache[number % PAGES_CACHED];
    if (page->number != number + 1 &&
        !read_at(strings->slots, page->slots,
                 MIN(PAGE_SLOTS, strings->count - first) * sizeof(Slot), first * sizeof(Slot),
                 error))
        return FALSE;
    page->number = number + 1;
    const Slot *slot = &page->slots[index - first];
    g_string_set_size(text, slot->len);
    if (slot->len > sizeof slot->text)
        return read_at(strings->long_texts, text->str, slot->len, slot->offset, error);
    memcpy(text->str, slot->text, slot->len);
    return TRUE;
}
