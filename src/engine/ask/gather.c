/* gather.c: what the model is told about the database for one question.
 *
 * A schema that fits the budget is shown whole, so that the prompt's start never changes and stays
 * cached. A larger one is narrowed to the question, and a local model then has to read it afresh
 * each time, so it gets much less.
 */
#include "engine/ask/fit/fit.h"
#include "engine/ask/schema_text.h"

#include <string.h>

typedef struct {
    size_t whole_tokens;  /* the most for a whole schema */
    size_t narrow_tokens; /* the most for the tables picked for a question */
    size_t tables, columns;
} budget;

static budget budget_for(const qr_asking *asking)
{
    const qr_model_info *model = qr_model_describe(asking->model);
    budget room = model->hosted     ? (budget){24000, 12000, 30, 80}
                  : asking->steered ? (budget){2500, 330, 6, 10}
                                    : (budget){6000, 2500, 15, 40};
    if (qr_setting_text(asking->settings, "ask.schema_tokens"))
        room.whole_tokens = room.narrow_tokens =
            (size_t)qr_setting_number(asking->settings, "ask.schema_tokens");
    if (model->context_tokens) {
        room.whole_tokens = QR_MIN(room.whole_tokens, (size_t)model->context_tokens / 2);
        room.narrow_tokens = QR_MIN(room.narrow_tokens, room.whole_tokens);
    }
    return room;
}

/* How many of the shown tables, from the first, fit. */
static size_t count_fitting(const qr_asking *asking, size_t tokens)
{
    qr_buffer text = {asking->arena};
    for (size_t i = 0; i < asking->shown.count; i++) {
        qr_put_table(&text, asking, &asking->shown.items[i]);
        if (qr_estimate_tokens(text.length) > tokens)
            return i;
    }
    return asking->shown.count;
}

static bool show_whole(qr_asking *asking, budget room)
{
    QR_EACH (table, asking->schema->tables) {
        qr_shown_table shown = {table};
        QR_EACH (column, table->columns)
            QR_PUSH(asking->arena, shown.columns, column);
        QR_PUSH(asking->arena, asking->shown, shown);
    }
    asking->whole_schema = true;
    if (count_fitting(asking, room.whole_tokens) < asking->shown.count) {
        asking->whole_schema = false;
        asking->shown.count = 0;
    }
    return asking->whole_schema;
}

static bool show_relevant(qr_asking *asking, const char *question, budget room, qr_error *err)
{
    const qr_request *request = asking->request;
    qr_tables ranked;
    if (!qr_catalog_rank_tables(asking->catalog, asking->arena, question, room.tables,
                                request->stop, request->sink.progress, &ranked, err))
        return false;
    if (qr_equal(qr_setting_text(asking->settings, "ask.linker"), "model")) {
        qr_choices choices;
        if (!qr_catalog_choose_tables(asking->catalog, asking->arena, asking->model, question,
                                      ranked, request->stop, &choices, err))
            return false;
        QR_EACH (choice, choices)
            QR_PUSH(asking->arena, asking->shown, {choice->table, choice->columns});
    } else {
        QR_EACH (table, ranked)
            QR_PUSH(asking->arena, asking->shown,
                    {*table, qr_catalog_pick_columns(asking->catalog, asking->arena, *table,
                                                     question, room.columns)});
    }
    size_t fitting = count_fitting(asking, room.narrow_tokens);
    asking->shown.count = QR_MIN(asking->shown.count, QR_MAX(fitting, 1));
    return true;
}

static void match_values(qr_asking *asking)
{
    if (!qr_setting_flag(asking->settings, "ask.match_values"))
        return;
    qr_matches found =
        qr_catalog_match_values(asking->catalog, asking->arena, asking->request->text);
    QR_EACH (match, found)
        QR_EACH (shown, asking->shown)
            if (shown->table == match->table)
                QR_PUSH(asking->arena, asking->matches, *match);
}

bool qr_gather(qr_asking *asking, qr_error *err)
{
    qr_arena *arena = asking->arena;
    const qr_request *request = asking->request;
    if (!qr_source_catalog(&asking->source, &asking->catalog, err) ||
        !qr_date_today(arena, qr_setting_text(asking->settings, "time_zone"), &asking->today, err))
        return false;
    const char *said =
        qr_format(arena, "%s\n%s", request->text, request->hint ? request->hint : "");
    budget room = budget_for(asking);
    if (!show_whole(asking, room) && !show_relevant(asking, said, room, err))
        return false;
    match_values(asking);
    asking->periods = qr_periods_find(arena, request->text, asking->today,
                                      qr_setting_text(asking->settings, "week_start"));

    qr_tables tables = {0};
    QR_EACH (shown, asking->shown)
        QR_PUSH(arena, tables, shown->table);
    asking->links = qr_links_find(arena, asking->catalog, tables, request->text, request->hint,
                                  asking->matches);
    /* "Rock in the title" is not the genre Rock, but a small model copies what it is shown. */
    if (asking->steered && asking->matches.count &&
        qr_wording_has(arena, asking->links, QR_WORDING_PART)) {
        asking->matches.count = 0;
        asking->links = qr_links_find(arena, asking->catalog, tables, request->text, request->hint,
                                      asking->matches);
    }
    qr_find_stated(asking);
    return true;
}
