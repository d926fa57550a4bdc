/* url.c: cutting URLs apart, and keeping their secrets out of sight.
 *
 * People paste passwords without escaping them, so `@`, `/`, `?` and `#` may all be part of one.
 * A general URL parser would take the rest of such a password for a host, and show it in an error.
 */
#include "db/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

char *qr_url_decode(qr_arena *arena, const char *text)
{
    char *decoded = qr_copy(arena, text);
    if (!decoded)
        return NULL;
    char *to = decoded;
    for (const char *at = text; *at; to++) {
        bool escaped = *at == '%' && isxdigit((unsigned char)at[1]) &&
                       isxdigit((unsigned char)at[2]) && !qr_starts_with(at, "%00");
        *to = escaped ? (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at;
        at += escaped ? 3 : 1;
    }
    *to = '\0';
    return decoded;
}

char *qr_url_encode_path(qr_arena *arena, const char *path)
{
    qr_buffer out = {arena};
    qr_put(&out, "");
    for (; *path; path++)
        qr_putf(&out, strchr("%?#", *path) ? "%%%02x" : "%c", *path);
    return out.bytes;
}

/* Whether "host:5432/..." or "[::1]/..." starts here, as opposed to "user:password". */
static bool starts_with_hosts(const char *text)
{
    bool bracketed = false;
    for (const char *at = text; *at && !strchr("/?", *at); at++) {
        bracketed = *at == '[' || (bracketed && *at != ']');
        if (*at == ':' && !bracketed && !strchr("/?,", at[1 + strspn(at + 1, DIGITS)]))
            return false;
    }
    return true;
}

static bool starts_parameters(const char *text)
{
    size_t name_length = *text == '?' ? strspn(text + 1, LETTERS DIGITS "_-.") : 0;
    return name_length && text[1 + name_length] == '=';
}

/* The `@` after the user and the password, or NULL. */
static const char *find_account_end(const char *text)
{
    if (text[strcspn(text, ":@/?")] == '/')
        return NULL;
    const char *end = NULL;
    for (const char *at = text; *at; at++) {
        if (starts_parameters(at) && starts_with_hosts(end ? end + 1 : text))
            break;
        if (*at == '@')
            end = at;
    }
    return end;
}

static void split_parameters(qr_arena *arena, char *text, qr_url *url)
{
    for (char *pair; (pair = strsep(&text, "&"));) {
        const char *name = strsep(&pair, "=");
        if (*name)
            QR_PUSH(arena, url->parameters, (qr_parameter){name, pair ? pair : ""});
    }
}

/* A path may end in options, as a URL does, unless some file has that very name. */
static qr_url split_path(qr_arena *arena, const char *text)
{
    const char *mark = strrchr(text, '?');
    if (!mark || !starts_parameters(mark) || access(text, F_OK) == 0)
        return (qr_url){.place = text};
    qr_url url = {.place = qr_copy_bytes(arena, text, mark - text)};
    split_parameters(arena, qr_copy(arena, mark + 1), &url);
    return url;
}

qr_url qr_url_split(qr_arena *arena, const char *text)
{
    const char *scheme = text + (qr_starts_with(text, "jdbc:") ? strlen("jdbc:") : 0);
    const char *rest = scheme + strspn(scheme, LETTERS DIGITS "+-_");
    if (rest == scheme || !qr_starts_with(rest, "://"))
        return split_path(arena, text);
    rest += strlen("://");

    qr_url url = {
        .start = qr_copy_bytes(arena, text, rest - text),
        .scheme = qr_copy_bytes(arena, scheme, strcspn(scheme, "+:")),
    };
    const char *account_end = find_account_end(rest);
    if (account_end) {
        char *account = qr_copy_bytes(arena, rest, account_end - rest);
        url.user = strsep(&account, ":");
        url.password = account;
        rest = account_end + 1;
    }
    char *parameters = qr_copy(arena, rest);
    url.place = strsep(&parameters, "?");
    split_parameters(arena, parameters, &url);
    return url;
}

bool qr_url_is_garbled(const char *text)
{
    const char *colon = strchr(text, ':');
    return (colon && strchr(colon, '@')) || strcasestr(text, "password=") ||
           strcasestr(text, "pwd=");
}

static bool is_secret(const char *parameter)
{
    static const char *const words[] = {"password", "passwd", "pwd", "secret", "token"};
    for (size_t i = 0; i < QR_COUNT(words); i++)
        if (strcasestr(parameter, words[i]))
            return true;
    return false;
}

const char *qr_db_url_redact(qr_arena *arena, const char *text, const char **password)
{
    qr_url url = qr_url_split(arena, text);
    const char *found = url.password;
    qr_buffer out = {arena};
    qr_put(&out, url.start ? url.start : "");
    if (url.user && *url.user)
        qr_putf(&out, "%s@", url.user);
    /* Other products write "host;user=me;password=...". */
    bool is_unsafe =
        (qr_url_is_garbled(url.place) || (url.start && !starts_with_hosts(url.place))) &&
        access(url.place, F_OK) != 0;
    qr_put(&out, is_unsafe ? "..." : url.place);

    char separator = '?';
    QR_EACH (parameter, url.parameters) {
        if (qr_equal(parameter->name, "password"))
            found = parameter->value;
        if (is_secret(parameter->name))
            continue;
        qr_putf(&out, "%c%s=%s", separator, parameter->name, parameter->value);
        separator = '&';
    }
    if (password)
        *password = qr_url_decode(arena, found);
    return out.bytes;
}
