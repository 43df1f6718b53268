/* An FSN file: its head, which variant its records are, and whether they are all there. */
#include "lib/base/error.h"
#include "lib/read/fsn_record.h"
#include "lib/read/reading.h"

#define COUNT "%" G_GUINT64_FORMAT

enum {
    SAMPLED_RECORDS = 16,
    HEAD_BYTES_MAX = 350,
    MARK_BYTES = 8,
};

typedef struct {
    guint8 bytes[HEAD_BYTES_MAX];
    NtFsnLayout layout;
    gboolean images;
    guint64 count;
} Head;

typedef struct {
    NtFsnVariant variant;
    guint sampled, plausible;
    gboolean fits_size;
} Candidate;

gboolean nt_fsn_ahead(NtInput *input)
{
    NtSlice ahead = nt_input_peek(input, MARK_BYTES);
    return ahead.len && memcmp(ahead.data, NT_FSN_HEAD_START, MIN(ahead.len, MARK_BYTES)) == 0;
}

static Candidate try_variant(NtInput *input, const Head *head, NtFsnVariant variant)
{
    NtSlice ahead = nt_input_peek(input, NT_INPUT_WINDOW_BYTES);
    gsize bytes = nt_fsn_record_bytes(variant);
    Candidate candidate = {variant, 0, 0,
                           input->size == nt_input_position(input) + head->count * bytes};
    gsize fields_bytes = nt_fsn_shapes[variant.layout].fields_bytes;
    for (gsize at = 0; at + fields_bytes <= ahead.len && candidate.sampled < SAMPLED_RECORDS;
         at += bytes, candidate.sampled++)
        candidate.plausible += nt_fsn_fields_plausible(variant.layout, ahead.data + at);
    return candidate;
}

static gboolean is_better(const Candidate *a, const Candidate *b)
{
    guint share_a = a->plausible * b->sampled, share_b = b->plausible * a->sampled;
    if (share_a != share_b)
        return share_a > share_b;
    return a->plausible && a->fits_size && !b->fits_size;
}

/* The first records decide before the size does: a pipe has no size, and a count may be stale. */
static gboolean choose_variant(NtInput *input, const Head *head, NtFsnVariant *variant,
                               GError **error)
{
    static const NtFsnVariant known[] = {
        {NT_FSN_2013, NT_FSN_TAIL_IMAGE},
        {NT_FSN_2013, NT_FSN_TAIL_NONE},
        {NT_FSN_2013, NT_FSN_TAIL_IMAGE_AND_BUNDLE},
        {NT_FSN_2013, NT_FSN_TAIL_JPEG},
        {NT_FSN_2018, NT_FSN_TAIL_IMAGE},
        {NT_FSN_2018, NT_FSN_TAIL_NONE},
        {NT_FSN_2018_NARROW, NT_FSN_TAIL_IMAGE},
        {NT_FSN_2018_NARROW, NT_FSN_TAIL_NONE},
    };
    NtFsnVariant stated = {head->layout, head->images ? NT_FSN_TAIL_IMAGE : NT_FSN_TAIL_NONE};
    Candidate as_stated = try_variant(input, head, stated), best = as_stated;
    for (gsize i = 0; i < G_N_ELEMENTS(known); i++) {
        if (head->layout == NT_FSN_2013 && known[i].layout != NT_FSN_2013)
            continue;
        Candidate candidate = try_variant(input, head, known[i]);
        /* A long record's first fields pass for a short one's, so against a head that says
         * "short", or that the size bears out, one plausible record proves nothing. */
        gboolean needs_more = as_stated.fits_size || (!head->images && !candidate.fits_size);
        if (candidate.plausible < as_stated.plausible + needs_more)
            continue;
        if (is_better(&candidate, &best))
            best = candidate;
    }
    *variant = best.variant;
    if (best.fits_size || best.sampled == 0 || 2 * best.plausible > best.sampled)
        return TRUE;
    return nt_fail(error, NT_ERROR_INVALID,
                   "%s: unknown FSN variant: the records fit no known length or layout",
                   input->name);
}

