/* links.c: matching a question's words with names, through plurals, abbreviations and run-together
 * words ("deptname" is "department name"). */
#include "engine/ask/links.h"

#include <math.h>
#include <string.h>

enum {
    MAX_WORDS = 64,
    MAX_COMPOUND_BYTES = 32,
};

typedef struct {
    double score;
    qr_word_set words;
} evidence;

typedef struct {
    qr_arena *arena;
    qr_words question;
    const char *singular[MAX_WORDS];
    qr_word_set meaningful;
} linker;

/* Everyday words that imply an attribute without naming it. */
static const struct {
    qr_word_list said, meant;
} implied[] = {
    {" old older oldest young younger youngest aged born ", " age birth birthday dob born year "},
    {" expensive cheap cheaper cheapest costly priced pay paid spend spent spending revenue sale ",
     " price cost amount total fee revenue "},
    {" sold selling bought ordered ", " quantity qty sale unit "},
    {" earn earning earner paid ", " salary income wage earning "},
    {" heavy heavier heaviest light lighter lightest weigh weighing ", " weight "},
    {" tall taller tallest short shorter shortest high highest ", " height elevation altitude "},
    {" long longer longest short shorter shortest ",
     " length duration minute second millisecond hour distance "},
    {" big bigger biggest large larger largest small smaller smallest ", " size area capacity "},
    {" when recent recently latest earliest newest first last before after since month year day "
     "week "
     "today yesterday monthly yearly daily ",
     " date time year created datetime timestamp "},
    {" where located live living place ", " city location address country state place "},
    {" person people inhabitant resident populous populated ", " population "},
    {" male female man men woman girl boy gender ", " sex gender "},
    {" nation nationality country ", " country nationality citizenship "},
    {" who called named name titled ", " name title "},
    {" rated best worst ", " rating score star rank "},
    {" kind sort category type ", " type category "},
    {" average ", " mean avg "},
    {" many count number ", " num number count total quantity "},
};

static size_t shared_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* "desc" for description, "qty" for quantity, "dept" for department. */
static bool abbreviates(const char *part, const char *word)
{
    size_t length = strlen(part), shared = shared_length(part, word);
    if (length < 3 || length >= strlen(word) || !shared)
        return false;
    if (strpbrk(part + shared, "aeiou"))
        return false;
    for (part += shared, word += shared; *part && (word = strchr(word, *part)); part++)
        word++;
    return !*part;
}

/* Whether the words from `at` on start with these letters: "mpg" for miles per gallon. */
static bool is_acronym(const linker *l, const char *part, size_t at)
{
    size_t length = strlen(part);
    for (size_t i = 0; i < length; i++)
        if (at + i >= l->question.count || l->question.items[at + i].text[0] != part[i])
            return false;
    return length >= 2 && !qr_equal(part, "id") && !l->question.items[at].common &&
           !l->question.items[at + length - 1].common;
}

static const char *word_after(const linker *l, size_t at)
{
    return at + 1 < l->question.count ? l->question.items[at + 1].text : "";
}

static bool is_year(const char *word)
{
    return strspn(word, "0123456789") == 4 &&
           (qr_starts_with(word, "19") || qr_starts_with(word, "20"));
}

