/* A set of serials: one, a pattern, a prefix, a suffix or a range. */
#pragma once

#include "lib/note/record.h"

typedef enum {
    NT_SELECT_SERIAL,
    NT_SELECT_PATTERN, /* '?' stands for any one character; '*' is a real one */
    NT_SELECT_PREFIX,  /* these two may hold '?' too */
    NT_SELECT_SUFFIX,
    NT_SELECT_RANGE,
} NtSelectorKind;

/* A range holds the serials of its ends' length that sort between them. It keeps the letters that
 * both ends start and finish with, and where the ends have only digits between those, so does it.
 */
typedef struct {
    NtSelectorKind kind;
    NtSerial first;
    /* Of a range: its ends differ only from `open_from` up to `open_to`. */
    NtSerial last;
    guint8 open_from, open_to;
    gboolean is_numeric;
} NtSelector;

enum {
    NT_SELECTOR_TEXT_BYTES = 2 * NT_SERIAL_TEXT_BYTES + 1
};

/* Reads a serial, a pattern, or FIRST..LAST (with "~" too). The message gives the cause alone. */
gboolean nt_selector_parse(NtSlice text, NtSelector *selector, GError **error);
/* Reads a prefix or a suffix. */
gboolean nt_selector_parse_end(NtSlice text, NtSelectorKind kind, NtSelector *selector,
                               GError **error);
/* The normal spelling of a serial, a pattern or a range. */
gsize nt_selector_format(const NtSelector *selector, char out[NT_SELECTOR_TEXT_BYTES]);

/* NT_MATCH_EXACT for a fully read capture in the set, NT_MATCH_POSSIBLE for a partly read one that
 * may be in it, or NT_MATCH_NONE. */
NtMatch nt_selector_match(const NtSelector *selector, const NtSerial *capture);

/* Whether a capture is in the set whatever its unread characters are. */
gboolean nt_selector_surely_holds(const NtSelector *selector, const NtSerial *capture);
