/* Makes, watches and removes the private directory that takes Valgrind's files. */
/*
 * Valgrind opens log.PID.1 at each exec, and log.PID.N with a greater N at a fork. A second exec
 * overwrites the log of the first, so only a watch on the directory can tell that there were two.
 */
#include "run/valgrind/valgrind.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/text.h"
#include "sys/file.h"
#include "sys/process.h"

bool tmpdir_open(struct tmpdir *tmpdir, struct arena *arena, struct error *error)
{
    const char *parent = environment_temporary_directory();
    char *path = NEW(arena, char, PATH_MAX + sizeof "/ctrstat-XXXXXX");
    *tmpdir = (struct tmpdir){.arena = arena};
    if (!path)
        return fail_memory(error);
    /* The path is absolute, because the command may change its working directory. */
    if (!realpath(parent, path) ||
        !memcpy(strchr(path, '\0'), "/ctrstat-XXXXXX", sizeof "/ctrstat-XXXXXX") || !mkdtemp(path))
        return fail(error, ERROR_SYSTEM, "--simulate cannot make a directory in %s: %s", parent,
                    strerror(errno)) ||
               with_hint(error, "set TMPDIR to one that you may write to");
    tmpdir->path = path;
    tmpdir->watch = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    /* Closes are watched too, or inotify would merge two opens of one file into one event. */
    return (tmpdir->watch >= 0 &&
            inotify_add_watch(tmpdir->watch, path, IN_OPEN | IN_CLOSE_WRITE) >= 0) ||
           fail(error, ERROR_SYSTEM, "--simulate cannot watch %s: %s", path, strerror(errno)) ||
           with_hint(error, "see the limits in /proc/sys/fs/inotify");
}

string_list tmpdir_options(const struct tmpdir *tmpdir)
{
    struct arena *arena = tmpdir->arena;
    const char *escaped = "";
    for (const char *at = tmpdir->path; *at; at++)
        escaped = arena_printf(arena, "%s%s%c", escaped, *at == '%' ? "%" : "", *at);
    string_list options = {0};
    APPEND(arena, options, arena_printf(arena, "--log-file=%s/log.%%p.%%n", escaped));
    APPEND(arena, options, arena_printf(arena, "--cachegrind-out-file=%s/out.%%p", escaped));
    return options;
}

const char *tmpdir_log(const struct tmpdir *tmpdir, const struct sim_process *process)
{
    return arena_printf(tmpdir->arena, "%s/log.%d.%u", tmpdir->path, process->pid,
                        process->programs ? 1 : process->fork_log);
}

const char *tmpdir_profile(const struct tmpdir *tmpdir, const struct sim_process *process)
{
    return arena_printf(tmpdir->arena, "%s/out.%d", tmpdir->path, process->pid);
}

static void note_open(struct tmpdir *tmpdir, const char *name)
{
    if (!text_starts_with_nocase(name, "log."))
        return;
    char *end = NULL;
    const pid_t pid = (pid_t)strtol(name + strlen("log."), &end, 10);
    const unsigned number = *end == '.' ? (unsigned)strtoul(end + 1, &end, 10) : 0;
    if (!number || *end) /* a core dump is named after the log */
        return;
    struct sim_process *process = NULL;
    for (size_t i = tmpdir->processes.count; !process && i-- > 0;)
        if (tmpdir->processes.items[i].pid == pid)
            process = &tmpdir->processes.items[i];
    tmpdir->has_missed_some |= process && number > 1; /* its pid is used again */
    if (!process)
        process = APPEND(tmpdir->arena, tmpdir->processes, (struct sim_process){.pid = pid});
    if (process && number > 1)
        *process = (struct sim_process){pid, number, 0};
    else if (process)
        process->programs++;
}

void tmpdir_update(struct tmpdir *tmpdir)
{
    _Alignas(struct inotify_event) char buffer[4096];
    for (ssize_t length = 0; (length = read(tmpdir->watch, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + length;) {
            const struct inotify_event *event = (const void *)at;
            tmpdir->has_missed_some |= (event->mask & IN_Q_OVERFLOW) != 0;
            if (event->mask & IN_OPEN && event->len)
                note_open(tmpdir, event->name);
            at += sizeof *event + event->len;
        }
    }
}

static void remove_all(const struct tmpdir *tmpdir)
{
    string_list names = {0};
    sys_list(tmpdir->arena, "", tmpdir->path, &names);
    EACH (name, names)
        unlink(arena_printf(tmpdir->arena, "%s/%s", tmpdir->path, *name));
    rmdir(tmpdir->path);
}

/* Valgrind ends a process that can't open its log, so a daemon needs the directory to fork. */
static _Noreturn void remove_later(const struct tmpdir *tmpdir)
{
    sigset_t none;
    sigemptyset(&none);
    setsid();
    sigprocmask(SIG_SETMASK, &none, NULL);
    closefrom(0);
    (void)!chdir("/");
    for (size_t before = SIZE_MAX, now = 0; now != before;) {
        SCOPED_ARENA scratch = {0};
        string_list names = {0};
        sys_list(&scratch, "", tmpdir->path, &names);
        before = now;
        now = names.count;
        EACH (name, names) {
            const char *dot = strchr(*name, '.');
            const int pidfd = dot ? sys_pidfd_open((pid_t)strtol(dot + 1, NULL, 10)) : -1;
            if (pidfd < 0)
                continue;
            poll(&(struct pollfd){pidfd, POLLIN, 0}, 1, -1);
            close(pidfd);
        }
        usleep(100 * 1000); /* for a child that was just born to open its log */
    }
    remove_all(tmpdir);
    _exit(0);
}

void tmpdir_close(struct tmpdir *tmpdir, bool is_in_use)
{
    if (!tmpdir->path)
        return;
    if (tmpdir->watch >= 0)
        close(tmpdir->watch);
    const pid_t sweeper = is_in_use ? fork() : -1;
    if (sweeper == 0)
        remove_later(tmpdir);
    if (sweeper < 0)
        remove_all(tmpdir);
    tmpdir->path = NULL;
}
