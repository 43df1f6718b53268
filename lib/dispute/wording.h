/* What the codes of a dispute's evidence, and the labels of its notice, say to people. */
#pragma once

#include <jansson.h>

typedef enum {
    NT_ENGLISH,
    NT_CHINESE,
} NtLanguage;

/* A static text, or `code` itself if it has none. */
const char *nt_dispute_wording(const char *code, NtLanguage language);
/* Rewrites each "text" of a dispute's evidence in that language. */
void nt_dispute_translate(json_t *evidence, NtLanguage language);
