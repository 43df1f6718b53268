#include "lib/read/sheet/xml.h"

#include "lib/base/error.h"

#include <errno.h>
#include <expat.h>
#include <stddef.h>

enum {
    CHUNK_BYTES = 64 * 1024,
    PARSER_MIB_MAX = 16,
};

/* Expat keeps whole tags, open elements and every name, so its memory is what must be limited. */
static _Thread_local gsize parser_bytes;

typedef union {
    gsize size;
    max_align_t alignment;
} Block;

static void *resize(void *memory, size_t size)
{
    Block *block = memory ? (Block *)memory - 1 : NULL;
    gsize others = parser_bytes - (block ? block->size : 0);
    if (size > ((gsize)PARSER_MIB_MAX << 20) - others)
        return NULL;
    block = g_realloc(block, sizeof *block + size);
    block->size = size;
    parser_bytes = others + size;
    return block + 1;
}

static void *allocate(size_t size)
{
    return resize(NULL, size);
}

static void release(void *memory)
{
    if (memory) {
        parser_bytes -= ((Block *)memory - 1)->size;
        g_free((Block *)memory - 1);
    }
}

typedef struct {
    XML_Parser parser;
    const NtXmlHandlers *handlers;
    gpointer user_data;
    GError *fault;
} Xml;

static inline const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static void on_start(void *user_data, const char *name, const char **attributes)
{
    Xml *xml = user_data;
    if (!xml->fault && xml->handlers->start &&
        !xml->handlers->start(xml->user_data, local_name(name), attributes, &xml->fault))
        XML_StopParser(xml->parser, XML_FALSE);
}

static void on_end(void *user_data, const char *name)
{
    Xml *xml = user_data;
    if (!xml->fault && xml->handlers->end &&
        !xml->handlers->end(xml->user_data, local_name(name), &xml->fault))
        XML_StopParser(xml->parser, XML_FALSE);
}

static void on_text(void *user_data, const char *text, int len)
{
    Xml *xml = user_data;
    if (!xml->fault && xml->handlers->text)
        xml->handlers->text(xml->user_data, nt_slice(text, len));
}

static void on_doctype(void *user_data, const char *name G_GNUC_UNUSED,
                       const char *system_id G_GNUC_UNUSED, const char *public_id G_GNUC_UNUSED,
                       int has_subset G_GNUC_UNUSED)
{
    Xml *xml = user_data;
    g_set_error(&xml->fault, NT_ERROR, NT_ERROR_INVALID,
                "its XML has a DTD, which no spreadsheet writes");
    XML_StopParser(xml->parser, XML_FALSE);
}

static gboolean feed(Xml *xml, FILE *file, GError **error)
{
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    gboolean rewound = fseeko(file, 0, SEEK_SET) == 0;
    for (gsize len = 1; len;) {
        len = fread(chunk, 1, CHUNK_BYTES, file);
        if (!rewound || ferror(file))
            return nt_fail(error, NT_ERROR_UNAVAILABLE, "cannot read: %s", g_strerror(errno));
        if (XML_Parse(xml->parser, chunk, (int)len, len == 0) == XML_STATUS_OK)
            continue;
        if (xml->fault)
            return nt_pass_on(TRUE, g_steal_pointer(&xml->fault), error);
        if (XML_GetErrorCode(xml->parser) == XML_ERROR_NO_MEMORY)
            return nt_fail(error, NT_ERROR_TOO_LARGE,
                           "the tags of its XML need more than the limit of %d MiB",
                           PARSER_MIB_MAX);
        return nt_fail(error, NT_ERROR_INVALID, "its XML is damaged: %s",
                       XML_ErrorString(XML_GetErrorCode(xml->parser)));
    }
    return TRUE;
}

gboolean nt_xml_read(FILE *file, const NtXmlHandlers *handlers, gpointer user_data, GError **error)
{
    static const XML_Memory_Handling_Suite memory = {allocate, resize, release};
    Xml xml = {XML_ParserCreate_MM(NULL, &memory, NULL), handlers, user_data, NULL};
    XML_SetUserData(xml.parser, &xml);
    XML_SetElementHandler(xml.parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml.parser, on_text);
    XML_SetStartDoctypeDeclHandler(xml.parser, on_doctype);
    gboolean ok = feed(&xml, file, error);
    XML_ParserFree(xml.parser);
    return ok;
}

const char *nt_xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (g_str_equal(local_name(*attributes), name))
            return attributes[1];
    return NULL;
}

guint64 nt_xml_number(const char *text)
{
    guint64 number;
    return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &number, NULL)
               ? number
               : G_MAXUINT64;
}
