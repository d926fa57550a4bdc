/* protocol_test.c: the Trino driver against scripted replies that a healthy server never sends. */
#include "files/fixture.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define OK "200 OK\r\n\r\n"
#define DONE OK "{\"id\": \"q\"}"
#define STARTED "200 OK\r\nX-Trino-Started-Transaction-Id: t1\r\n\r\n{\"id\": \"q\"}"
/* The same server, under a name and a scheme at which it would not answer. */
#define MORE OK "{\"id\": \"q\", \"nextUri\": \"https://localhost:%d/v1/next\"}"
#define ROW \
    OK "{\"id\": \"q\", \"columns\": [{\"name\": \"n\", \"type\": \"bigint\"}], \"data\": [[7]]}"
#define HANG_UP ""
#define SILENCE "..."

/* Gives one reply on each connection, and keeps the requests. */
typedef struct {
    int listener, port;
    const char *const *replies;
    pthread_t thread;
    char heard[16 * QR_KIB];
    size_t length;
} server;

static void listen_to(server *s, int peer)
{
    for (ssize_t count;
         (count = read(peer, s->heard + s->length, sizeof s->heard - s->length - 1)) > 0;)
        s->length += count;
}

static void *serve(void *context)
{
    server *s = context;
    for (int peer; *s->replies && (peer = accept(s->listener, NULL, NULL)) >= 0; s->replies++) {
        char first;
        recv(peer, &first, 1, MSG_PEEK);
        bool is_silent = qr_equal(*s->replies, SILENCE);
        if (!is_silent && **s->replies) {
            dprintf(peer, "HTTP/1.0 ");
            dprintf(peer, *s->replies, s->port);
        }
        if (!is_silent)
            shutdown(peer, SHUT_WR);
        listen_to(s, peer);
        close(peer);
    }
    return NULL;
}

static bool connect_to(fixture *f, server *s, const char *const *replies)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    *s = (server){socket(AF_INET, SOCK_STREAM, 0), .replies = replies};
    assert_int_equal(bind(s->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(s->listener, 4), 0);
    getsockname(s->listener, (struct sockaddr *)&address, &size);
    s->port = ntohs(address.sin_port);
    pthread_create(&s->thread, NULL, serve, s);
    return fixture_open(f, qr_format(&f->arena, "trino://ann@127.0.0.1:%d/lake", s->port));
}
#define CONNECT(f, s, ...) connect_to(f, s, (const char *const[]){__VA_ARGS__, NULL})

static bool ask(fixture *f, double timeout_ms, qr_result *result)
{
    return fixture_query(f, "SELECT 7", (qr_limits){qr_stop_within((qr_stop){0}, timeout_ms)},
                         result);
}

/* Every reply must have been asked for. */
static void finish(server *s)
{
    pthread_join(s->thread, NULL);
    close(s->listener);
}

static void a_busy_gateway_is_asked_again_at_the_same_origin(void **state)
{
    fixture *f = *state;
    server s;
    qr_result result;
    bool ok = CONNECT(f, &s, DONE, STARTED, MORE, "503 Busy\r\n\r\n", ROW, DONE) &&
              ask(f, 60000, &result);
    assert_ok(ok, f->err);
    finish(&s);
    assert_string_equal((*result.rows.items)->text, "7");
    assert_contains(s.heard, "START TRANSACTION READ ONLY");
    assert_contains(s.heard, "X-Trino-Transaction-Id: t1\r\nX-Trino-Session: query_max_run_time=");
    assert_true(qr_ends_with(s.heard, "ROLLBACK"));
}

static void a_query_is_repeated_after_a_restart(void **state)
{
    fixture *f = *state;
    server s;
    qr_result result;
    bool ok = CONNECT(f, &s, DONE, HANG_UP, DONE, STARTED, ROW, DONE) && ask(f, 0, &result);
    assert_ok(ok, f->err);
    finish(&s);
    assert_int_equal(result.rows.count, 1);
}

static void a_server_that_goes_silent_is_told_to_cancel(void **state)
{
    fixture *f = *state;
    server s;
    qr_result result;
    bool ok = CONNECT(f, &s, DONE, STARTED, MORE, SILENCE, SILENCE) && ask(f, 1000, &result);
    assert_fails(ok, f->err, QR_ERR_TIMEOUT);
    finish(&s);
    assert_contains(s.heard, "DELETE /v1/next");
}

static void connecting_does_not_wait_in_the_queue(void **state)
{
    fixture *f = *state;
    server s;
    bool ok = CONNECT(f, &s, MORE, "204 No Content\r\n\r\n");
    assert_ok(ok, f->err);
    finish(&s);
    assert_contains(s.heard, "DELETE /v1/next");
}

static void another_kind_of_server_is_named(void **state)
{
    fixture *f = *state;
    server s;
    bool ok = CONNECT(f, &s, OK "<html>");
    assert_fails(ok, f->err, QR_ERR_CONNECTION);
    finish(&s);
    assert_contains(f->err.message, "does not answer as Trino does");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_busy_gateway_is_asked_again_at_the_same_origin),
        FIXTURE_TEST(a_query_is_repeated_after_a_restart),
        FIXTURE_TEST(a_server_that_goes_silent_is_told_to_cancel),
        FIXTURE_TEST(connecting_does_not_wait_in_the_queue),
        FIXTURE_TEST(another_kind_of_server_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
