/* watch.c: ending a blocked call of the library, by shutting its socket down from another thread.
 *
 * The library has a non-blocking interface, but over TLS it blocks all the same.
 */
#include "db/mysql/mysql.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

void qr_mysql_hang_up(qr_mysql *self)
{
    self->has_hung_up = true;
    shutdown(self->socket, SHUT_RDWR);
}

static void *watch(void *context)
{
    qr_mysql *self = context;
    if (!qr_socket_wait(self->watch.pipe[0], POLLIN, self->watch.stop))
        qr_mysql_hang_up(self);
    return NULL;
}

void qr_mysql_watch(qr_mysql *self, qr_stop stop)
{
    qr_mysql_unwatch(self);
    self->watch.stop = stop;
    if (pipe(self->watch.pipe) != 0)
        qr_out_of_memory();
    self->watch.is_running = pthread_create(&self->watch.thread, NULL, watch, self) == 0;
    if (!self->watch.is_running) {
        close(self->watch.pipe[0]);
        close(self->watch.pipe[1]);
        qr_out_of_memory();
    }
}

void qr_mysql_unwatch(qr_mysql *self)
{
    if (!self->watch.is_running)
        return;
    close(self->watch.pipe[1]);
    pthread_join(self->watch.thread, NULL);
    close(self->watch.pipe[0]);
    self->watch.is_running = false;
}
