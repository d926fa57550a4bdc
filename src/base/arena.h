/* arena.h: memory that is released all at once, and lists that grow in it.
 *
 * Allocation never returns NULL. When an arena passes its limit, or the system has no memory, the
 * call unwinds to the innermost qr_protect on this thread, which fails with an ordinary error.
 * Code that holds anything else while it allocates (a lock, a file, a JSON tree) either hands it to
 * qr_arena_defer or has a qr_protect of its own. One thread uses an arena at a time.
 */
#pragma once

#include "base/error.h"

#define QR_KIB ((size_t)1 << 10)
#define QR_MIB ((size_t)1 << 20)
#define QR_GIB ((size_t)1 << 30)
#define QR_COUNT(array) (sizeof(array) / sizeof *(array))
#define QR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define QR_MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct {
    struct qr_block *blocks;
    struct qr_deferred *deferred;
    char *next, *end;
    size_t used_bytes, limit_bytes;
} qr_arena;

qr_arena qr_arena_make(size_t limit_bytes);
/* Runs what was deferred, last first, and frees everything. The arena can be used again. */
void qr_arena_release(qr_arena *arena);
/* A scratch arena that may be released at any time, and is released with its parent. */
qr_arena *qr_arena_child(qr_arena *parent);
void qr_arena_defer(qr_arena *arena, void (*release)(void *), void *thing);

/* Zeroed memory for `count` items. */
void *qr_alloc(qr_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define QR_NEW(arena, type) ((type *)qr_alloc(arena, 1, sizeof(type)))
#define QR_NEW_ARRAY(arena, type, count) ((type *)qr_alloc(arena, count, sizeof(type)))

/* Calls `work`, and turns exhausted memory inside it into QR_ERR_LIMIT or QR_ERR_MEMORY. */
QR_CHECKED bool qr_protect(bool (*work)(void *context, qr_error *err), void *context,
                           qr_error *err);
/* Unwinds as a failed allocation does: for a library that returned NULL. */
_Noreturn void qr_out_of_memory(void);

/* A zeroed list is empty. Pushing moves the items, so do not keep pointers to them meanwhile. */
#define QR_LIST(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }
#define QR_PUSH(arena, list, ...)                                                            \
    do {                                                                                     \
        __typeof__(*(list).items) qr_pushed = __VA_ARGS__;                                   \
        if ((list).count >= (list).capacity)                                                 \
            (list).items = qr_list_grow(arena, (list).items, (list).count, &(list).capacity, \
                                        sizeof *(list).items);                               \
        (list).items[(list).count++] = qr_pushed;                                            \
    } while (0)
/* Visits a pointer to each item. */
#define QR_EACH(item, list)                              \
    for (__typeof__(*(list).items) *item = (list).items; \
         item && item < (list).items + (list).count; item++)

void *qr_list_grow(qr_arena *arena, const void *items, size_t count, size_t *capacity, size_t size);

typedef QR_LIST(const char *) qr_strings;
