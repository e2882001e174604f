#include "run/workload.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/file.h"

static bool has_children(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static string_list list_children(struct arena *arena)
{
    const char *text = sys_read(arena, "", "/proc/thread-self/children");
    return text_split(arena, text ? text : "", " ");
}

static void note_strangers(struct target *target)
{
    if (has_children())
        target->strangers = list_children(target->arena);
}

static int exec_command(const struct target *target)
{
    surroundings_restore(target->surroundings);
    if (target->input >= 0)
        dup2(target->input, STDIN_FILENO);
    execvpe(target->argv[0], target->argv, target->environment ? target->environment : environ);
    return errno;
}

static bool cannot_create(struct error *error)
{
    return fail(error, ERROR_SYSTEM, "cannot create a process: %s", strerror(errno));
}

static _Noreturn void wait_at_gate(const struct target *target, int gate)
{
    char go = 0;
    if (read(gate, &go, 1) == 1) {
        const int cause = exec_command(target);
        send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(127);
}

bool target_hold(struct target *target, struct error *error)
{
    int ends[2];
    note_strangers(target);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_create(error);
    const pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        wait_at_gate(target, ends[1]);
    }
    target->held = pid > 0 || cannot_create(error);
    close(ends[1]);
    if (!target->held) {
        close(ends[0]);
        return false;
    }
    target->pid = pid;
    target->gate = ends[0];
    witness_open(&target->witness, pid);
    return true;
}

static void release(struct target *target)
{
    int cause = 0;
    send(target->gate, "", 1, MSG_NOSIGNAL);
    if (read(target->gate, &cause, sizeof cause) == sizeof cause)
        target->exec_error = cause;
    close(target->gate);
    target->held = false;
}

/* posix_spawn can neither restore a limit nor run a script that has no "#!". */
static __attribute__((noinline)) pid_t spawn(struct target *target)
{
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    const pid_t pid = vfork();
    if (pid == 0) {
        witness_open(&target->witness, 0);
        *(volatile int *)&target->exec_error = exec_command(target);
        _exit(127);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    return pid;
}

bool target_start(struct target *target, struct error *error)
{
    if (target->held) {
        release(target);
    } else {
        note_strangers(target);
        const pid_t pid = spawn(target);
        if (pid < 0)
            return cannot_create(error);
        target->pid = pid;
    }
    if (!target->exec_error)
        return true;

    waitpid(target->pid, NULL, 0);
    target->pid = 0;
    return target_explain(target->argv[0], target->exec_error, error);
}

bool target_explain(const char *name, int cause, struct error *error)
{
    if (cause != ENOENT)
        return fail(error, ERROR_CANNOT_RUN, "cannot run '%s': %s", name, strerror(cause));
    if (access(name, F_OK) != 0)
        return fail(error, ERROR_NOT_FOUND, "cannot run '%s': command not found", name) ||
               (strchr(name, ' ') &&
                with_hint(error, "leave out the quotes around a command and its arguments, or put "
                                 "sh -c before them"));
    if (strchr(name, '/'))
        return fail(error, ERROR_NOT_FOUND, "cannot run '%s': its interpreter was not found", name);
    return fail(error, ERROR_NOT_FOUND, "cannot run '%s': command not found", name) ||
           with_hint(error, "for the file in this folder, write ./%s", name);
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

void target_reap(struct target *target)
{
    int status = 0;
    struct rusage usage;
    for (pid_t pid = 0; (pid = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        char number[16];
        (void)snprintf(number, sizeof number, "%d", pid);
        if (list_has(&target->strangers, number))
            continue;
        target->user_ns += nanoseconds(usage.ru_utime);
        target->system_ns += nanoseconds(usage.ru_stime);
        if (pid != target->pid)
            continue;
        target->pid = 0;
        target->ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        target->ending.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    }
    target->has_orphans =
        target->waits_for_all && !target->pid &&
        (target->strangers.count ? target_survivor(target) != NULL : has_children());
}

const char *target_survivor(const struct target *target)
{
    struct arena *arena = target->arena;
    if (!has_children())
        return NULL;
    const string_list children = list_children(arena);
    EACH (pid, children) {
        if (list_has(&target->strangers, *pid))
            continue;
        const char *name = sys_read(arena, "", arena_printf(arena, "/proc/%s/comm", *pid));
        return arena_printf(arena, "%s, pid %s", name ? name : "unnamed", *pid);
    }
    return children.count ? NULL : "name unknown";
}

void target_close(struct target *target)
{
    if (target->held) {
        close(target->gate);
        waitpid(target->pid, NULL, 0);
        target->held = false;
    }
    witness_close(&target->witness);
}
