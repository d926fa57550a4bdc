/* map.h: a hash table from strings to pointers, in an arena. A zeroed map is empty. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *key; /* NULL in a free slot */
    void *value;
} qr_map_slot;

typedef struct {
    qr_map_slot *slots;
    size_t count, capacity;
    bool caseless; /* keys ignore ASCII case; set it before the first qr_map_at */
} qr_map;

void *qr_map_get(const qr_map *map, const char *key);
/* Where the key's value is kept, NULL in a new entry; good until the next call. The key is not
 * copied. */
void **qr_map_at(qr_arena *arena, qr_map *map, const char *key);
