/* FSN, CSV and JSON Lines. Whatever the agent reads, the sink must unpack unchanged. */
#include "support/fuzz.h"

enum {
    MAY_GROW = 1
};

static gboolean take(const NtRecord *record, gpointer user_data G_GNUC_UNUSED,
                     GError **error G_GNUC_UNUSED)
{
    fuzz_require_packable(record);
    return TRUE;
}

void fuzz_one(NtSlice input)
{
    NtReadOptions options = {.may_grow = fuzz_take_mode(&input) & MAY_GROW};
    fuzz_read_captures(input, options, take, NULL);
}

void fuzz_make_seeds(void)
{
    for (guint i = 0; i < fuzz_samples()->len; i++)
        fuzz_seed(0, nt_slice_of_bytes(fuzz_samples()->pdata[i]));
    static const char *const as_people_save_them[] = {
        "Report\r\n\r\nSerial No;Date;Time;Value\r\n\"ab 1234-5678\";24.02.2021;1:13 PM;0,50\r\n",
        "\xEF\xBB\xBFserial\ttime\taccount\nФЖ1234567\tFeb 24, 2021 13:13:00.5 UTC\t6222 0001\n",
        "{\"serial\":\"A_1\",\"time\":1614143580,\"x\":[{\"y\":\"\\u00e9\"}],\"value\":1e2}\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(as_people_save_them); i++)
        fuzz_seed(MAY_GROW, nt_slice_of_text(as_people_save_them[i]));
}
