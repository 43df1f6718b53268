/* A ZIP of capture files, which may be a GZH parcel: a bag of bundles that passes between banks. */
#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/read/names/file_name.h"
#include "lib/read/reading.h"

enum {
    GZH_BRANCH = 2,
    GZH_FILES = 4,
    GZH_BAG = 7,
    GZH_FIELDS = 10,
    GZH_FIELD_BYTES_MAX = 64,
};

/* What a .GZH file says of the FSN files in its folder. */
typedef struct {
    char branch[GZH_FIELD_BYTES_MAX], bag[GZH_FIELD_BYTES_MAX];
    guint64 files_stated, files_met;
} Parcel;

static void copy_field(char out[GZH_FIELD_BYTES_MAX], char *field)
{
    g_strlcpy(out, g_str_equal(g_strstrip(field), "0") ? "" : field, GZH_FIELD_BYTES_MAX);
}

static gboolean read_parcel(FILE *file, Parcel *parcel)
{
    g_auto(NtInput) input;
    nt_input_init(&input, file, "");
    NtLine line;
    if (!nt_input_line(&input, &line) || line.fault)
        return FALSE;
    g_autofree char *text = nt_slice_dup(line.text);
    g_auto(GStrv) fields = g_strsplit(text, ":", GZH_FIELDS);
    if (g_strv_length(fields) < GZH_FIELDS || strlen(fields[GZH_BAG]) >= GZH_FIELD_BYTES_MAX ||
        !g_ascii_string_to_unsigned(g_strstrip(fields[GZH_FILES]), 10, 0, G_MAXUINT,
                                    &parcel->files_stated, NULL))
        return FALSE;
    copy_field(parcel->branch, fields[GZH_BRANCH]);
    copy_field(parcel->bag, fields[GZH_BAG]);
    return TRUE;
}

/* A member's own fault is reported and passed over; any other ends the archive. Takes `fault`. */
static gboolean get_past(NtReading *reading, NtZip *zip, GError *fault, GError **error)
{
    if (reading->stopped || nt_zip_is_spent(zip) || fault->code == NT_ERROR_UNAVAILABLE) {
        g_propagate_error(error, fault);
        return FALSE;
    }
    g_autofree char *message = g_strconcat(fault->message, "; this member is skipped", NULL);
    nt_reading_report(reading, message);
    g_error_free(fault);
    return TRUE;
}

static gboolean find_parcels(NtReading *reading, NtZip *zip, GHashTable *by_folder, GError **error)
{
    for (guint i = 0; i < nt_zip_count(zip); i++) {
        const char *name = nt_zip_name(zip, i);
        if (!nt_name_has_extension(name, ".gzh"))
            continue;
        GError *fault = NULL;
        g_autoptr(FILE) file = nt_zip_extract(zip, i, &fault);
        if (!file && !get_past(reading, zip, fault, error))
            return FALSE;
        g_autofree char *shown = nt_name_redact(name, reading->options->name_patterns),
                        *folder = g_path_get_dirname(name);
        Parcel parcel = {0}, *earlier = g_hash_table_lookup(by_folder, folder);
        if (file && earlier) {
            *earlier->bag = *earlier->branch = '\0';
            nt_reading_problem(reading, "%s: its folder has two GZH files, so no bag is known",
                               shown);
        } else if (file && read_parcel(file, &parcel)) {
            g_hash_table_insert(by_folder, g_steal_pointer(&folder),
                                g_memdup2(&parcel, sizeof parcel));
        } else if (file) {
            nt_reading_problem(reading, "%s: line 1: expected a GZH file's ten fields", shown);
        }
    }
    return TRUE;
}

/* A record has one container, so the bundle is that, and the bag is the transaction. */
static void add_parcel(NtContext *context, const Parcel *parcel, const char *member)
{
    g_autofree char *stem = g_path_get_basename(member);
    *strrchr(stem, '.') = '\0';
    /* In a machine's own scheme, the last part of a name may be a card or a customer. */
    NtContext named = {0};
    nt_name_read(member, NULL, &named, NULL);
    const char *bundle = named.supplied || !g_str_is_ascii(stem) ? NULL : strrchr(stem, '_');
    nt_context_add_text(context, NT_TEXT_CONTAINER,
                        nt_slice_of_text(bundle ? bundle + 1 : parcel->bag), NULL);
    nt_context_add_text(context, NT_TEXT_TRANSACTION, nt_slice_of_text(parcel->bag), NULL);
    nt_context_add_text(context, NT_TEXT_BRANCH, nt_slice_of_text(parcel->branch), NULL);
}

static gboolean read_member(NtReading *reading, NtZip *zip, guint index, Parcel *parcel,
                            GError **error)
{
    const char *name = nt_zip_name(zip, index);
    NtContext around = {0};
    if (parcel && nt_name_has_extension(name, ".fsn")) {
        parcel->files_met++;
        add_parcel(&around, parcel, name);
    }
    GError *fault = NULL;
    g_autoptr(FILE) file = nt_zip_extract(zip, index, &fault);
    return (file && nt_read_member(reading, zip, file, name, &around, &fault)) ||
           get_past(reading, zip, fault, error);
}

gboolean nt_read_archive(NtReading *reading, NtZip *zip, GError **error)
{
    g_autoptr(GHashTable) parcels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!find_parcels(reading, zip, parcels, error))
        return FALSE;
    for (guint i = 0; i < nt_zip_count(zip); i++) {
        const char *name = nt_zip_name(zip, i);
        g_autofree char *folder = g_path_get_dirname(name);
        if (!g_str_has_suffix(name, "/") && !nt_name_has_extension(name, ".gzh") &&
            !read_member(reading, zip, i, g_hash_table_lookup(parcels, folder), error))
            return FALSE;
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, parcels);
    for (Parcel *parcel; g_hash_table_iter_next(&each, NULL, (gpointer *)&parcel);)
        if (parcel->files_met != parcel->files_stated)
            nt_reading_problem(reading, "bag %s: its GZH file counts %u FSN files, but it has %u",
                               parcel->bag, (guint)parcel->files_stated, (guint)parcel->files_met);
    return TRUE;
}
