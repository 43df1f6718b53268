#include "lib/read/sheet/zip.h"

#include "lib/base/error.h"
#include "lib/base/scratch.h"
#include "lib/read/names/file_name.h"

#include <errno.h>
#include <zip.h>

enum {
    COPY_BYTES = 32 * 1024,
};

struct NtZip {
    char *name;
    FILE *copy;
    guint64 size, position;
    guint64 directory_left; /* how much more libzip may read while it opens the archive */
    int read_errno;
    zip_error_t fault;
    zip_t *archive;
    const char *const *patterns;
    guint depth;
    NtZip *outermost;
    /* Of the outermost. */
    guint64 expansion_left, members;
    gboolean spent;
};

gboolean nt_zip_ahead(NtInput *input)
{
    NtSlice ahead = nt_input_peek(input, 4);
    return nt_strip_prefix(&ahead, "PK\3\4") || nt_strip_prefix(&ahead, "PK\5\6");
}

static zip_int64_t read_copy(NtZip *zip, void *data, zip_uint64_t len)
{
    len = MIN(len, zip->size - zip->position);
    if (!zip->archive && len > zip->directory_left) {
        zip->directory_left = 0;
    } else if (fseeko(zip->copy, (off_t)zip->position, SEEK_SET) != 0 ||
               fread(data, 1, len, zip->copy) != len) {
        zip->read_errno = errno ? errno : EIO;
    } else {
        zip->directory_left -= zip->archive ? 0 : len;
        zip->position += len;
        return (zip_int64_t)len;
    }
    zip_error_set(&zip->fault, ZIP_ER_READ, EIO);
    return -1;
}

/* A source of our own, because only that can stop libzip from loading a directory of any size. */
static zip_int64_t serve(void *user_data, void *data, zip_uint64_t len, zip_source_cmd_t command)
{
    NtZip *zip = user_data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return read_copy(zip, data, len);
    case ZIP_SOURCE_SEEK: {
        zip_int64_t position =
            zip_source_seek_compute_offset(zip->position, zip->size, data, len, &zip->fault);
        zip->position = position < 0 ? zip->position : (guint64)position;
        return MIN(position, 0);
    }
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)zip->position;
    case ZIP_SOURCE_STAT: {
        zip_stat_t *status = data;
        status->size = zip->size;
        status->valid |= ZIP_STAT_SIZE;
        return sizeof *status;
    }
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&zip->fault, data, len);
    default:
        return 0;
    }
}

static gboolean fail_to_keep(int code, GError **error)
{
    return nt_fail(error, NT_ERROR_UNAVAILABLE, "cannot use a temporary file in %s: %s",
                   g_get_tmp_dir(), g_strerror(code));
}

static gboolean copy_input(NtZip *zip, NtInput *input, GError **error)
{
    if (!(zip->copy = nt_scratch_open(error)))
        return FALSE;
    for (NtSlice ahead; (ahead = nt_input_peek(input, 1)).len; nt_input_skip(input, ahead.len)) {
        if (fwrite(ahead.data, 1, ahead.len, zip->copy) != ahead.len)
            return fail_to_keep(errno, error);
        zip->size += ahead.len;
    }
    return nt_input_check(input, error) && (fflush(zip->copy) == 0 || fail_to_keep(errno, error));
}

static gboolean read_directory(NtZip *zip, GError **error)
{
    zip_error_t fault;
    zip_error_init(&fault);
    zip->directory_left = NT_ZIP_DIRECTORY_BYTES_MAX;
    zip_source_t *source = zip_source_function_create(serve, zip, &fault);
    zip->archive = source ? zip_open_from_source(source, ZIP_RDONLY, &fault) : NULL;
    gboolean out_of_memory = zip_error_code_zip(&fault) == ZIP_ER_MEMORY;
    zip_error_fini(&fault);
    if (!zip->archive)
        zip_source_free(source);
    if (zip->read_errno)
        return fail_to_keep(zip->read_errno, error);
    if (!zip->archive && zip->directory_left && !out_of_memory)
        return nt_fail(error, NT_ERROR_INVALID,
                       "%s: the ZIP archive is cut short or damaged: it has no list of members",
                       zip->name);
    if (zip->archive && (zip->outermost->members += nt_zip_count(zip)) <= NT_ZIP_MEMBERS_MAX)
        return TRUE;
    zip->outermost->spent = TRUE;
    return nt_fail(error, NT_ERROR_TOO_LARGE,
                   "%s: the ZIP archive is past the limit of %d members, listed in %d MiB",
                   zip->name, NT_ZIP_MEMBERS_MAX, NT_ZIP_DIRECTORY_BYTES_MAX >> 20);
}

