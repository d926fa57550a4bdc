/* search.c: best-first search over replies.
 *
 * A path is written greedily to its end, and each close runner-up on the way is kept as a fork.
 * Unlike a beam, this costs nothing extra when the first reply is good, and a path that runs into
 * heavy penalties is set aside rather than pressed on with. Without a guide there is one path.
 */
#include "model/search.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

#define FORK_WINDOW 9.0   /* runners-up farther behind than this are forgotten */
#define USUAL_REST 2.0    /* the most that the rest of a reply is expected to cost */
#define SET_ASIDE_GAP 5.0 /* how far a path may fall behind the best fork */
#define FIRM_SLACK 5.0    /* how much the model must prefer another token to a firm draft */
#define ESCAPES_NEXT 0.9  /* how a fork's chance to avoid a penalty fades with each token */
#define ESCAPES_OMISSION 0.7
#define ECHO_TOKENS 3 /* drafted at a time from an earlier path */

typedef struct {
    qr_token_ids tokens; /* the prompt's, then the reply's */
    qr_buffer text;
    double log_probability;
    qr_verdict verdict;
    bool ended;
    QR_LIST(double) rises; /* of the penalty, at each token of the reply */
} path;

/* A way to go on from a point in a path. */
typedef struct {
    qr_token_id token;
    double log_probability; /* of this token and all that mean the same */
    qr_verdict verdict;
} option;

typedef struct {
    const path *from;
    size_t token_count, text_length;
    double before; /* the path's log probability at that point */
    double after;  /* the same, once it had taken its own token */
    option option;
    bool used;
} fork_point;

typedef struct {
    qr_runtime *runtime;
    qr_arena *arena;
    const qr_prompt *prompt;
    const qr_guide *guide;
    qr_reply *reply;
    size_t prompt_count, streamed_length;
    QR_LIST(path *) paths;
    QR_LIST(fork_point) forks;
    double bar;
    int budget_tokens;
    bool offered;
} search;

static int budget_of(const qr_prompt *prompt)
{
    return prompt->guide ? prompt->guide->budget_tokens : 0;
}

size_t qr_search_room(const qr_prompt *prompt)
{
    if (!prompt->guide)
        return prompt->max_tokens;
    /* A whole path may be set aside for another, and each slot may hold a rejected draft. */
    return 2 * prompt->max_tokens + 4 * budget_of(prompt) + QR_SLOTS * QR_MAX_OUTPUTS;
}

static double worth(const option *choice)
{
    return choice->log_probability - choice->verdict.penalty;
}

static qr_verdict judge(search *s, path *p, qr_token_id token)
{
    bool ended = qr_runtime_is_end(s->runtime, token);
    if (!s->guide)
        return (qr_verdict){.complete = ended};
    size_t length = p->text.length;
    if (!ended)
        qr_runtime_put_piece(s->runtime, &p->text, token);
    qr_verdict verdict = s->guide->judge(s->guide->context, qr_buffer_text(&p->text), ended);
    qr_buffer_cut(&p->text, length);
    verdict.complete |= ended;
    return verdict;
}

static void stream(search *s, const path *p)
{
    if (!s->prompt->on_text || p != s->paths.items[0])
        return;
    const char *fresh = qr_buffer_text(&p->text) + s->streamed_length;
    size_t length = p->text.length - s->streamed_length;
    /* A token can end in the middle of a character. */
    if (!length || !qr_utf8_valid(fresh, length))
        return;
    s->prompt->on_text(s->prompt->context, fresh, length);
    s->streamed_length = p->text.length;
}

static void take(search *s, path *p, option choice)
{
    QR_PUSH(s->arena, p->tokens, choice.token);
    if (!qr_runtime_is_end(s->runtime, choice.token))
        qr_runtime_put_piece(s->runtime, &p->text, choice.token);
    p->log_probability += choice.log_probability;
    QR_PUSH(s->arena, p->rises, choice.verdict.penalty - p->verdict.penalty);
    p->verdict = choice.verdict;
    p->ended = choice.verdict.complete;
    s->reply->reply_tokens++;
    s->budget_tokens -= p != s->paths.items[0];
    stream(s, p);
}

static option sample(search *s, path *p, const qr_prediction *prediction)
{
    const qr_guess *best = &prediction->guesses[0];
    double best_key = -INFINITY;
    for (size_t i = 0; s->prompt->temperature > 0 && i < QR_GUESSES; i++) {
        double uniform = (randombytes_random() + 0.5) / 4294967296.0; /* the Gumbel-max trick */
        double key =
            prediction->guesses[i].log_probability / s->prompt->temperature - log(-log(uniform));
        if (key > best_key) {
            best_key = key;
            best = &prediction->guesses[i];
        }
    }
    return (option){best->token, best->log_probability, judge(s, p, best->token)};
}

