/* question.c: what can be taken as a question. */
#include "engine/engine.h"

#include <string.h>

bool qr_question_check(const char *question, qr_error *err)
{
    size_t length = strlen(question);
    if (length > QR_MAX_QUESTION_BYTES) {
        qr_fail(err, QR_ERR_LIMIT, "the question has %zu bytes, and the limit is %zu", length,
                QR_MAX_QUESTION_BYTES);
        return qr_hint(err, "Ask it in a few sentences.");
    }
    if (strspn(question, " \t\r\n\v\f") == length) {
        qr_fail(err, QR_ERR_INPUT, "the question is empty");
        return qr_hint(err, "Ask something about the data, in plain language.");
    }
    if (!qr_utf8_valid(question, length)) {
        qr_fail(err, QR_ERR_INPUT, "the question is not UTF-8 text");
        return qr_hint(err, "Set the terminal's encoding to UTF-8.");
    }
    return true;
}