/* Leaves `head->layout` 0 if the input ends first. */
static gboolean read_head(NtInput *input, Head *head, GError **error)
{
    NtSlice ahead = nt_input_peek(input, HEAD_BYTES_MAX);
    if (ahead.len < nt_fsn_shapes[NT_FSN_2013].head_bytes)
        return TRUE;
    guint layout = nt_fsn_load(ahead.data + NT_FSN_HEAD_LAYOUT_AT, 2);
    guint images = nt_fsn_load(ahead.data + NT_FSN_HEAD_IMAGES_AT, 2);
    if ((layout != NT_FSN_2013 && layout != NT_FSN_2018) ||
        (images != NT_FSN_WITH_IMAGES && images != NT_FSN_WITHOUT_IMAGES))
        return nt_fail(error, NT_ERROR_INVALID,
                       "%s: unknown FSN variant: layout %u with image flag 0x%X", input->name,
                       layout, images);
    const NtFsnShape *shape = &nt_fsn_shapes[layout];
    if (ahead.len < shape->head_bytes)
        return TRUE;
    if (!nt_slice_equal(nt_slice(ahead.data + NT_FSN_HEAD_TAG_AT, 6),
                        nt_slice(NT_FSN_HEAD_TAG, 6)) ||
        memcmp(ahead.data + shape->head_bytes - MARK_BYTES, NT_FSN_HEAD_END, MARK_BYTES) != 0)
        return nt_fail(error, NT_ERROR_INVALID, "%s: the FSN head is damaged", input->name);
    memcpy(head->bytes, ahead.data, shape->head_bytes);
    head->layout = layout;
    head->images = images == NT_FSN_WITH_IMAGES;
    head->count = nt_fsn_load(ahead.data + shape->count_at, 4);
    nt_input_skip(input, shape->head_bytes);
    return TRUE;
}

static void check_end(NtReading *reading, guint64 stated, guint64 whole, gsize left_over)
{
    if (reading->options->may_grow)
        reading->summary->unfinished = left_over || whole < stated;
    else if (left_over || whole < stated)
        nt_reading_problem(reading,
                           "record " COUNT ": the file is cut short: it has " COUNT
                           " whole records and %zu more bytes, and its head counts " COUNT,
                           whole + 1, whole, left_over, stated);
    else if (whole > stated)
        nt_reading_problem(
            reading, "head: it counts " COUNT " records, but the file has " COUNT "; all were read",
            stated, whole);
}

gboolean nt_read_fsn(NtReading *reading, GError **error)
{
    NtInput *input = reading->input;
    Head head = {0};
    if (!read_head(input, &head, error) || !nt_input_check(input, error))
        return FALSE;
    if (!head.layout)
        return (reading->summary->unfinished = reading->options->may_grow) ||
               nt_fail(error, NT_ERROR_INVALID, "%s: the file is cut short inside its FSN head",
                       input->name);
    NtFsnVariant variant;
    if (!choose_variant(input, &head, &variant, error))
        return FALSE;
    g_autoptr(NtFsnDecoder) decoder = nt_fsn_decoder_new(
        variant, head.layout == NT_FSN_2018 ? head.bytes : NULL, reading->options);
    gsize bytes = nt_fsn_record_bytes(variant);
    guint64 whole = 0;
    NtSlice ahead;
    for (; (ahead = nt_input_peek(input, bytes)).len >= bytes; nt_input_skip(input, bytes)) {
        g_autoptr(GError) cause = NULL;
        NtRecord *record = nt_fsn_decode(decoder, ahead.data, &cause);
        whole++;
        if (!record) {
            nt_reading_problem(reading, "record " COUNT ": %s", whole, cause->message);
            continue;
        }
        record->supplied |= NT_SUPPLIED_EVENT;
        if (!nt_reading_take(reading, record, error))
            return FALSE;
    }
    if (!nt_input_check(input, error))
        return FALSE;
    check_end(reading, head.count, whole, ahead.len);
    return TRUE;
}