/* Judges the tokens that could matter, and pools those that mean the same. */
static size_t list_options(search *s, path *p, const qr_prediction *prediction, option *options)
{
    size_t count = 0;
    double best = -INFINITY;
    for (const qr_guess *choice = prediction->guesses; choice < prediction->guesses + QR_GUESSES;
         choice++) {
        if (choice->log_probability - p->verdict.penalty < best - FORK_WINDOW)
            break;
        option next = {choice->token, choice->log_probability, judge(s, p, choice->token)};
        option *same = options;
        while (same < options + count && (same->verdict.meaning != next.verdict.meaning ||
                                          same->verdict.penalty != next.verdict.penalty))
            same++;
        if (same == options + count)
            options[count++] = next;
        else
            same->log_probability = log(exp(same->log_probability) + exp(next.log_probability));
        best = fmax(best, worth(same));
    }
    return count;
}

static void keep_fork(search *s, const path *p, option choice, double taken)
{
    QR_PUSH(s->arena, s->forks,
            {p, p->tokens.count, p->text.length, p->log_probability, p->log_probability + taken,
             choice});
}

static option choose(search *s, path *p, const qr_prediction *prediction)
{
    option options[QR_GUESSES], *best = options;
    size_t count = list_options(s, p, prediction, options);
    double style_mass = 0;
    for (size_t i = 0; i < count; i++) {
        best = worth(&options[i]) > worth(best) ? &options[i] : best;
        if (options[i].verdict.meaning == p->verdict.meaning)
            style_mass += exp(options[i].log_probability);
    }
    /* A token that adds no meaning is free when taken, and out of the running otherwise. */
    bool style = best->verdict.meaning == p->verdict.meaning;
    option chosen = *best;
    double lift = style ? 0 : -log1p(-fmin(style_mass, 0.99));
    chosen.log_probability = style ? 0 : fmin(chosen.log_probability + lift, 0);
    for (option *other = options; other < options + count; other++) {
        if (other == best || other->verdict.meaning == p->verdict.meaning ||
            worth(other) < worth(best) - FORK_WINDOW)
            continue;
        option runner_up = *other;
        runner_up.log_probability = fmin(other->log_probability + lift, 0);
        keep_fork(s, p, runner_up, chosen.log_probability);
    }
    return chosen;
}

static bool tolerates(const qr_prediction *prediction, qr_token_id token)
{
    for (size_t i = 0; i < QR_GUESSES; i++)
        if (prediction->guesses[i].token == token)
            return prediction->guesses[i].log_probability >=
                   prediction->guesses[0].log_probability - FIRM_SLACK;
    return false;
}

/* Replies to one question mostly differ in a few words: propose what an earlier one said next. */
static void echo_earlier(search *s, const path *p, qr_token_ids *draft)
{
    size_t longest = 1, start = 0;
    const path *source = NULL;
    QR_EACH (earlier, s->paths) {
        qr_token_ids old = (*earlier)->tokens;
        /* Up to where they part, the old path's next token is the one that was turned down. */
        for (size_t at = qr_tokens_shared(old, p->tokens) + 1; at < old.count; at++) {
            size_t run = 0;
            while (at - run > s->prompt_count && run < p->tokens.count &&
                   old.items[at - run - 1] == p->tokens.items[p->tokens.count - run - 1])
                run++;
            if (run > longest) {
                longest = run;
                source = *earlier;
                start = at;
            }
        }
    }
    /* Nothing follows a path's last token, so it needs no prediction. */
    for (size_t i = 0; source && i < ECHO_TOKENS && start + i + 1 < source->tokens.count; i++)
        QR_PUSH(s->arena, *draft, source->tokens.items[start + i]);
}

/* Finds the tokens that would follow. Returns whether they are firm. */
static bool make_draft(search *s, const path *p, qr_token_ids *draft)
{
    if (!s->guide || !qr_runtime_rewinds(s->runtime))
        return false;
    qr_draft proposal = s->guide->draft(s->guide->context, qr_buffer_text(&p->text));
    if (proposal.text) {
        qr_runtime_tokenize(s->runtime, s->arena, proposal.text, draft);
        /* Some tokenisers put a space before any text. */
        qr_buffer spelled = {s->arena};
        QR_EACH (token, *draft)
            qr_runtime_put_piece(s->runtime, &spelled, *token);
        if (qr_equal(spelled.bytes, proposal.text)) {
            draft->count = QR_MIN(draft->count, QR_MAX_OUTPUTS - 1);
            return proposal.firm;
        }
        draft->count = 0;
    }
    echo_earlier(s, p, draft);
    return false;
}

/* One pass through the model: takes a token, and as much of a draft as holds. */
static bool step(search *s, path *p, qr_error *err)
{
    qr_token_ids draft = {0};
    bool firm = make_draft(s, p, &draft);
    QR_EACH (token, draft)
        QR_PUSH(s->arena, p->tokens, *token);
    qr_prediction predictions[QR_MAX_OUTPUTS];
    double start_ms = qr_now_ms();
    if (!qr_runtime_predict(s->runtime, (s->paths.count - 1) % QR_SLOTS, p->tokens, draft.count + 1,
                            s->prompt->stop, predictions, err))
        return false;
    *(s->reply->reply_tokens ? &s->reply->reply_ms : &s->reply->prompt_ms) +=
        qr_now_ms() - start_ms;
    p->tokens.count -= draft.count;

    for (size_t i = 0; i <= draft.count && !p->ended; i++) {
        option next;
        if (firm && i < draft.count && tolerates(&predictions[i], draft.items[i]))
            next = (option){draft.items[i], 0, judge(s, p, draft.items[i])};
        else
            next = (s->guide ? choose : sample)(s, p, &predictions[i]);
        take(s, p, next);
        if (i < draft.count && next.token != draft.items[i])
            break;
    }
    return true;
}

