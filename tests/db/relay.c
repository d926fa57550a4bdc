/* relay.c: see relay.h. */
#include "db/relay.h"

#include "support/test.h"

#include <arpa/inet.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_SOCKETS 64

typedef struct {
    relay shown;
    pthread_t thread;
    atomic_bool should_end;
    int listener, server_port;
    struct pollfd sockets[MAX_SOCKETS]; /* in pairs: a client, then its server */
    size_t count;
    bool client_spoke_last;
} running_relay;

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static void close_pair(running_relay *self, size_t i)
{
    for (size_t side = 0; side < 2; side++) {
        close(self->sockets[i ^ side].fd);
        self->sockets[i ^ side] = (struct pollfd){-1};
    }
}

static void accept_client(running_relay *self)
{
    struct sockaddr_in address = loopback(self->server_port);
    self->sockets[self->count++] = (struct pollfd){accept(self->listener, NULL, NULL), POLLIN};
    self->sockets[self->count++] = (struct pollfd){socket(AF_INET, SOCK_STREAM, 0), POLLIN};
    if (connect(self->sockets[self->count - 1].fd, (struct sockaddr *)&address, sizeof address))
        close_pair(self, self->count - 1);
}

static void pass_on(running_relay *self, size_t i)
{
    char bytes[16384];
    ssize_t length = read(self->sockets[i].fd, bytes, sizeof bytes);
    bool is_client = i % 2 == 0;
    self->shown.round_trips += !is_client && self->client_spoke_last;
    self->client_spoke_last = is_client;
    if (length <= 0 || send(self->sockets[i ^ 1].fd, bytes, length, MSG_NOSIGNAL) != length)
        close_pair(self, i);
}

static void close_all(running_relay *self)
{
    for (; self->count; self->count -= 2)
        close_pair(self, self->count - 1);
}

static void *run(void *context)
{
    running_relay *self = context;
    while (!self->should_end) {
        poll(self->sockets, self->shown.is_silent ? 0 : self->count, 1);
        if (atomic_exchange(&self->shown.should_drop, false))
            close_all(self);
        if (self->shown.is_silent)
            continue;
        poll(self->sockets, self->count, 0);
        for (size_t i = 0; i < self->count; i++)
            if (self->sockets[i].revents)
                pass_on(self, i);
        if (self->count < MAX_SOCKETS && poll(&(struct pollfd){self->listener, POLLIN}, 1, 0) > 0)
            accept_client(self);
    }
    close_all(self);
    return NULL;
}

static void stop(void *context)
{
    running_relay *self = context;
    self->should_end = true;
    pthread_join(self->thread, NULL);
    close(self->listener);
}

relay *relay_start(qr_arena *arena, const char *url)
{
    running_relay *self = QR_NEW(arena, running_relay);
    const char *colon = strrchr(url, ':');
    char *rest;
    self->server_port = (int)strtol(colon + 1, &rest, 10);

    struct sockaddr_in address = loopback(0);
    self->listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(self->listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(self->listener, MAX_SOCKETS), 0);
    getsockname(self->listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    self->shown.url =
        qr_format(arena, "%.*s:%d%s", (int)(colon - url), url, ntohs(address.sin_port), rest);

    assert_int_equal(pthread_create(&self->thread, NULL, run, self), 0);
    qr_arena_defer(arena, stop, self);
    return &self->shown;
}
