/* The options that narrow a query, for a command's list. */
#pragma once

/* clang-format off */
#define NT_PERIOD_OPTIONS \
    {"from", "TIME", "From this time or date on, such as 2024-05-01 or \"2024-05-01 09:30\""}, \
    {"to", "TIME", "Up to this time, or to the end of this date"}

#define NT_FILTER_OPTIONS \
    NT_PERIOD_OPTIONS, \
    {"device", "NAME", "Only this device"}, \
    {"branch", "NAME", "Only this branch"}, \
    {"currency", "CODE", "Only this currency"}, \
    {"value", "N", "Only notes of this value"}, \
    {"verdict", "VERDICT...", "Only these: genuine, suspect, counterfeit, unfit, unrecognised"}, \
    {"event", "EVENT...", "Only these: deposit, withdrawal, count, sort, load, unload and so on"}
/* clang-format on */
