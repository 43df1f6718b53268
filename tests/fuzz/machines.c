/* File names, and ATMs' formats and parcels, bare or as the member of a ZIP. */
#include "lib/read/names/file_name.h"
#include "support/fuzz.h"

#include <zip.h>

enum {
    AS_IT_IS,
    AS_NAME,
    AS_MEMBER,
    AS_GZH,
    MODES,
};

static gboolean take(const NtRecord *record, gpointer user_data G_GNUC_UNUSED,
                     GError **error G_GNUC_UNUSED)
{
    fuzz_require_packable(record);
    return TRUE;
}

static GBytes *zip_of(const char *name, NtSlice content)
{
    zip_source_t *target = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_source_keep(target);
    zip_t *archive = zip_open_from_source(target, ZIP_TRUNCATE, NULL);
    zip_file_add(archive, name, zip_source_buffer(archive, content.data, content.len, 0), 0);
    zip_close(archive);
    zip_stat_t status;
    g_assert(zip_source_stat(target, &status) == 0 && zip_source_open(target) == 0);
    void *bytes = g_malloc(status.size);
    zip_source_read(target, bytes, status.size);
    zip_source_free(target);
    return g_bytes_new_take(bytes, status.size);
}

static void read_name(NtSlice input)
{
    static const char *const patterns[] = {"^(?<customer>.)(?<account>..)-(?<branch>.*)", NULL};
    g_autofree char *name = nt_slice_dup(input), *shown = nt_name_redact(name, patterns);
    g_assert(g_utf8_validate(shown, -1, NULL));
    nt_name_read(name, patterns, &(NtContext){0}, NULL);
}

void fuzz_one(NtSlice input)
{
    guint mode = fuzz_take_mode(&input) % MODES;
    if (mode == AS_NAME) {
        read_name(input);
        return;
    }
    g_autoptr(GBytes) zip = mode ? zip_of(mode == AS_GZH ? "a.GZH" : "a_1.FSN", input) : NULL;
    fuzz_read_captures(zip ? nt_slice_of_bytes(zip) : input, (NtReadOptions){0}, take, NULL);
}

void fuzz_make_seeds(void)
{
    static const char *const files[] = {
        "{\"time\":1614143580,\"noteTypes\":{\"t\":{\"value\":0.5}},\"payload\":{\"itemsList\":[{"
        "\"noteType\":\"type20USD1\",\"level\":\"fit\",\"serialNumber\":\"A?\",\"image\":\"Qk0x\"}]"
        "}}",
        "[Cash_Info]\nLEVEL4_COUNT=1\nOperationTime=2021-02-24 13:13:00\n[LEVEL4_001]\n"
        "Currency=CNY\nValue=100\nNoteVersion=2015\nSerialNumber=AB1*\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GBytes) zip = zip_of("a", nt_slice_of_text(files[i]));
        fuzz_seed(AS_IT_IS, nt_slice_of_text(files[i]));
        fuzz_seed(AS_IT_IS, nt_slice_of_bytes(zip));
        fuzz_seed(AS_MEMBER, nt_slice_of_bytes(zip));
    }
    fuzz_seed(AS_GZH, nt_slice_of_text("20210224131300:BANK:B9:1:001:T:1:BAG1:CNY:0\r\n"));
    fuzz_seed(AS_NAME,
              nt_slice_of_text("CNY13_K_20210224131300_B_CR_M_0_CAQK_6222021234567890_张.FSN"));
}
