/* Reads the entries of a list that is text, or of a workbook's sheets one after another. */
#pragma once

#include "lib/read/list/serial_list.h"
#include "lib/read/text/input.h"

typedef struct NtListText NtListText;

/* Borrows `columns`, the choices of NtReadOptions. */
NtListText *nt_list_text_new(const char *const *columns, NtListedFunc listed, gpointer user_data,
                             GError **error);
void nt_list_text_free(NtListText *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NtListText, nt_list_text_free)

/* A sheet that is no list fails with NT_ERROR_NOT_FOUND, having given no entry. */
gboolean nt_list_text_read(NtListText *list, NtInput *input, GError **error);
