/* main.c: the process: signals, one command, and the exit status. */
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

enum {
    EXIT_DONE,
    EXIT_FAILED,
    EXIT_USAGE,
};

/* After Ctrl-C, the time left for telling a server to cancel its query. */
#define GRACE_SECONDS 3

static atomic_bool interrupted;

static void on_signal(int number)
{
    if (number == SIGALRM)
        _exit(EXIT_FAILED);
    if (!atomic_exchange(&interrupted, true))
        alarm(GRACE_SECONDS);
}

static void prepare_process(void)
{
    /* A closed stream's number must not go to a file or a socket that we open later. */
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            _exit(EXIT_FAILED);
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

    /* Without SA_RESTART, so that reading a question or a password is interrupted too. */
    struct sigaction action = {.sa_handler = on_signal}, hang_up;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) /* nohup */
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* By default llama.cpp's OpenMP threads spin so long for each other that, beside another busy
 * program, a one-second answer takes minutes. The library reads its limit as the process loads, so
 * the only way to set it is to start again. */
static void limit_spinning(char **command_line)
{
#ifdef __linux__
    if (!getenv("GOMP_SPINCOUNT") && !getenv("OMP_WAIT_POLICY") &&
        setenv("GOMP_SPINCOUNT", "3000", 1) == 0)
        execv((const char *)getauxval(AT_EXECFN), command_line);
#else
    (void)command_line;
#endif
}

typedef struct {
    qr_cli cli;
    qr_strings words;
    char **command_line;
    qr_error err;
} program;

static bool run_help(qr_cli *cli, qr_error *err)
{
    if (qr_cli_option(cli, "version")) {
        puts("querent " QR_VERSION);
    } else if (cli->command) {
        qr_help_command(cli->arena, cli->command);
    } else if (cli->arguments.count > 1) {
        return qr_help_topic(cli->arena, cli->arguments.items[1], err);
    } else if (cli->arguments.count || qr_cli_option(cli, "help")) {
        qr_help_program(stdout);
    } else {
        qr_help_program(stderr);
        cli->reported = cli->format != QR_AS_JSON;
        return qr_fail(err, QR_ERR_USAGE, "no command is given");
    }
    return true;
}

static bool run_command(void *context, qr_error *err)
{
    program *self = context;
    qr_cli *cli = &self->cli;
    if (!qr_cli_parse(cli, self->words, err))
        return false;
    if (!cli->command || qr_cli_option(cli, "help") || qr_cli_option(cli, "version"))
        return run_help(cli, err);
    if (cli->command->computes)
        limit_spinning(self->command_line);
    qr_engine_options options;
    return qr_cli_interpret(cli, &options, err) && qr_engine_open(&options, &cli->engine, err) &&
           cli->command->run(cli, err);
}

static bool show_failure(void *context, qr_error *err)
{
    (void)err;
    program *self = context;
    qr_answer answer = qr_answer_failure(&self->err);
    qr_show_answer(&self->cli, &answer);
    return true;
}

static bool finish_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    if (errno != EPIPE) /* a reader that has had enough needs no message */
        fprintf(stderr,
                "error [%s]: cannot write the output: %s\nhint: Check where it is sent, and the "
                "space there.\n",
                qr_code_name(QR_ERR_FILE), strerror(errno));
    return false;
}

int main(int count, char **words)
{
    prepare_process();
    qr_arena arena = qr_arena_make(QR_REQUEST_BYTES);
    qr_console console = qr_console_make();
    program self = {
        .cli = {&arena, .request = {.stop = {&interrupted}, .sink = qr_console_sink(&console)},
                .console = &console},
        .words = {(const char **)words + 1, count ? count - 1 : 0},
        .command_line = words,
    };
    bool ok = qr_protect(run_command, &self, &self.err);
    qr_console_clear(&console);
    if (!ok && !self.cli.reported) {
        if (interrupted)
            qr_fail(&self.err, QR_ERR_CANCELLED, "cancelled");
        qr_arena_release(&arena); /* the failure may be that it is full */
        (void)!qr_protect(show_failure, &self, &(qr_error){0});
    }
    bool written = finish_output();
    qr_arena_release(&arena);
    qr_engine_close(self.cli.engine);
    if (!ok)
        return self.err.code == QR_ERR_USAGE ? EXIT_USAGE : EXIT_FAILED;
    return written ? EXIT_DONE : EXIT_FAILED;
}