/* Covers a run-together name with the starts of the question's words and the table's. */
static evidence match_compound(const linker *l, const char *part, const char *table_name)
{
    size_t length = strlen(part);
    evidence best[MAX_COMPOUND_BYTES + 1] = {0}; /* for each tail; `score` counts letters */
    if (length < 4 || length > MAX_COMPOUND_BYTES)
        return best[0];
    for (size_t at = length; at-- > 0;) {
        best[at] = best[at + 1];
        size_t own = at ? 0 : shared_length(part, table_name);
        if (own >= 3 && own < length && best[own].words)
            best[at] = (evidence){best[own].score + own, best[own].words};
        for (size_t i = 0; i < l->question.count; i++) {
            const char *word = l->question.items[i].text;
            size_t shared = shared_length(part + at, word);
            /* "fname": an initial, then the next word, or the one after "and last". */
            bool initial =
                shared && i + 1 < MAX_WORDS &&
                best[at + 1].words >> (i + 1) & (qr_equal(word_after(l, i), "and") ? 7 : 1);
            for (size_t piece = shared; piece && l->meaningful >> i & 1; piece--) {
                bool enough = piece >= 4 || (piece >= 2 && piece >= strlen(l->singular[i])) ||
                              (piece == 3 && at + piece < length) || (piece == 1 && initial);
                if (enough && best[at + piece].score + piece > best[at].score)
                    best[at] = (evidence){best[at + piece].score + piece,
                                          best[at + piece].words | (qr_word_set)1 << i};
            }
        }
    }
    double share = best[0].score / length;
    return share < 0.5 ? (evidence){0} : (evidence){share == 1 ? 0.95 : share * 0.6, best[0].words};
}

/* One way round or the other: "qty" and "quantity", "directed" and "directors". */
static bool is_short_form(const linker *l, const qr_word *part, const qr_word *word)
{
    return abbreviates(part->text, word->text) ||
           (!qr_word_asks(l->arena, word) && abbreviates(word->text, part->text)) ||
           (strlen(part->stem) >= 5 && qr_starts_with(word->text, part->stem));
}

static evidence match_part(const linker *l, const qr_word *part, const char *table_name)
{
    const char *singular = qr_word_singular(l->arena, part->text);
    evidence best = {0};
    for (size_t i = 0; i < l->question.count; i++) {
        const qr_word *word = &l->question.items[i];
        evidence found = {0, (qr_word_set)1 << i};
        if (qr_equal(l->singular[i], singular))
            found.score = 1;
        else if (!word->common && qr_equal(word->stem, part->stem))
            found.score = 0.9;
        else if (!word->common && is_short_form(l, part, word))
            found.score = 0.75;
        else if (is_acronym(l, part->text, i))
            found = (evidence){0.9, (((qr_word_set)1 << QR_MIN(strlen(part->text), 8)) - 1) << i};
        else if (is_year(word->text) && qr_word_listed(" year date ", singular))
            found.score = 0.55;
        for (size_t j = 0; !found.score && j < QR_COUNT(implied); j++)
            if (qr_word_listed(implied[j].meant, singular) &&
                (qr_word_listed(implied[j].said, word->text) ||
                 qr_word_listed(implied[j].said, l->singular[i])))
                found.score = 0.55;
        if (found.score > best.score)
            best = found;
        else if (found.score && found.score == best.score)
            best.words |= found.words;
    }
    evidence compound = best.score < 0.9 ? match_compound(l, singular, table_name) : best;
    return compound.score > best.score ? compound : best;
}

/* `table_name` is folded; parts of a column's name that repeat it need not be said. */
static evidence match_name(const linker *l, const char *name, const char *table_name)
{
    qr_words parts = qr_words_split(l->arena, name);
    double total = 0, matched = 0;
    qr_word_set words = 0;
    QR_EACH (part, parts) {
        evidence found = match_part(l, part, table_name);
        bool repeats = parts.count > 1 && strlen(part->stem) > 2 && strstr(table_name, part->stem);
        bool minor = part->common || qr_word_listed(" id code details ref tbl no num ", part->text);
        double weight = repeats || (parts.count > 1 && !part->text[1]) ? 0.2
                        : minor && parts.count > 1                     ? 0.4
                                                                       : 1;
        total += weight;
        matched += weight * found.score;
        words |= found.words;
    }
    return (evidence){total ? matched / total : 0, words};
}

bool qr_is_label(qr_arena *arena, const qr_table *table, const qr_column *column)
{
    const char *name = qr_lower(arena, column->name);
    return qr_ends_with(name, "name") || qr_ends_with(name, "title") ||
           qr_equal(qr_word_singular(arena, qr_lower(arena, table->name)), name);
}

