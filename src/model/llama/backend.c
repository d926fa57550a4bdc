/* backend.c: start llama.cpp once, keep it quiet, and measure the machine for it. */
#include "model/llama/backend.h"

#include "base/text.h"

#include <limits.h>
#include <llama.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/sysctl.h>
#else
#include <sched.h>
#endif

static _Thread_local char last_error[320];
static _Thread_local bool error_is_unread;

/* A failure is logged by each function that it passes through, and only the first line gives the
 * cause; the rest say "failed to load model". */
static void keep_error(enum ggml_log_level level, const char *text, void *context)
{
    (void)context;
    if (level != GGML_LOG_LEVEL_ERROR || error_is_unread)
        return;
    size_t function_name = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (qr_starts_with(text + function_name, ": "))
        text += function_name + 2;
    snprintf(last_error, sizeof last_error, "%.*s", (int)strcspn(text, "\n"), text);
    qr_utf8_scrub(last_error, strlen(last_error));
    error_is_unread = true;
}

const char *qr_llama_last_error(void)
{
    const char *text = error_is_unread ? last_error : "";
    error_is_unread = false;
    return text;
}

static void start(void)
{
    llama_log_set(keep_error, NULL);
#ifdef QR_LLAMA_PLUGINS
    ggml_backend_load_all_from_path(QR_LLAMA_PLUGINS);
#endif
    llama_backend_init();
}

void qr_llama_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

static bool keep_loading(float fraction, void *stop)
{
    (void)fraction;
    return !qr_stop_due(*(qr_stop *)stop);
}

bool qr_llama_load(const char *path, qr_stop stop, struct llama_model **model, qr_error *err)
{
    qr_llama_start();
    struct llama_model_params options = llama_model_default_params();
    options.progress_callback = keep_loading;
    options.progress_callback_user_data = &stop;
    /* Offload every layer if they fit, else half as many, down to none. */
    for (options.n_gpu_layers = llama_supports_gpu_offload() ? 256 : 0;;
         options.n_gpu_layers /= 2) {
        error_is_unread = false;
        if ((*model = llama_model_load_from_file(path, options)))
            return true;
        if (!qr_stop_check(stop, err))
            return false;
        if (!options.n_gpu_layers)
            break;
    }
    qr_fail(err, QR_ERR_MODEL, "cannot load the model %s: %s", path, qr_llama_last_error());
    return qr_hint(err, "The file may be damaged: get it again. For a model that querent "
                        "fetched, run `querent model remove`, then `querent model pull`.");
}

static uint64_t physical_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

#ifdef __APPLE__

uint64_t qr_llama_memory(void)
{
    return physical_memory();
}

int qr_llama_threads(void)
{
    int cores = 1;
    size_t size = sizeof cores;
    sysctlbyname("hw.perflevel0.physicalcpu", &cores, &size, NULL, 0);
    return cores;
}

#else

/* The first line of a kernel file, or "" where there is no such file. */
static void read_line(const char *folder, const char *name, char line[static PATH_MAX])
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, PATH_MAX, file))
        *line = '\0';
    line[strcspn(line, "\n")] = '\0';
    if (file)
        fclose(file);
}

static int allowed_cores(void)
{
    cpu_set_t allowed, cores;
    CPU_ZERO(&allowed);
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        char name[64], siblings[PATH_MAX];
        snprintf(name, sizeof name, "cpu%d/topology/thread_siblings_list", cpu);
        read_line("/sys/devices/system/cpu", name, siblings);
        CPU_SET(*siblings ? strtol(siblings, NULL, 10) : cpu, &cores);
    }
    return CPU_COUNT(&cores);
}

/* Rounds down: a thread that is paused for spending the quota holds up all the others. */
static long within_quota(long cores, const char *quota_text, const char *period_text)
{
    long quota = strtol(quota_text, NULL, 10), period = strtol(period_text, NULL, 10);
    return quota > 0 && period > 0 ? QR_MIN(cores, quota / period) : cores;
}

static long within_cpu_max(long cores, const char *line)
{
    return within_quota(cores, line, line + strcspn(line, " ")); /* "QUOTA PERIOD" */
}

static long within_bytes(long bytes, const char *line)
{
    long most = strtol(line, NULL, 10);
    return most > 0 ? QR_MIN(bytes, most) : bytes;
}

/* Version 2 of control groups: a limit in this process's group or any above it applies. */
static long within_groups(long amount, const char *name, long (*within)(long, const char *))
{
    char line[PATH_MAX], group[PATH_MAX + 16];
    read_line("/proc/self", "cgroup", line);
    snprintf(group, sizeof group, "/sys/fs/cgroup%s", qr_starts_with(line, "0::") ? line + 3 : "");
    for (; qr_starts_with(group, "/sys/fs/cgroup"); *strrchr(group, '/') = '\0') {
        read_line(group, name, line);
        amount = within(amount, line);
    }
    return amount;
}

uint64_t qr_llama_memory(void)
{
    char limit[PATH_MAX];
    read_line("/sys/fs/cgroup/memory", "memory.limit_in_bytes", limit);
    return within_groups(within_bytes((long)physical_memory(), limit), "memory.max", within_bytes);
}

int qr_llama_threads(void)
{
    char quota[PATH_MAX], period[PATH_MAX];

    /* Version 1 of control groups, as a container sees it. */
    read_line("/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", quota);
    read_line("/sys/fs/cgroup/cpu", "cpu.cfs_period_us", period);
    long cores = within_quota(allowed_cores(), quota, period);
    cores = within_groups(cores, "cpu.max", within_cpu_max);
    return (int)QR_MAX(cores, 1);
}

#endif
