/* The members of a ZIP file, workbooks included, as streams and within stated limits. */
#pragma once

#include "lib/read/text/input.h"

enum {
    NT_ZIP_MEMBERS_MAX = 20000,           /* with those of the archives inside it */
    NT_ZIP_DIRECTORY_BYTES_MAX = 4 << 20, /* libzip keeps the list of members in memory */
    NT_ZIP_DEPTH_MAX = 4,
    /* An archive may expand to the allowance plus this many times its size. */
    NT_ZIP_EXPANSION_MAX = 300,
    NT_ZIP_ALLOWANCE_BYTES = 32 << 20,
};

typedef struct NtZip NtZip;

gboolean nt_zip_ahead(NtInput *input);

/* Takes the rest of `input`, which may be a pipe. An archive that lacks its end fails with
 * NT_ERROR_INVALID, and one past a limit with NT_ERROR_TOO_LARGE. */
NtZip *nt_zip_open(NtInput *input, GError **error);
/* The same for a member of `outer`, whose limits it shares and which must outlive it. */
NtZip *nt_zip_open_inside(NtZip *outer, NtInput *input, GError **error);
void nt_zip_free(NtZip *zip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtZip, nt_zip_free)

guint nt_zip_count(const NtZip *zip);
/* UTF-8; it lives as long as `zip`. */
const char *nt_zip_name(NtZip *zip, guint index);
/* The index of the member with this name in any letter case, or -1. */
int nt_zip_find(NtZip *zip, const char *name);

/* The member's bytes, whole and with their checksum proven, at the start of a temporary file that
 * the caller closes. All members together count against the archive's limit of expansion.
 * The message names the archive and the member. The caller closes the result. */
FILE *nt_zip_extract(NtZip *zip, guint index, GError **error);

/* Masks members' names in messages by these patterns too (lib/read/names/file_name.h). It borrows
 * them.
 */
void nt_zip_mask_names(NtZip *zip, const char *const *patterns);

/* Whether the archive has met its limit of expansion or members, so that the rest must fail too. */
gboolean nt_zip_is_spent(const NtZip *zip);