const qr_column *qr_rest_of_name(qr_arena *arena, const qr_table *table, const char *column)
{
    const char *name = qr_lower(arena, column), *first = strstr(name, "first");
    const char *at = first ? first : strstr(name, "last");
    if (!at || !qr_ends_with(name, "name"))
        return NULL;
    return qr_table_column(table, qr_format(arena, "%.*s%s%s", (int)(at - name), name,
                                            first ? "last" : "first",
                                            at + strlen(first ? "first" : "last")));
}

static qr_link link_column(const linker *l, const qr_catalog *catalog, const qr_link *owner,
                           const qr_column *column)
{
    const qr_table *table = owner->table;
    evidence found = match_name(l, column->name, qr_fold(l->arena, table->name));
    qr_link link = {table,          column,      column->name,
                    found.score,    found.words, qr_is_key(table, column),
                    owner->strength};
    /* "Which singers" asks for their names. */
    link.label = qr_is_label(l->arena, table, column);
    if (link.label)
        link.strength = fmax(link.strength, 0.55 * owner->strength);
    const char *description = qr_catalog_profile(catalog, table, column)->description;
    qr_words described = description ? qr_words_split(l->arena, description) : (qr_words){0};
    QR_EACH (part, described) {
        for (size_t i = 0; !part->common && i < l->question.count; i++) {
            if (qr_equal(part->stem, l->question.items[i].stem) && !(owner->words >> i & 1)) {
                link.strength = fmax(link.strength, 0.55);
                link.words |= (qr_word_set)1 << i;
            }
        }
    }
    return link;
}

/* "Show the NAME and AGE of singers with the highest rank, and their COUNTRY." */
static qr_word_set find_outputs(const char *question, qr_words words)
{
    qr_word_set outputs = 0;
    bool inside = true, sorts = false;
    size_t named = 0;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i].text, *before = i ? words.items[i - 1].text : "";
        const char *gap = question + (i ? words.items[i - 1].where.end : 0);
        bool new_sentence = strchr(".?!;", *gap) && gap[0] && gap[1] == ' ';
        if (new_sentence ||
            qr_word_listed(" show list give return find what each per every also "
                           "along together well corresponding respective ",
                           word) ||
            (qr_word_listed(" their its his her the how ", word) &&
             (qr_equal(before, "and") || *gap == ','))) {
            named = inside && !new_sentence ? named : 0;
            inside = true;
        } else if (named &&
                   qr_word_listed(" with that who whose which where when have has had having "
                                  "than ordered sorted order is are was were whom ",
                                  word)) {
            inside = false;
        }
        named += !words.items[i].common;
        sorts |= qr_word_listed(" sort sorted order ordered rank ranked ", word);
        inside &= !(sorts && qr_equal(word, "by"));
        outputs |= (qr_word_set)inside << i;
    }
    return outputs;
}

static int count_listed(const char *question, qr_words words)
{
    int count = 1;
    QR_EACH (word, words) {
        bool comma = question[word->where.end] == ',' &&
                     !qr_starts_with(question + word->where.end, ", and ");
        count +=
            comma + qr_word_listed(
                        " and each per every by along together well respective corresponding full "
                        "details information who top their different ",
                        word->text);
    }
    return count;
}

qr_word_set qr_words_within(const qr_links *links, qr_span span)
{
    qr_word_set words = 0;
    for (size_t i = 0; i < links->words.count; i++)
        if (links->words.items[i].where.start < span.end &&
            span.start < links->words.items[i].where.end)
            words |= (qr_word_set)1 << i;
    return words;
}

/* "Budget" is half of budget_million, but if no other name has it, it means that one. */
static void promote_sole_claimant(qr_arena *arena, const qr_links *links, qr_link *link)
{
    qr_word_set own = link->column && link->strength >= 0.3 ? link->words : 0;
    QR_EACH (other, links->all)
        if (other != link && (other->strength >= link->strength || !other->column))
            own &= ~other->words;
    const char *name = qr_fold(arena, link->name);
    for (size_t i = 0; i < links->words.count; i++)
        if (own >> i & 1 && !qr_word_asks(arena, &links->words.items[i]) &&
            strstr(name, links->words.items[i].stem))
            link->strength = fmax(link->strength, 0.75);
}

