/* arena.c: a bump allocator over a chain of blocks. */
#include "base/arena.h"

#include <assert.h>
#include <setjmp.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) && !defined(__SANITIZE_ADDRESS__)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif

/* Under AddressSanitizer each allocation is a block of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
#define SHARED_BLOCKS false
#else
#define SHARED_BLOCKS true
#endif

struct qr_block {
    struct qr_block *next;
    alignas(max_align_t) char bytes[];
};

struct qr_deferred {
    struct qr_deferred *next;
    void (*release)(void *);
    void *thing;
};

typedef struct {
    sigjmp_buf jump;
    qr_error *err;
} landing;

static _Thread_local landing *innermost;

bool qr_protect(bool (*work)(void *context, qr_error *err), void *context, qr_error *err)
{
    landing here = {.err = err};
    landing *outer = innermost;
    innermost = &here;
    if (sigsetjmp(here.jump, 0)) {
        innermost = outer;
        return false;
    }
    bool ok = work(context, err);
    innermost = outer;
    return ok;
}

void qr_out_of_memory(void)
{
    assert(innermost && "memory ran out outside qr_protect");
    qr_fail(innermost->err, QR_ERR_MEMORY, "out of memory");
    siglongjmp(innermost->jump, 1);
}

static _Noreturn void over_limit(const qr_arena *arena)
{
    assert(innermost && "an arena passed its limit outside qr_protect");
    qr_fail(innermost->err, QR_ERR_LIMIT, "this needs more than its %zu MiB of memory",
            arena->limit_bytes / QR_MIB);
    siglongjmp(innermost->jump, 1);
}

qr_arena qr_arena_make(size_t limit_bytes)
{
    return (qr_arena){.limit_bytes = limit_bytes};
}

void qr_arena_release(qr_arena *arena)
{
    for (struct qr_deferred *item = arena->deferred; item; item = item->next)
        item->release(item->thing);
    for (struct qr_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = qr_arena_make(arena->limit_bytes);
}

static char *add_block(qr_arena *arena, size_t bytes)
{
    if (bytes > arena->limit_bytes - arena->used_bytes)
        over_limit(arena);
    struct qr_block *block = calloc(1, sizeof *block + bytes);
    if (!block)
        qr_out_of_memory();
    block->next = arena->blocks;
    arena->blocks = block;
    arena->used_bytes += bytes;
    return block->bytes;
}

void *qr_alloc(qr_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > arena->limit_bytes)
        over_limit(arena);
    if (!SHARED_BLOCKS)
        return add_block(arena, bytes);

    bytes = (QR_MAX(bytes, 1) + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (bytes > (size_t)(arena->end - arena->next)) {
        size_t block_bytes = QR_MIN(QR_MAX(arena->used_bytes / 2, 8 * QR_KIB), QR_MIB);
        if (bytes > block_bytes / 4)
            return add_block(arena, bytes);
        arena->next = add_block(arena, block_bytes);
        arena->end = arena->next + block_bytes;
    }
    void *memory = arena->next;
    arena->next += bytes;
    return memory;
}

static bool add_deferred(void *context, qr_error *err)
{
    (void)err;
    qr_arena *arena = context;
    struct qr_deferred *item = QR_NEW(arena, struct qr_deferred);
    item->next = arena->deferred;
    arena->deferred = item;
    return true;
}

void qr_arena_defer(qr_arena *arena, void (*release)(void *), void *thing)
{
    qr_error err;
    if (!qr_protect(add_deferred, arena, &err)) {
        release(thing);
        if (err.code == QR_ERR_LIMIT)
            over_limit(arena);
        qr_out_of_memory();
    }
    arena->deferred->release = release;
    arena->deferred->thing = thing;
}

static void release_child(void *child)
{
    qr_arena_release(child);
}

qr_arena *qr_arena_child(qr_arena *parent)
{
    qr_arena *child = QR_NEW(parent, qr_arena);
    *child = qr_arena_make(parent->limit_bytes);
    qr_arena_defer(parent, release_child, child);
    return child;
}

void *qr_list_grow(qr_arena *arena, const void *items, size_t count, size_t *capacity, size_t size)
{
    size_t larger = QR_MAX(count * 2, 4);
    void *moved = qr_alloc(arena, larger, size);
    if (count)
        memcpy(moved, items, count * size);
    *capacity = larger;
    return moved;
}
