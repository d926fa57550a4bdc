/* steer_probe.c: one local model as a program for tests: a JSON request in, a JSON report out.
 *
 * Each of the request's "turns" has "system", "user" and "max_tokens", and may have "cancel_at", a
 * task or a piece of text. Its "guide" has "budget", "margin" (from the best reply to the bar),
 * "penalties" by the text that earns them, "drafts" by the text that they follow, and "firm".
 */
#include "base/files.h"
#include "base/json.h"
#include "model/model.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    json_t *request, *guide, *offers;
    qr_buffer streamed;
    atomic_bool cancelled;
    double best;
    int drafts;
} turn;

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* Case is style. */
static qr_verdict judge(void *context, const char *text, bool ended)
{
    const turn *t = context;
    qr_verdict verdict = {.meaning = ended};
    const char *part;
    json_t *penalty;
    json_object_foreach (json_object_get(t->guide, "penalties"), part, penalty)
        verdict.penalty += strstr(text, part) ? json_number_value(penalty) : 0;
    for (; *text; text++)
        verdict.meaning = verdict.meaning * 131 + tolower((unsigned char)*text);
    return verdict;
}

static qr_draft draft(void *context, const char *text)
{
    turn *t = context;
    t->drafts++;
    return (qr_draft){qr_json_text(json_object_get(t->guide, "drafts"), text),
                      json_is_true(json_object_get(t->guide, "firm"))};
}

static bool offer(void *context, qr_offer reply, double *bar, qr_error *err)
{
    turn *t = context;
    qr_json_append(t->offers, json_pack("[sf]", reply.text, reply.log_probability));
    t->best = fmax(t->best, reply.log_probability - judge(t, reply.text, true).penalty);
    *bar = t->best + number(t->guide, "margin");
    return !json_object_get(t->guide, "refuse") || qr_fail(err, QR_ERR_QUERY, "refused");
}

static void on_step(void *context, const char *task, uint64_t done, uint64_t total)
{
    (void)total;
    turn *t = context;
    if (done && qr_equal(task, qr_json_text(t->request, "cancel_at")))
        t->cancelled = true;
}

static void on_text(void *context, const char *text, size_t length)
{
    turn *t = context;
    qr_put_bytes(&t->streamed, text, length);
    on_step(t, qr_copy_bytes(t->streamed.arena, text, length), 1, 0);
}

static json_t *failure(const qr_error *err)
{
    return json_pack("{ss ss ss}", "error", qr_code_name(err->code), "message", err->message,
                     "hint", err->hint);
}

static json_t *take_turn(qr_arena *arena, qr_model *model, json_t *request)
{
    turn t = {request, json_object_get(request, "guide"), json_array(), {arena}, .best = -INFINITY};
    qr_message messages[] = {{QR_SYSTEM, qr_json_text(request, "system")},
                             {QR_USER, qr_json_text(request, "user")}};
    qr_guide guide = {judge, draft, offer, &t, (int)number(t.guide, "budget")};
    qr_prompt prompt = {.messages = {messages, QR_COUNT(messages)},
                        .stable_count = 1,
                        .max_tokens = (int)number(request, "max_tokens"),
                        .guide = t.guide ? &guide : NULL,
                        .stop = {&t.cancelled},
                        .progress = {.step = on_step, .context = &t},
                        .on_text = on_text,
                        .context = &t};
    qr_reply reply;
    qr_error err;
    json_t *report = qr_model_generate(model, arena, &prompt, &reply, &err)
                         ? json_pack("{ss sb}", "text", reply.text, "cut_off", reply.cut_off)
                         : failure(&err);
    json_object_update_new(report, json_pack("{so ss si si si si}", "offers", t.offers, "streamed",
                                             qr_buffer_text(&t.streamed), "drafts", t.drafts,
                                             "prompt", reply.prompt_tokens, "cached",
                                             reply.cached_tokens, "written", reply.reply_tokens));
    return report;
}

static bool run(qr_arena *arena, json_t *reports, qr_error *err)
{
    const char *input;
    json_t *request, *each;
    qr_model *model;
    if (!qr_file_read_text(arena, "-", QR_MIB, &input, err) ||
        !qr_json_parse(arena, input, strlen(input), "the request", &request, err) ||
        !qr_model_open(qr_json_text(request, "model"), (qr_stop){0}, (qr_progress){0}, &model, err))
        return false;
    size_t i;
    json_array_foreach (json_object_get(request, "turns"), i, each)
        qr_json_append(reports, take_turn(arena, model, each));
    qr_model_close(model);
    return true;
}

int main(void)
{
    qr_arena arena = qr_arena_make(QR_GIB);
    json_t *reports = qr_json_keep(&arena, json_array());
    qr_error err;
    if (!run(&arena, reports, &err))
        qr_json_append(reports, failure(&err));
    json_dumpf(reports, stdout, JSON_COMPACT);
    qr_arena_release(&arena);
    return 0;
}
