/* engine.h: everything that querent does, for every front end. */
#pragma once

#include "base/settings.h"
#include "db/db.h"
#include "sql/policy.h"

#define QR_MAX_QUESTION_BYTES (8 * QR_KIB)
#define QR_REQUEST_BYTES QR_GIB /* the limit for a request's arena */

/* Holds the settings, and the models, databases and catalogs that requests have opened. */
typedef struct qr_engine qr_engine;

typedef struct {
    const char *config_path; /* NULL for the usual one, which need not exist */
    qr_pairs overrides;      /* settings given on the command line, by dotted name */
} qr_engine_options;

QR_CHECKED bool qr_engine_open(const qr_engine_options *options, qr_engine **engine, qr_error *err);
/* Requests must have ended, but their arenas may be released later. */
void qr_engine_close(qr_engine *engine);
/* The general settings, without any database's own. */
const qr_settings *qr_engine_settings(const qr_engine *engine);

/* A zeroed caller is refused: an unrestricted one says so. */
typedef struct {
    bool unrestricted;
    const char *role;
    qr_pairs attributes;
} qr_caller;

/* Where a request reports as it goes. A zeroed one is silent. */
typedef struct {
    qr_progress progress; /* stages are steps with no total; its context serves the rest too */
    /* The SQL as the model writes it. `attempt` counts from 1, and each starts afresh. */
    void (*sql_text)(void *context, int attempt, const char *text, size_t length);
    /* Asks the person for a database's password; NULL when there is nobody to ask. */
    const char *(*password)(void *context, qr_arena *arena, const char *database, qr_stop stop);
} qr_sink;

typedef struct {
    qr_caller caller;
    qr_stop stop;
    qr_sink sink;
    const char *database; /* a saved name, a file or a URL; NULL for the default */
    const char *text;     /* the question, or the SQL */
    const char *hint;     /* or NULL */
    bool check_only;      /* find and check the SQL, but return no rows */
} qr_request;

typedef enum {
    QR_ANSWERED,
    QR_DECLINED,
    QR_FAILED, /* shown as "error" */
} qr_status;

/* One query that was tried for a question. */
typedef struct {
    const char *reply; /* as the model wrote it */
    const char *sql;   /* after repair; NULL when the reply held none */
    qr_strings repairs;
    qr_code code;      /* QR_OK when it ran */
    const char *error; /* or NULL */
    double score;      /* against the other attempts; higher is better */
} qr_attempt;

typedef struct {
    const char *stage;
    double ms;
} qr_timing;

typedef struct {
    qr_status status;
    const char *database; /* its name, never a secret */
    const char *model;    /* NULL when none was used */
    const char *sql;      /* or NULL */
    qr_result result;
    const char *text; /* the answer in words, or NULL */
    qr_strings warnings;
    qr_error error;    /* when failed or declined; `where` points into `sql` */
    double confidence; /* the estimated chance that it is right; negative when there is none */
    bool confident;
    qr_strings doubts;  /* why it may be wrong */
    const char *prompt; /* the first one, as text, for traces */
    QR_LIST(qr_attempt) attempts;
    int corrections; /* times that an error went back to the model */
    int prompt_tokens, cached_tokens, reply_tokens;
    QR_LIST(qr_timing) timings;
} qr_answer;

/* A URL without its password; other text stays as it is. */
const char *qr_url_shown(qr_arena *arena, const char *url);
/* Refuses a question that is empty, too long or not UTF-8. */
QR_CHECKED bool qr_question_check(const char *question, qr_error *err);

/* These always fill the answer, in `arena`, and return whether its status is QR_ANSWERED. */
bool qr_ask(qr_engine *engine, qr_arena *arena, const qr_request *request, qr_answer *answer);
bool qr_run_sql(qr_engine *engine, qr_arena *arena, const qr_request *request, qr_answer *answer);

/* A failed answer, for an error that came before there was one. Every error gets a hint. */
qr_answer qr_answer_failure(const qr_error *err);

/* The answer object that every interface shares, plus the members of `extra` (may be NULL). */
void qr_put_answer(qr_buffer *out, const qr_answer *answer, const json_t *extra);
