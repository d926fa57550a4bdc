/* synonyms.c: places and their adjectives, in English. */
#include "catalog/value_index.h"

#define MIN_PLACE_BYTES 4

/* What the endings below cannot derive. Words are run together, as in the index. */
static const char *const irregular[][7] = {
    {"usa", "us", "unitedstates", "unitedstatesofamerica", "america", "american"},
    {"uk", "unitedkingdom", "greatbritain", "britain", "british"},
    {"uae", "unitedarabemirates", "emirati"},
    {"czechrepublic", "czechia", "czech"},
    {"netherlands", "holland", "dutch"},
    {"denmark", "danish"},
    {"england", "english"},
    {"finland", "finnish"},
    {"france", "french"},
    {"greece", "greek"},
    {"iceland", "icelandic"},
    {"ireland", "irish"},
    {"norway", "norwegian"},
    {"peru", "peruvian"},
    {"philippines", "filipino"},
    {"poland", "polish"},
    {"portugal", "portuguese"},
    {"scotland", "scottish"},
    {"spain", "spanish"},
    {"sweden", "swedish"},
    {"switzerland", "swiss"},
    {"thailand", "thai"},
    {"turkey", "turkiye", "turkish"},
    {"wales", "welsh"},
};

static const struct {
    const char *place, *adjective;
} endings[] = {
    {"a", "an"},     /* Asia */
    {"a", "ian"},    /* Canada */
    {"a", "ese"},    /* China */
    {"e", "ean"},    /* Europe */
    {"e", "ian"},    /* Ukraine */
    {"o", "an"},     /* Mexico */
    {"um", "an"},    /* Belgium */
    {"y", "ian"},    /* Italy */
    {"any", "an"},   /* Germany */
    {"", "ian"},     /* Brazil */
    {"", "ese"},     /* Japan */
    {"", "i"},       /* Iraq */
    {"th", "thern"}, /* North */
    {"st", "stern"}, /* West */
};

static void add_with_ending(qr_arena *arena, qr_strings *synonyms, const char *word,
                            const char *from, const char *to)
{
    size_t root_length = strlen(word) - strlen(from);
    if (qr_ends_with(word, from))
        QR_PUSH(arena, *synonyms, qr_format(arena, "%.*s%s", (int)root_length, word, to));
}

static void add_group(qr_arena *arena, qr_strings *synonyms, const char *word,
                      const char *const *group)
{
    bool belongs = false;
    for (const char *const *name = group; *name; name++)
        belongs = belongs || qr_equal(*name, word);
    for (const char *const *name = group; belongs && *name; name++)
        if (!qr_equal(*name, word))
            QR_PUSH(arena, *synonyms, *name);
}

qr_strings qr_place_synonyms(qr_arena *arena, const char *whole)
{
    qr_strings synonyms = {0};
    for (size_t i = 0; i < QR_COUNT(irregular); i++)
        add_group(arena, &synonyms, whole, irregular[i]);
    const char *singular = qr_word_singular(arena, whole);
    for (size_t i = 0; strlen(singular) >= MIN_PLACE_BYTES && i < QR_COUNT(endings); i++) {
        add_with_ending(arena, &synonyms, singular, endings[i].adjective, endings[i].place);
        add_with_ending(arena, &synonyms, singular, endings[i].place, endings[i].adjective);
    }
    return synonyms;
}
