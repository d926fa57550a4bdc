/* map.c: open addressing with linear probing. */
#include "base/map.h"

#include "base/text.h"

static qr_map_slot *find_slot(const qr_map *map, const char *key)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    unsigned char case_bit = map->caseless ? 0x20 : 0;
    for (const char *c = key; *c; c++)
        hash = (hash ^ ((unsigned char)*c | case_bit)) * 0x100000001b3;
    for (size_t at = hash ^ (hash >> 32);; at++) {
        qr_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || (map->caseless ? qr_equal_caseless : qr_equal)(slot->key, key))
            return slot;
    }
}

void *qr_map_get(const qr_map *map, const char *key)
{
    return map->count ? find_slot(map, key)->value : NULL;
}

static void grow(qr_arena *arena, qr_map *map)
{
    qr_map larger = *map;
    larger.capacity = QR_MAX(map->capacity * 2, 16);
    larger.slots = QR_NEW_ARRAY(arena, qr_map_slot, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *find_slot(&larger, map->slots[i].key) = map->slots[i];
    *map = larger;
}

void **qr_map_at(qr_arena *arena, qr_map *map, const char *key)
{
    if (map->count * 2 >= map->capacity)
        grow(arena, map);
    qr_map_slot *slot = find_slot(map, key);
    if (!slot->key) {
        slot->key = key;
        map->count++;
    }
    return &slot->value;
}
