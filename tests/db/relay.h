/* relay.h: a TCP relay on loopback in front of a test server, to play a bad network. */
#pragma once

#include "base/text.h"

#include <stdatomic.h>

typedef struct {
    const char *url;         /* the same database, through the relay */
    atomic_bool is_silent;   /* connections stay open, and nothing passes */
    atomic_bool should_drop; /* close every connection once */
    atomic_int round_trips;
} relay;

/* Runs until the arena is released. */
relay *relay_start(qr_arena *arena, const char *url);