/* The first thing named is a table, and nothing else is asked to be shown or counted. */
static const qr_table *find_subject(const qr_links *links)
{
    qr_word_set shown = links->naming & links->outputs, first = shown & -shown;
    const qr_table *subject = NULL;
    for (size_t i = 0; first >> i > 1; i++)
        if (qr_word_listed(" many much number count average total sum each per every ",
                           links->words.items[i].text))
            return NULL;
    QR_EACH (link, links->all)
        if (!link->column && link->strength > 0.9 && link->words & first)
            subject = link->table;
    QR_EACH (link, links->all)
        if (link->column && link->strength >= 0.74 && link->words & first << 1)
            return NULL; /* "track prices" */
    return links->most_outputs == 1 ? subject : NULL;
}

static void add_matches(qr_links *links, qr_matches matches)
{
    QR_EACH (match, matches) {
        qr_word_set words = qr_words_within(links, match->words);
        QR_EACH (link, links->all) {
            if (link->column == match->column) {
                link->strength = fmax(link->strength, 0.5 * match->score);
                link->valued |= match->score >= QR_LINKED;
                link->words |= words;
            }
        }
    }
}

const qr_links *qr_links_find(qr_arena *arena, const qr_catalog *catalog, qr_tables tables,
                              const char *question, const char *hint, qr_matches matches)
{
    const char *text = qr_format(arena, "%s\n%s", question, hint ? hint : "");
    linker l = {arena, qr_words_split(arena, text)};
    l.question.count = QR_MIN(l.question.count, MAX_WORDS);
    qr_links *links = QR_NEW(arena, qr_links);
    *links = (qr_links){.words = l.question, .said = qr_fold(arena, text), .hinted = hint && *hint};
    links->outputs = find_outputs(text, l.question);
    links->most_outputs = count_listed(text, l.question);
    for (size_t i = 0; i < l.question.count; i++) {
        const qr_word *word = &l.question.items[i];
        l.singular[i] = qr_word_singular(arena, word->text);
        l.meaningful |= (qr_word_set)!word->common << i;
        links->english |= strlen(word->text) > 2 && qr_word_asks(arena, word);
    }

    QR_EACH (table, tables) {
        evidence found = match_name(&l, (*table)->name, "");
        qr_link owner = {*table, NULL, (*table)->name, found.score, found.words};
        QR_PUSH(arena, links->all, owner);
        QR_EACH (column, (*table)->columns)
            QR_PUSH(arena, links->all, link_column(&l, catalog, &owner, column));
    }
    QR_EACH (link, links->all)
        promote_sole_claimant(arena, links, link);
    qr_word_set asked = qr_words_within(links, (qr_span){0, strlen(question)});
    QR_EACH (link, links->all)
        if (link->strength >= 0.74)
            links->naming |= link->words & l.meaningful & asked;
    links->subject = find_subject(links);
    QR_EACH (link, links->all)
        if (link->label && link->table == links->subject)
            link->strength = fmax(link->strength, 0.85);
    links->most_outputs += !!links->subject; /* a name may have two parts */
    add_matches(links, matches);
    QR_EACH (link, links->all)
        if (link->column && !link->key && (link->strength >= QR_LINKED || link->valued))
            QR_EACH (table, tables)
                links->namesakes |= *table != link->table && qr_table_column(*table, link->name) &&
                                    qr_link_strength(links, *table, NULL) > 0.3;
    return links;
}

double qr_link_strength(const qr_links *links, const qr_table *table, const qr_column *column)
{
    QR_EACH (link, links->all)
        if (link->table == table && link->column == column)
            return link->strength;
    return 0;
}

double qr_match_rank(const qr_links *links, const qr_match *match)
{
    return 4 * match->score + 0.02 * (match->words.end - match->words.start) +
           qr_link_strength(links, match->table, match->column) +
           qr_link_strength(links, match->table, NULL);
}
