#include "lib/backup/page.h"

#include "lib/base/compress.h"
#include "lib/base/error.h"

void nt_backup_page_pack(GString *out, NtPageKind kind, NtSlice items)
{
    nt_put_byte(out, (guint8)kind);
    nt_compress(out, items);
}

GBytes *nt_backup_page_unpack(NtSlice page, NtPageKind *kind, GError **error)
{
    NtCursor in = nt_cursor(page);
    *kind = nt_take_byte(&in);
    if (nt_page_kind_is_known(*kind))
        return nt_decompress(nt_take(&in, in.left), NT_PAGE_BYTES_MAX, error);
    g_set_error(error, NT_ERROR, NT_ERROR_INVALID, "not a page of a backup");
    return NULL;
}
