/* random.h: a seeded sequence that is the same on every machine. */
#pragma once

#include "base/arena.h"

typedef struct {
    uint64_t state;
} dice;

/* From 0 to `sides` - 1. */
static inline size_t roll(dice *d, size_t sides)
{
    d->state = d->state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(d->state >> 33) % sides;
}

static inline bool chance(dice *d, size_t percent)
{
    return roll(d, 100) < percent;
}

#define ONE_OF(d, array) ((array)[roll(d, QR_COUNT(array))])
