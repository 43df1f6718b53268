#include "harness.h"

#include "lib/base/scratch.h"
#include "lib/read/text/encoding.h"

/* Long enough that characters straddle the chunks in which a file is read. */
static GString *long_text(void)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < 30000; i++)
        g_string_append_printf(text, "%d,农业𠀀\n", i);
    return text;
}

Test(encoding, a_long_file_converts_whole)
{
    g_autoptr(GString) text = long_text();
    static const char *const encodings[] = {"GB18030", "UTF-16"};
    for (gsize i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize len;
        g_autofree char *saved = g_convert(text->str, -1, encodings[i], "UTF-8", NULL, &len, NULL);
        g_autoptr(FILE) file = fmemopen(saved, len, "r");
        g_autoptr(FILE) converted = nt_encoding_convert(file, encodings[i], NULL);
        cr_assert_not_null(converted);
        g_autofree char *read = g_malloc0(text->len + 2);
        cr_assert_eq(fread(read, 1, text->len + 1, converted), text->len);
        cr_assert(g_str_equal(read, text->str));
    }
}

Test(encoding, only_the_last_character_may_be_cut)
{
    g_autoptr(GString) text = g_string_append(long_text(), "\xE5\x86");
    g_autoptr(FILE) growing = fmemopen(text->str, text->len, "r");
    cr_assert(nt_encoding_expect_utf8(growing, NULL));

    g_string_append(text, "\n");
    g_autoptr(FILE) broken = fmemopen(text->str, text->len, "r");
    g_autoptr(GError) error = NULL;
    cr_assert_not(nt_encoding_expect_utf8(broken, &error));
    assert_contains(error->message, "line 30001");
}

Test(encoding, a_name_cannot_ask_for_characters_to_be_dropped)
{
    cr_assert(nt_encoding_check("gb18030", NULL));
    cr_assert_not(nt_encoding_check("GB18030//IGNORE", NULL));
    cr_assert_not(nt_encoding_check("", NULL));
}
