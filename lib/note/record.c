#include "lib/note/record.h"

#include "lib/note/short_text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

const char *const nt_event_names[] = {"count",  "deposit",     "withdrawal",   "sort",   "load",
                                      "unload", "transfer-in", "transfer-out", "status", NULL};
const char *const nt_verdict_names[] = {"",      "genuine",      "suspect", "counterfeit",
                                        "unfit", "unrecognised", NULL};
const char *const nt_outcome_names[] = {"", "rejected", "retracted", NULL};
const char *const nt_match_names[] = {"exact", "possible", "near", "none", "invalid", NULL};
const char *const nt_text_names[] = {"device",      "currency", "value",    "edition",   "id",
                                     "transaction", "branch",   "operator", "container", "account",
                                     "amount",      "status",   NULL};

NtFingerprint nt_record_fingerprint(const NtRecord *record)
{
    struct {
        NtSerial serial;
        gint64 time_ms;
        guint8 event, verdict, outcome;
        guint8 lengths[NT_TEXTS];
        guint8 texts[NT_TEXTS * NT_TEXT_BYTES_MAX];
    } own;
    own.serial = record->serial;
    own.time_ms = record->time_ms;
    own.event = record->supplied & NT_SUPPLIED_EVENT ? NT_EVENT_COUNT : record->event;
    own.verdict = record->verdict;
    own.outcome = record->outcome;

    guint8 *end = own.texts;
#pragma GCC unroll 12
    for (guint field = 0; field < NT_TEXTS; field++) {
        NtSlice text = record->text[field];
        gsize len = record->supplied & 1U << field ? 0 : MIN(text.len, NT_TEXT_BYTES_MAX);
        own.lengths[field] = (guint8)len;
        end = nt_short_copy(end, nt_slice(text.data, len));
    }
    XXH128_hash_t hash = XXH3_128bits(&own, (size_t)(end - (guint8 *)&own));
    return (NtFingerprint){hash.low64, hash.high64};
}

static int fullness(const NtRecord *record)
{
    return __builtin_popcount(record->supplied) * 2 + (record->image_format != NT_IMAGE_NONE);
}

gboolean nt_record_outranks(const NtRecord *copy, const NtRecord *other)
{
    if (fullness(copy) != fullness(other))
        return fullness(copy) > fullness(other);
    return copy->received_ms < other->received_ms;
}

void nt_record_keep(NtRecord *record, GStringChunk *bytes)
{
    for (NtSlice *text = record->text; text < record->text + NT_TEXTS; text++)
        if (text->len)
            text->data = (const guint8 *)g_string_chunk_insert_len(bytes, (const char *)text->data,
                                                                   (gssize)text->len);
    record->vendor = record->image = nt_slice(NULL, 0);
}
