/* shelf.c: a list of counted references, most lately used first. */
#include "engine/shelf.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define THING_BYTES (4 * QR_GIB)
#define WAIT_MS 1

typedef struct qr_shelved {
    struct qr_shelved *next;
    atomic_size_t holders;
    uint64_t serial;
    pthread_mutex_t making;
    atomic_bool made;
    qr_arena arena;
    void *thing;
    const char *version;
    char key[]; /* then the version */
} shelved;

struct qr_shelf {
    pthread_mutex_t lock; /* nothing unwinds or closes under it */
    shelved *first;
    size_t capacity;
    uint64_t last_serial;
};

static void let_go(void *context)
{
    shelved *entry = context;
    if (!entry || atomic_fetch_sub(&entry->holders, 1) > 1)
        return;
    qr_arena_release(&entry->arena);
    pthread_mutex_destroy(&entry->making);
    free(entry);
}

static void empty_shelf(void *context)
{
    qr_shelf *shelf = context;
    for (shelved *entry = shelf->first, *next; entry; entry = next) {
        next = entry->next;
        let_go(entry);
    }
    pthread_mutex_destroy(&shelf->lock);
}

qr_shelf *qr_shelf_make(qr_arena *arena, size_t capacity)
{
    qr_shelf *shelf = QR_NEW(arena, qr_shelf);
    *shelf = (qr_shelf){PTHREAD_MUTEX_INITIALIZER, .capacity = capacity};
    qr_arena_defer(arena, empty_shelf, shelf);
    return shelf;
}

static shelved *new_entry(qr_shelf *shelf, const qr_recipe *recipe)
{
    size_t key_bytes = strlen(recipe->key) + 1, version_bytes = strlen(recipe->version) + 1;
    shelved *entry = malloc(sizeof *entry + key_bytes + version_bytes);
    if (!entry)
        return NULL;
    *entry = (shelved){.holders = 1,
                       .serial = ++shelf->last_serial,
                       .making = PTHREAD_MUTEX_INITIALIZER,
                       .arena = qr_arena_make(THING_BYTES)};
    memcpy(entry->key, recipe->key, key_bytes);
    entry->version = memcpy(entry->key + key_bytes, recipe->version, version_bytes);
    return entry;
}

/* Unlinks the entry with this key or, from a full shelf without one, the last. */
static shelved *take_down(qr_shelf *shelf, const char *key)
{
    size_t count = 0;
    for (shelved **link = &shelf->first, *entry; (entry = *link); link = &entry->next)
        if (qr_equal(entry->key, key) || ++count == shelf->capacity) {
            *link = entry->next;
            return entry;
        }
    return NULL;
}

static shelved *hold_entry(qr_shelf *shelf, const qr_recipe *recipe)
{
    pthread_mutex_lock(&shelf->lock);
    shelved *old = take_down(shelf, recipe->key);
    bool current =
        old && qr_equal(old->key, recipe->key) && qr_equal(old->version, recipe->version);
    shelved *entry = current ? old : new_entry(shelf, recipe);
    if (entry) {
        entry->holders++;
        entry->next = shelf->first;
        shelf->first = entry;
    }
    pthread_mutex_unlock(&shelf->lock);
    if (!current)
        let_go(old);
    if (!entry)
        qr_out_of_memory();
    return entry;
}

typedef struct {
    const qr_recipe *recipe;
    shelved *entry;
} order;

static bool make_thing(void *context, qr_error *err)
{
    const order *job = context;
    return job->recipe->make(job->recipe->context, &job->entry->arena, &job->entry->thing, err);
}

/* A failure is not kept: the next borrower tries afresh. */
static bool make_once(shelved *entry, const qr_recipe *recipe, qr_stop stop, qr_error *err)
{
    while (pthread_mutex_trylock(&entry->making) != 0)
        if (!qr_stop_sleep(stop, WAIT_MS, err))
            return false;
    bool ok = entry->made || qr_protect(make_thing, &(order){recipe, entry}, err);
    if (!ok)
        qr_arena_release(&entry->arena);
    entry->made = ok;
    pthread_mutex_unlock(&entry->making);
    return ok;
}

bool qr_shelf_borrow(qr_shelf *shelf, const qr_recipe *recipe, qr_arena *borrower, qr_stop stop,
                     qr_loan *loan, qr_error *err)
{
    shelved *entry = hold_entry(shelf, recipe);
    qr_arena_defer(borrower, let_go, entry);
    if (!entry->made && !make_once(entry, recipe, stop, err))
        return false;
    *loan = (qr_loan){entry->thing, entry->serial, entry};
    return true;
}

void qr_loan_share(qr_loan loan, qr_arena *borrower)
{
    loan.entry->holders++;
    qr_arena_defer(borrower, let_go, loan.entry);
}
