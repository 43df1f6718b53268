#include "lib/dispute/notice.h"

enum {
    IMAGES_MAX = 6,
    ROOMY_NOTES_MAX = 120,
};

static const char style[] =
    "@page{size:A4;margin:14mm}"
    "body{font:10pt/1.35 sans-serif;color:#000;max-width:182mm;margin:auto;overflow-wrap:anywhere}"
    "h1{font-size:16pt;margin:0 0 3mm}h2{font-size:11pt;margin:4mm 0 1mm}p{margin:1mm 0}"
    "dl{display:grid;grid-template-columns:28mm 1fr 28mm 1fr;gap:.6mm 3mm;margin:0}"
    "dt,small{color:#444}dd{margin:0}"
    ".verdict{border:.5mm solid;padding:2mm 3mm;margin-top:4mm}.verdict h2{font-size:14pt;margin:0}"
    ".images{display:grid;grid-template-columns:repeat(3,1fr);gap:2mm}"
    "figure{margin:0;font-family:monospace}img{display:block;max-width:85%;max-height:10mm}"
    "ul{display:grid;grid-template-columns:repeat(6,1fr);list-style:none;margin:0;padding:0;"
    "font:9pt/1.3 monospace}ul.dense{grid-template-columns:repeat(9,1fr);font:7pt/1.15 monospace}"
    "footer{display:flex;gap:8mm;margin-top:7mm;break-inside:avoid}footer div{flex:1}"
    "footer small{display:block;border-top:.2mm solid;margin-top:12mm}";

typedef struct {
    GString *out;
    NtLanguage language;
} Page;

/* Escapes every argument. */
G_GNUC_PRINTF(2, 3) static void put(const Page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page->out, markup);
}

static const char *say(const Page *page, const char *code)
{
    return code ? nt_dispute_wording(code, page->language) : "";
}

static const char *text_of(const json_t *object, const char *name)
{
    const char *text = nt_json_text(object, name);
    return text ? text : "";
}

static void put_facts(const Page *page, const json_t *object, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name; name++) {
        const json_t *fact = json_object_get(object, *name);
        if (json_is_number(fact))
            put(page, "<dt>%s</dt><dd>%.15g</dd>", say(page, *name), json_number_value(fact));
        else if (g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d[-+.]",
                                      text_of(object, *name), 0, 0))
            put(page, "<dt>%s</dt><dd>%.10s %.8s</dd>", say(page, *name), json_string_value(fact),
                json_string_value(fact) + strlen("2024-05-01T"));
        else if (json_is_string(fact))
            put(page, "<dt>%s</dt><dd>%s</dd>", say(page, *name), json_string_value(fact));
    }
}

static void put_verdict(const Page *page, const json_t *entry, const json_t *evidence)
{
    put(page, "<div class=\"verdict\"><h2>%s</h2>", say(page, nt_json_text(evidence, "verdict")));
    json_t *reason;
    gsize i;
    json_array_foreach (json_object_get(evidence, "reasons"), i, reason)
        put(page, "<p>%s</p>", say(page, nt_json_text(reason, "code")));
    const char *cassettes = nt_json_text(json_object_get(evidence, "cassettes"), "answer");
    if (cassettes)
        put(page, "<p>%s</p>", say(page, cassettes));
    if (nt_json_text(entry, "result"))
        put(page, "<p><b>%s:</b> %s</p>", say(page, "result"), nt_json_text(entry, "result"));
    put(page, "</div>\n");
}

static void put_matches(const Page *page, const json_t *matches)
{
    gsize count = json_array_size(matches);
    if (count == 0)
        return;
    put(page, "<h2>%s</h2><div class=\"images\">", say(page, "matches"));
    for (gsize i = 0; i < MIN(count, IMAGES_MAX); i++) {
        const json_t *match = json_array_get(matches, i);
        put(page, "<figure>%s", text_of(match, "serial"));
        if (g_str_has_prefix(text_of(match, "image"), "data:image/"))
            put(page, "<img alt=\"\" src=\"%s\">", text_of(match, "image"));
        put(page, "</figure>");
    }
    put(page, "</div>\n");
    if (count > IMAGES_MAX)
        put(page, "<p><small>%s %zu</small></p>", say(page, "more"), count - IMAGES_MAX);
}

static void put_notes(const Page *page, const json_t *evidence)
{
    const json_t *notes = json_object_get(evidence, "notes");
    const json_t *withdrawal = json_object_get(evidence, "withdrawal");
    gint64 count = nt_json_int(withdrawal, "notes") + nt_json_int(withdrawal, "kept_back");
    if (json_array_size(notes) == 0)
        return;
    put(page, "<h2>%s (%ld)</h2><ul class=\"%s\">", say(page, "notes"), (long)count,
        count > ROOMY_NOTES_MAX ? "dense" : "");
    json_t *note;
    gsize i;
    json_array_foreach (notes, i, note) {
        if (nt_json_text(note, "outcome"))
            put(page, "<li><s>%s</s></li>", text_of(note, "serial"));
        else
            put(page, "<li>%s</li>", text_of(note, "serial"));
    }
    put(page, "</ul><p><small>%s", say(page, "legend"));
    if (count > (gint64)i)
        put(page, " %s %ld", say(page, "more"), (long)count - (long)i);
    put(page, "</small></p>\n");
}

void nt_notice_put(GString *out, const json_t *entry, const json_t *evidence, NtLanguage language)
{
    static const char *const signers[] = {"opened_by", "checked_by", "customer"};
    const Page page = {out, language};
    put(&page,
        "<!DOCTYPE html>\n<html lang=\"%s\"><meta charset=\"utf-8\">"
        "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">"
        "<title>%s</title>\n",
        language == NT_CHINESE ? "zh-Hans" : "en", say(&page, "title"));
    g_string_append_printf(out, "<style>%s</style>\n", style);
    put(&page, "<h1>%s</h1><dl>", say(&page, "title"));
    put_facts(&page, entry, "number opened");
    put_facts(&page, evidence, "serial currency value");
    put_facts(&page, json_object_get(evidence, "withdrawal"),
              "time device branch transaction account amount");
    put(&page, "</dl>\n");
    put_verdict(&page, entry, evidence);
    put_matches(&page, json_object_get(evidence, "matches"));
    put_notes(&page, evidence);
    put(&page, "<footer>");
    for (guint i = 0; i < G_N_ELEMENTS(signers); i++)
        put(&page, "<div>%s: %s<small>%s</small></div>", say(&page, signers[i]),
            text_of(entry, signers[i]), say(&page, "sign"));
    put(&page, "</footer></html>\n");
}