NtZip *nt_zip_open_inside(NtZip *outer, NtInput *input, GError **error)
{
    g_autoptr(NtZip) zip = g_new0(NtZip, 1);
    zip_error_init(&zip->fault);
    zip->name = g_strdup(input->name);
    zip->outermost = outer ? outer->outermost : zip;
    zip->depth = outer ? outer->depth + 1 : 1;
    if (zip->depth > NT_ZIP_DEPTH_MAX) {
        g_set_error(error, NT_ERROR, NT_ERROR_TOO_LARGE,
                    "%s: ZIP archives are nested deeper than the limit of %d", zip->name,
                    NT_ZIP_DEPTH_MAX);
        return NULL;
    }
    if (!copy_input(zip, input, error) || !read_directory(zip, error))
        return NULL;
    zip->expansion_left = NT_ZIP_ALLOWANCE_BYTES + NT_ZIP_EXPANSION_MAX * zip->size;
    return g_steal_pointer(&zip);
}

NtZip *nt_zip_open(NtInput *input, GError **error)
{
    return nt_zip_open_inside(NULL, input, error);
}

void nt_zip_free(NtZip *zip)
{
    if (zip->archive)
        zip_discard(zip->archive);
    g_clear_pointer(&zip->copy, fclose);
    zip_error_fini(&zip->fault);
    g_free(zip->name);
    g_free(zip);
}

guint nt_zip_count(const NtZip *zip)
{
    return (guint)zip_get_num_entries(zip->archive, 0);
}

const char *nt_zip_name(NtZip *zip, guint index)
{
    const char *name = zip_get_name(zip->archive, index, ZIP_FL_ENC_GUESS);
    return name && g_utf8_validate(name, -1, NULL) ? name : "?";
}

int nt_zip_find(NtZip *zip, const char *name)
{
    return (int)zip_name_locate(zip->archive, name, ZIP_FL_NOCASE);
}

void nt_zip_mask_names(NtZip *zip, const char *const *patterns)
{
    zip->patterns = patterns;
}

gboolean nt_zip_is_spent(const NtZip *zip)
{
    return zip->outermost->spent;
}

static gboolean fail_to_unpack(const NtZip *zip, const char *cause, GError **error)
{
    return zip->read_errno ? fail_to_keep(zip->read_errno, error)
                           : nt_fail(error, NT_ERROR_INVALID, "cannot unpack it: %s", cause);
}

static gboolean copy_member(NtZip *zip, zip_file_t *member, guint64 size, FILE *out, GError **error)
{
    guint8 bytes[COPY_BYTES];
    for (zip_int64_t len; (len = zip_fread(member, bytes, sizeof bytes)) != 0; size -= len) {
        if (len < 0)
            return fail_to_unpack(zip, zip_file_strerror(member), error);
        if ((guint64)len > size)
            return fail_to_unpack(zip, "it is longer than the archive says", error);
        if (fwrite(bytes, 1, len, out) != (gsize)len)
            return fail_to_keep(errno, error);
    }
    return (fflush(out) == 0 && fseeko(out, 0, SEEK_SET) == 0) || fail_to_keep(errno, error);
}

static gboolean unpack(NtZip *zip, guint index, FILE *out, GError **error)
{
    zip_stat_t status;
    if (zip_stat_index(zip->archive, index, 0, &status) != 0)
        return fail_to_unpack(zip, zip_strerror(zip->archive), error);
    if (status.encryption_method != ZIP_EM_NONE)
        return fail_to_unpack(zip, "it has a password", error);
    /* Other methods let the archive choose how much memory they take. */
    if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE &&
        status.comp_method != ZIP_CM_BZIP2)
        return fail_to_unpack(zip, "it is not compressed with Deflate or bzip2", error);
    if (status.size > zip->outermost->expansion_left) {
        zip->outermost->spent = TRUE;
        return nt_fail(error, NT_ERROR_TOO_LARGE,
                       "the archive expands past the limit of %d MiB plus %d times its size",
                       NT_ZIP_ALLOWANCE_BYTES >> 20, NT_ZIP_EXPANSION_MAX);
    }
    zip->outermost->expansion_left -= status.size;
    zip_file_t *member = zip_fopen_index(zip->archive, index, 0);
    if (!member)
        return fail_to_unpack(zip, zip_strerror(zip->archive), error);
    gboolean copied = copy_member(zip, member, status.size, out, error);
    zip_fclose(member);
    return copied;
}

FILE *nt_zip_extract(NtZip *zip, guint index, GError **error)
{
    g_autoptr(FILE) out = nt_scratch_open(error);
    if (out && unpack(zip, index, out, error))
        return g_steal_pointer(&out);
    g_autofree char *member = nt_name_redact(nt_zip_name(zip, index), zip->patterns);
    g_prefix_error(error, "%s/%s: ", zip->name, member);
    return NULL;
}
