/* The options of commands that read people's files; lib/read/options.h takes them. */
#pragma once

/* clang-format off */
#define NT_ENCODING_OPTION \
    {"encoding", "NAME", "Of text that is not UTF-8, such as GB18030 or UTF-16"}
#define NT_READ_OPTIONS \
    NT_ENCODING_OPTION, \
    {"column", "FIELD=HEADER...", "Where a field is: a column's header, or its number from 1"}
/* clang-format on */
