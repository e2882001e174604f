/* Makes, watches and removes the private directory that takes Valgrind's files. */
/*
 * Valgrind opens log.PID.1 at each exec, and log.PID.N with a greater N at a fork. Callgrind writes
 * out.PID.1, out.PID.2 and so on, and out.PID at the exit. After an exec the same names are used
 * again, so each file is taken as it appears. One that is gone by then was overwritten.
 */
#include "run/valgrind/valgrind.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/text.h"
#include "sys/file.h"
#include "sys/process.h"

bool tmpdir_open(struct tmpdir *tmpdir, struct arena *arena, sim_count_set needed,
                 struct sim_functions *functions, struct error *error)
{
    const char *parent = environment_temporary_directory();
    char *path = NEW(arena, char, PATH_MAX + sizeof "/ctrstat-XXXXXX");
    *tmpdir = (struct tmpdir){.arena = arena, .needed = needed, .functions = functions};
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
    tmpdir->watchers = (struct load_watchers){tmpdir->watch, {.arena = arena}, functions};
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
    APPEND(arena, options, arena_printf(arena, "--callgrind-out-file=%s/out.%%p", escaped));
    return options;
}

/* The latest image of a process, or NULL. */
static struct sim_image *find_image(const struct tmpdir *tmpdir, pid_t pid)
{
    for (size_t i = tmpdir->images.count; i-- > 0;)
        if (tmpdir->images.items[i].pid == pid)
            return &tmpdir->images.items[i];
    return NULL;
}

static void follow_log(struct tmpdir *tmpdir, struct sim_image *image)
{
    if (image && image->log)
        load_watch_update(&image->loads, &tmpdir->watchers, image->log, image->pid);
}

static void finish_log(struct tmpdir *tmpdir, struct sim_image *image)
{
    if (image->log)
        load_watch_finish(&image->loads, &tmpdir->watchers, image->log, image->pid);
}

/* The image whose log has that inotify watch, or NULL. */
static struct sim_image *find_watched(const struct tmpdir *tmpdir, int watch)
{
    for (size_t i = tmpdir->images.count; i-- > 0;)
        if (tmpdir->images.items[i].loads.watch == watch)
            return &tmpdir->images.items[i];
    return NULL;
}

/* Valgrind goes on writing to the log under its new name. */
static void take_log(struct tmpdir *tmpdir, const char *path, pid_t pid, bool is_forked)
{
    struct arena *arena = tmpdir->arena;
    const size_t index = tmpdir->images.count;
    const char *kept = arena_printf(arena, "%s/kept.%d.%zu", tmpdir->path, pid, index);
    const bool is_kept = rename(path, kept) == 0;
    tmpdir->has_missed_some |= !is_kept;
    struct sim_image *replaced = is_forked ? NULL : find_image(tmpdir, pid);
    if (replaced) {
        replaced->next = index;
        finish_log(tmpdir, replaced);
    }
    const struct sim_image image = {
        .pid = pid, .is_forked = is_forked, .log = is_kept ? kept : NULL};
    follow_log(tmpdir, APPEND(arena, tmpdir->images, image));
}

static bool read_profile(const struct tmpdir *tmpdir, const char *path, struct sim_image *image,
                         struct profile *profile)
{
    if (!tmpdir->functions)
        return profile_read(path, tmpdir->needed, NULL, profile);
    SCOPED_ARENA scratch = {0};
    struct cost_reader reader = cost_reader_new(tmpdir->functions, &scratch);
    if (!profile_read(path, tmpdir->needed, &reader.visitor, profile))
        return false;
    tmpdir->arena->failed |= scratch.failed;
    if (image->is_forked && !image->profiles.count) {
        EACH (cost, reader.costs)
            APPEND_IN_PLACE(tmpdir->arena, image->first_costs, *cost);
    } else {
        costs_charge(tmpdir->functions, reader.costs, &image->unplaced);
    }
    return true;
}

/*
 * Callgrind creates the file for the exit beforehand, and closes it empty. If that is seen late,
 * the file is full, but reading it then would put it ahead of the profiles that were written before
 * it.
 */
static void take_profile(struct tmpdir *tmpdir, const char *path, pid_t pid, bool is_for_exit)
{
    struct sim_image *image = find_image(tmpdir, pid);
    if (!image) {
        tmpdir->has_missed_some = true;
        return;
    }
    if (is_for_exit && !image->has_exit_file) {
        image->has_exit_file = true;
        return;
    }
    if (is_for_exit)
        finish_log(tmpdir, image);
    /* Reading it may take long, and after an exec Callgrind would write over it. */
    const char *taken = arena_printf(tmpdir->arena, "%s/taken", tmpdir->path);
    struct profile profile;
    if (rename(path, taken) == 0 && read_profile(tmpdir, taken, image, &profile))
        APPEND(tmpdir->arena, image->profiles, profile);
    else
        image->has_gap = true;
    unlink(taken);
}

static void take_file(struct tmpdir *tmpdir, const struct inotify_event *event)
{
    const bool is_log = event->mask & IN_OPEN && text_starts_with_nocase(event->name, "log.");
    const bool is_profile =
        event->mask & IN_CLOSE_WRITE && text_starts_with_nocase(event->name, "out.");
    if (!is_log && !is_profile)
        return;
    char *end = NULL;
    const pid_t pid = (pid_t)strtol(strchr(event->name, '.') + 1, &end, 10);
    const unsigned long number = *end == '.' ? strtoul(end + 1, &end, 10) : 0;
    if (*end) /* a core dump is named after the log */
        return;
    const char *path = arena_printf(tmpdir->arena, "%s/%s", tmpdir->path, event->name);
    if (is_log)
        take_log(tmpdir, path, pid, number > 1);
    else
        take_profile(tmpdir, path, pid, number == 0);
}

void tmpdir_update(struct tmpdir *tmpdir)
{
    _Alignas(struct inotify_event) char buffer[4096];
    for (ssize_t length = 0; (length = read(tmpdir->watch, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + length;) {
            const struct inotify_event *event = (const void *)at;
            tmpdir->has_missed_some |= (event->mask & IN_Q_OVERFLOW) != 0;
            if (event->len)
                take_file(tmpdir, event);
            else if (event->mask & IN_IGNORED) /* A log's watch has fired, and can be set again. */
                follow_log(tmpdir, find_watched(tmpdir, event->wd));
            at += sizeof *event + event->len;
        }
    }
}

void tmpdir_finish(struct tmpdir *tmpdir)
{
    tmpdir_update(tmpdir);
    EACH (image, tmpdir->images)
        if (image->loads.watch)
            finish_log(tmpdir, image);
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
