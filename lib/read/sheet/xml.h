/* Streams one XML part of a workbook, in bounded memory. A DTD, and so any entity, is refused. */
#pragma once

#include "lib/read/sheet/zip.h"

/* Names come without their prefixes. Any function may be NULL; FALSE stops the reading. */
typedef struct {
    gboolean (*start)(gpointer user_data, const char *name, const char **attributes,
                      GError **error);
    gboolean (*end)(gpointer user_data, const char *name, GError **error);
    void (*text)(gpointer user_data, NtSlice text);
} NtXmlHandlers;

/* Reads `file` from its start. The message gives the cause alone. */
gboolean nt_xml_read(FILE *file, const NtXmlHandlers *handlers, gpointer user_data, GError **error);

/* NULL if it is absent. */
const char *nt_xml_attribute(const char **attributes, const char *name);
/* G_MAXUINT64 unless `text`, which may be NULL, is a whole number. */
guint64 nt_xml_number(const char *text);
