/* shelf.h: things that are costly to make, kept between requests and shared by threads.
 *
 * A thing lives in an arena of its own, for as long as the shelf or any borrower holds it. So one
 * that is outdated can be replaced while requests still use it.
 */
#pragma once

#include "base/stop.h"
#include "base/text.h"

typedef struct qr_shelf qr_shelf;

/* Builds a thing in `arena`, deferring to it whatever must be closed. It copies what it keeps from
 * `context`. */
typedef bool (*qr_maker)(void *context, qr_arena *arena, void **thing, qr_error *err);

typedef struct {
    const char *key;
    const char *version; /* a thing kept under the same key with another version is replaced */
    qr_maker make;
    void *context;
} qr_recipe;

typedef struct {
    void *thing;
    uint64_t serial; /* tells it from all else that this shelf ever held */
    struct qr_shelved *entry;
} qr_loan;

/* The shelf lasts as long as `arena`. Past `capacity`, it lets go of what was used least lately. */
qr_shelf *qr_shelf_make(qr_arena *arena, size_t capacity);
/* Lends the thing to `borrower`, making it if need be while others who want it wait. */
QR_CHECKED bool qr_shelf_borrow(qr_shelf *shelf, const qr_recipe *recipe, qr_arena *borrower,
                                qr_stop stop, qr_loan *loan, qr_error *err);
/* Lends the same thing to another arena: for a thing that points into another. */
void qr_loan_share(qr_loan loan, qr_arena *borrower);
