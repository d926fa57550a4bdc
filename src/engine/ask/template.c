/* template.c: reading and filling prompt files. */
#include "engine/ask/template.h"

#include "base/files.h"

#include <string.h>

extern const char qr_prompt_few_shot[], qr_prompt_zero_shot[], qr_prompt_reasoning[];

static bool read_source(qr_arena *arena, const char *name, const char **text, qr_error *err)
{
    static const qr_pair built_in[] = {{"few-shot", qr_prompt_few_shot},
                                       {"zero-shot", qr_prompt_zero_shot},
                                       {"reasoning", qr_prompt_reasoning}};
    for (size_t i = 0; i < QR_COUNT(built_in); i++) {
        if (qr_equal_caseless(name, built_in[i].name)) {
            *text = built_in[i].value;
            return true;
        }
    }
    return qr_file_read_text(arena, name, QR_MIB, text, err) ||
           qr_hint(err, "ask.prompt is few-shot, zero-shot, reasoning, or a UTF-8 prompt file.");
}

/* Each heading with its text. What comes before the first is a comment. */
static qr_pairs split_sections(qr_arena *arena, const char *text)
{
    qr_pairs sections = {0};
    qr_buffer body = {arena};
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        if (qr_starts_with(text, "==")) {
            const char *heading = qr_trim(arena, qr_copy_bytes(arena, text + 2, length - 2));
            QR_PUSH(arena, sections, {qr_lower(arena, heading), ""});
            body = (qr_buffer){arena};
        } else if (sections.count) {
            qr_putf(&body, "%.*s\n", (int)length, text);
            sections.items[sections.count - 1].value = body.bytes;
        }
        text += length + (qr_starts_with(text + length, "\r\n") ? 2 : text[length] != '\0');
    }
    QR_EACH (section, sections)
        section->value = qr_trim(arena, section->value);
    return sections;
}

static bool malformed(qr_error *err, const char *name, const char *problem, const char *section)
{
    qr_fail(err, QR_ERR_SETTINGS, "the prompt %s %s \"== %s\"", name, problem, section);
    return qr_hint(err, "Its sections are version, system, any pairs of user and assistant, "
                        "question and correction.");
}

static bool uses(qr_arena *arena, const qr_template *template, const char *variable)
{
    const char *mark = qr_format(arena, "{{%s}}", variable);
    return strstr(template->system, mark) || strstr(template->question, mark);
}

/* Without these, the model would answer blindly and nothing would say why. */
static bool check_variables(qr_arena *arena, const char *name, const qr_template *template,
                            qr_error *err)
{
    bool asks = uses(arena, template, "question");
    if (asks && uses(arena, template, "schema") == uses(arena, template, "tables"))
        return true;
    qr_fail(err, QR_ERR_SETTINGS, "the prompt %s must use %s", name,
            asks ? "both {{schema}} and {{tables}}" : "{{question}}");
    return qr_hint(err, "docs/prompts.md lists the variables.");
}

bool qr_template_load(qr_arena *arena, const char *name, qr_template *template, qr_error *err)
{
    const char *text;
    if (!read_source(arena, name, &text, err))
        return false;
    *template = (qr_template){0};
    const struct {
        const char *heading, **text;
    } required[] = {{"version", &template->version},
                    {"system", &template->system},
                    {"question", &template->question},
                    {"correction", &template->correction}};

    qr_pairs sections = split_sections(arena, text);
    for (size_t at = 0; at < sections.count; at++) {
        const qr_pair *section = &sections.items[at];
        if (qr_equal(section->name, "user") && at + 1 < sections.count &&
            qr_equal(section[1].name, "assistant")) {
            QR_PUSH(arena, template->examples, {section->value, section[1].value});
            at++;
            continue;
        }
        size_t i = 0;
        while (i < QR_COUNT(required) && !qr_equal(required[i].heading, section->name))
            i++;
        if (i == QR_COUNT(required) || *required[i].text)
            return malformed(err, name, "has an unexpected", section->name);
        *required[i].text = section->value;
    }
    for (size_t i = 0; i < QR_COUNT(required); i++)
        if (!*required[i].text)
            return malformed(err, name, "lacks", required[i].heading);
    return check_variables(arena, name, template, err);
}

static const char *value_of(qr_pairs variables, const char *name)
{
    QR_EACH (variable, variables)
        if (qr_equal(variable->name, name))
            return variable->value;
    return NULL;
}

const char *qr_template_fill(qr_arena *arena, const char *text, qr_pairs variables,
                             const char **missing)
{
    qr_buffer out = {arena};
    size_t line_start = 0, used = 0, filled = 0;
    for (const char *at = text, *close;; at++) {
        if (qr_starts_with(at, "{{") && (close = strstr(at, "}}"))) {
            const char *name = qr_copy_bytes(arena, at + 2, close - at - 2);
            const char *value = value_of(variables, name);
            if (!value) {
                if (missing)
                    *missing = name;
                return NULL;
            }
            qr_put(&out, value);
            used++;
            filled += *value != '\0';
            at = close + 1;
            continue;
        }
        qr_put_char(&out, *at ? *at : '\n');
        if (*at && *at != '\n')
            continue;
        if (used && !filled)
            qr_buffer_cut(&out, line_start);
        line_start = out.length;
        used = filled = 0;
        if (!*at)
            return qr_trim(arena, out.bytes);
    }
}
