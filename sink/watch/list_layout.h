/* Where a watchlist lies in the registry, for the files that implement sink/watch/lists.h. */
#pragma once

#include "lib/base/crypto.h"
#include "lib/base/error.h"
#include "sink/watch/lists.h"

enum {
    PAGE_ID_BYTES = 16
};

/* The rows of pages, and of the times at which they were replaced. */
#define PAGES "pages"
#define RETIRED "retired"

static inline json_t *pages_of(const json_t *head)
{
    return json_object_get(head, "pages");
}

static inline NtRegistryRow row_of(const char *family, const json_t *page)
{
    NtRegistryRow row = nt_registry_row(NT_KIND_WATCH_PAGE, family);
    nt_unhex(nt_json_text(page, "id"), row.bytes + NT_REGISTRY_NAME_END, PAGE_ID_BYTES);
    return row;
}

static inline gboolean check_exists(const json_t *head, const char *name, GError **error)
{
    return pages_of(head) ||
           nt_fail(error, NT_ERROR_NOT_FOUND, "there is no watchlist \"%s\"", name);
}