/* A reply that forks far ahead of a penalty will probably run into it again. One that came at the
 * very end is for something left out, which could go anywhere. */
static double penalty_ahead(const fork_point *fork)
{
    const path *p = fork->from;
    double expected = 0, escapes = 1;
    for (size_t i = p->rises.count - (p->tokens.count - fork->token_count); i < p->rises.count;
         i++) {
        bool last = p->ended && i + 1 == p->rises.count;
        expected += p->rises.items[i] * (1 - (last ? fmax(escapes, ESCAPES_OMISSION) : escapes));
        escapes *= ESCAPES_NEXT;
    }
    return fmax(expected, 0);
}

/* The score that a fork's reply may be hoped to reach. */
static double promise(const fork_point *fork)
{
    double score = fork->before + worth(&fork->option);
    if (fork->option.verdict.complete)
        return score;
    return score - fmin(fork->after - fork->from->log_probability, USUAL_REST) -
           penalty_ahead(fork);
}

static fork_point *best_fork(const search *s)
{
    fork_point *best = NULL;
    QR_EACH (fork, s->forks)
        if (!fork->used && (!best || promise(fork) > promise(best)))
            best = fork;
    return best;
}

/* While no reply has been of any use, the search may spend more. */
static int overdraft(const search *s)
{
    return s->bar == -INFINITY && qr_runtime_rewinds(s->runtime) ? budget_of(s->prompt) : 0;
}

static bool has_fallen_behind(const search *s, const path *p)
{
    double score = p->log_probability - p->verdict.penalty;
    if (s->offered)
        return score < s->bar || s->budget_tokens < -overdraft(s) - budget_of(s->prompt) / 2;
    const fork_point *rival = best_fork(s);
    return s->budget_tokens > 0 && rival && score < promise(rival) - SET_ASIDE_GAP;
}

static bool follow(search *s, path *p, qr_error *err)
{
    while (!p->ended && p->tokens.count - s->prompt_count < (size_t)s->prompt->max_tokens) {
        if (has_fallen_behind(s, p)) {
            QR_PUSH(s->arena, s->forks,
                    {p,
                     p->tokens.count,
                     p->text.length,
                     p->log_probability,
                     p->log_probability,
                     {.token = -1, .verdict = p->verdict}});
            return true;
        }
        if (!step(s, p, err))
            return false;
    }
    char *text = qr_copy(s->arena, qr_buffer_text(&p->text));
    qr_utf8_scrub(text, p->text.length);
    if (!s->offered) {
        s->reply->text = text;
        s->reply->cut_off = !p->ended;
    }
    if (!s->guide || !p->ended)
        return true;
    s->offered = true;
    return s->guide->offer(s->guide->context, (qr_offer){text, p->log_probability}, &s->bar, err);
}

static path *start_path(search *s, qr_token_ids tokens, const char *text, size_t text_length)
{
    path *p = QR_NEW(s->arena, path);
    p->text.arena = s->arena;
    QR_EACH (token, tokens)
        QR_PUSH(s->arena, p->tokens, *token);
    qr_put_bytes(&p->text, text, text_length);
    QR_PUSH(s->arena, s->paths, p);
    return p;
}

/* The next path worth writing, or NULL. */
static path *take_fork(search *s)
{
    fork_point *fork = best_fork(s);
    if (!fork || promise(fork) < s->bar || (s->reply->cut_off && s->budget_tokens <= 0) ||
        (s->offered && s->budget_tokens <= -overdraft(s)))
        return NULL;
    fork->used = true;
    path *p = start_path(s, (qr_token_ids){fork->from->tokens.items, fork->token_count},
                         fork->from->text.bytes, fork->text_length);
    p->log_probability = fork->before;
    p->verdict = fork->option.verdict;
    if (fork->option.token >= 0) /* otherwise a path that was set aside goes on */
        take(s, p, fork->option);
    return p;
}

bool qr_search(qr_runtime *runtime, qr_arena *arena, const qr_prompt *prompt, qr_token_ids tokens,
               qr_reply *reply, qr_error *err)
{
    search s = {.runtime = runtime,
                .arena = arena,
                .prompt = prompt,
                .guide = prompt->guide,
                .reply = reply,
                .prompt_count = tokens.count,
                .bar = -INFINITY,
                .budget_tokens = qr_runtime_rewinds(runtime) ? budget_of(prompt) : 0};
    path *p = start_path(&s, tokens, "", 0);
    if (s.guide)
        p->verdict = s.guide->judge(s.guide->context, "", false);
    for (; p; p = take_fork(&s))
        if (!follow(&s, p, err))
            return false;
    return true;
}
