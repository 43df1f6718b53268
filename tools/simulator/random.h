/* SplitMix64: the same numbers on every machine, and cheap enough to call for each note. */
#pragma once

#include <glib.h>

static inline guint64 sim_mix(guint64 value)
{
    value = (value ^ value >> 30) * G_GUINT64_CONSTANT(0xBF58476D1CE4E5B9);
    value = (value ^ value >> 27) * G_GUINT64_CONSTANT(0x94D049BB133111EB);
    return value ^ value >> 31;
}

static inline guint64 sim_random(guint64 *state)
{
    return sim_mix(*state += G_GUINT64_CONSTANT(0x9E3779B97F4A7C15));
}

static inline guint sim_below(guint64 *state, guint bound)
{
    return (guint)((sim_random(state) >> 32) * bound >> 32);
}
