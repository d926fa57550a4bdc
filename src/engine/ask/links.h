/* links.h: how strongly the question speaks of each table and column. */
#pragma once

#include "catalog/catalog.h"
#include "catalog/words.h"

#define QR_LINKED 0.6 /* a strength from which a name counts as mentioned */

/* A bit for each of the question's first 64 words. */
typedef uint64_t qr_word_set;

typedef struct {
    const qr_table *table;
    const qr_column *column; /* NULL for the table itself */
    const char *name;
    double strength;   /* 0 to 1 */
    qr_word_set words; /* that it accounts for */
    bool key;
    double table_strength;
    bool label;  /* what its table's rows are called by */
    bool valued; /* it holds a value that the question mentions */
} qr_link;

typedef struct {
    qr_words words;
    const char *said; /* the question and its hint, folded */
    bool english;     /* only then do the words say anything about what is absent */
    bool namesakes;   /* some column that is mentioned has a name that another table uses too */
    int most_outputs; /* how many things the question can be listing */
    const qr_table
        *subject;        /* whose rows are asked for, as in "which track" or "the longest track" */
    bool hinted;         /* a hint may call for anything */
    qr_word_set naming;  /* words that clearly name a table or a column */
    qr_word_set outputs; /* words in the parts that say what to show */
    QR_LIST(qr_link) all;
} qr_links;

/* `hint` may be NULL. */
const qr_links *qr_links_find(qr_arena *arena, const qr_catalog *catalog, qr_tables tables,
                              const char *question, const char *hint, qr_matches matches);
/* 0 for what is not among the tables. `column` may be NULL. */
double qr_link_strength(const qr_links *links, const qr_table *table, const qr_column *column);
bool qr_is_label(qr_arena *arena, const qr_table *table, const qr_column *column);
/* The last name's column for the first name's, and the other way round; or NULL. */
const qr_column *qr_rest_of_name(qr_arena *arena, const qr_table *table, const char *column);
qr_word_set qr_words_within(const qr_links *links, qr_span span);
/* Orders the columns that hold one phrase's value: higher is likelier to be meant. */
double qr_match_rank(const qr_links *links, const qr_match *match);
