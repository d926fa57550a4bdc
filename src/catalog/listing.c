/* listing.c: reading a model's list, however it dressed it. */
#include "catalog/listing.h"

#include <string.h>

#define DRESSING " \t\r*`\"'#-)"

const char *qr_bare(qr_arena *arena, const char *text, size_t length)
{
    for (; length && strchr(DRESSING, *text); length--)
        text++;
    while (length && strchr(DRESSING, text[length - 1]) &&
           (text[length - 1] != ')' || !memchr(text, '(', length)))
        length--;
    return qr_copy_bytes(arena, text, length);
}

static qr_pair read_line(qr_arena *arena, const char *line)
{
    size_t digits = strspn(line, "0123456789");
    line += digits && qr_starts_with(line + digits, ". ") ? digits + 2 : 0;
    size_t name_length = strcspn(line, ":");
    const char *text = line + name_length + (line[name_length] == ':');
    return (qr_pair){qr_bare(arena, line, name_length), qr_bare(arena, text, strlen(text))};
}

bool qr_ask_for_listing(qr_model *model, qr_arena *arena, const char *instructions,
                        const char *material, int max_tokens, qr_stop stop, qr_pairs *lines,
                        qr_error *err)
{
    qr_prompt prompt = {.stable_count = 1, .max_tokens = max_tokens, .stop = stop};
    QR_PUSH(arena, prompt.messages, {QR_SYSTEM, instructions});
    QR_PUSH(arena, prompt.messages, {QR_USER, material});
    qr_reply reply;
    if (!qr_model_generate(model, arena, &prompt, &reply, err))
        return false;

    const char *thought = strstr(reply.text, "</think>");
    const char *text = thought ? thought + strlen("</think>") : reply.text;
    *lines = (qr_pairs){0};
    if (!thought && strstr(text, "<think>"))
        return true;
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        if (text[length] || !reply.cut_off)
            QR_PUSH(arena, *lines, read_line(arena, qr_copy_bytes(arena, text, length)));
    }
    return true;
}
