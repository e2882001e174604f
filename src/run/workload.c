#include "run/workload.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/secrets.h"
#include "run/peak_rss.h"
#include "sys/process.h"

struct workload workload_new(struct arena *arena, const struct process_state *process_state,
                             char *const *argv)
{
    return (struct workload){
        .arena = arena, .process_state = process_state, .argv = argv, .input = -1, .output = -1};
}

static bool has_children(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/*
 * We also adopt the orphans of our older children and, as a container's init, those of anyone. The
 * workload's are then told from those by their RLIMIT_LOCKS, which every descendant inherits, a
 * zombie still has, and Linux has not enforced since 2.4.25.
 */
static void note_strangers(struct workload *workload)
{
    struct rlimit limit;
    if (has_children())
        workload->older_children = own_children(workload->arena);
    else if (getpid() != 1)
        return;
    if (getrlimit(RLIMIT_LOCKS, &limit) == 0 && limit.rlim_max)
        workload->lineage = sys_now_ns() % limit.rlim_max;
}

static void take_lineage(const struct workload *workload)
{
    struct rlimit limit;
    if (!workload->lineage || getrlimit(RLIMIT_LOCKS, &limit) != 0)
        return;
    limit.rlim_cur = workload->lineage;
    setrlimit(RLIMIT_LOCKS, &limit);
}

static bool is_of_workload(const struct workload *workload, pid_t child)
{
    struct rlimit limit;
    if (!workload->lineage || child == workload->pid)
        return true;
    return prlimit(child, RLIMIT_LOCKS, NULL, &limit) == 0 && limit.rlim_cur == workload->lineage;
}

static int exec_command(const struct workload *workload)
{
    process_state_restore(workload->process_state);
    take_lineage(workload);
    if (workload->input >= 0)
        dup2(workload->input, STDIN_FILENO);
    if (workload->output >= 0) {
        dup2(workload->output, STDOUT_FILENO);
        dup2(workload->output, STDERR_FILENO);
    }
    char *const *environment = workload->environment ? workload->environment : environ;
    if (workload->measures_rss)
        peak_rss_exec(workload->file, workload->argv, environment);
    execvpe(workload->file, workload->argv, environment);
    return errno;
}

static bool cannot_create(struct error *error)
{
    return fail(error, ERROR_SYSTEM, "cannot create a process: %s", strerror(errno));
}

/* Does all that needs memory before the fork. execvpe() would search our PATH, not the command's.
 */
static bool prepare(struct workload *workload, struct error *error)
{
    struct arena *arena = workload->arena;
    note_strangers(workload);
    workload->file = workload->argv[0];
    if (workload->measures_rss ||
        environment_value(&workload->variables, "PATH") != getenv("PATH")) {
        workload->file = environment_find_command(arena, &workload->variables, workload->file);
        if (!workload->file)
            return workload_explain(workload->argv[0], errno, error);
    }
    if (workload->variables.count && !workload->environment)
        workload->environment =
            environment_for_exec(arena, environment_of_command(arena, &workload->variables));
    return arena_ok(arena, error);
}

static _Noreturn void wait_at_gate(const struct workload *workload, int gate)
{
    char go = 0;
    if (read(gate, &go, 1) == 1) {
        const int cause = exec_command(workload);
        send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(127);
}

static int announce_and_wait(void *context)
{
    const struct workload *workload = context;
    const pid_t pid = getpid();
    send(workload->gate, &pid, sizeof pid, MSG_NOSIGNAL);
    wait_at_gate(workload, workload->gate);
}

/*
 * Starts the held process as ctrstat's own child, and in this process's memory. So our peak, once
 * we exit after its exec, is no less than the one that it takes over. As after vfork(), it runs on
 * our stack, here far enough down to spare the frame of clone().
 */
static _Noreturn void be_launcher(const struct workload *original, int gate)
{
    enum { STACK_GAP = 4096, STACK_ALIGNMENT = 16 };
    struct workload workload = peak_rss_shrink_launcher(original);
    workload.gate = gate;
    char *stack = (char *)__builtin_frame_address(0) - sizeof workload - STACK_GAP;
    stack -= (uintptr_t)stack % STACK_ALIGNMENT;
    const pid_t pid =
        clone(announce_and_wait, stack, CLONE_VM | CLONE_VFORK | CLONE_PARENT | SIGCHLD, &workload);
    /* A call of _exit() would map more code, and add to the peak. */
    syscall(SYS_exit_group, pid < 0 ? errno : 0);
    __builtin_unreachable();
}

static uint64_t peak_bytes(const struct rusage *usage)
{
    return (uint64_t)usage->ru_maxrss * 1024;
}

/* Returns the errno with which the launcher failed, or 0. */
static int reap_launcher(struct workload *workload)
{
    int status = 0;
    struct rusage usage;
    if (!workload->launcher)
        return 0;
    const bool is_reaped = wait4(workload->launcher, &status, 0, &usage) == workload->launcher;
    workload->launcher = 0;
    workload->launcher_rss = is_reaped ? peak_bytes(&usage) : UINT64_MAX;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

/* The process that was forked is the launcher, and the one that it starts is the workload. */
static bool await_launcher(struct workload *workload, struct error *error)
{
    workload->launcher = workload->pid;
    if (read(workload->gate, &workload->pid, sizeof workload->pid) == sizeof workload->pid)
        return true;
    const int read_error = errno;
    close(workload->gate);
    workload->held = false;
    workload->pid = 0;
    const int launch_error = reap_launcher(workload);
    /* A process that did start has now found its gate closed, and exits. */
    if (!launch_error)
        wait(NULL);
    errno = launch_error ? launch_error : read_error;
    return cannot_create(error);
}

bool workload_hold(struct workload *workload, struct error *error)
{
    int ends[2];
    if (!prepare(workload, error))
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_create(error);
    const pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        if (workload->measures_rss)
            be_launcher(workload, ends[1]);
        wait_at_gate(workload, ends[1]);
    }
    workload->held = pid > 0 || cannot_create(error);
    close(ends[1]);
    if (!workload->held) {
        close(ends[0]);
        return false;
    }
    workload->pid = pid;
    workload->gate = ends[0];
    return !workload->measures_rss || await_launcher(workload, error);
}

static void release(struct workload *workload)
{
    int cause = 0;
    send(workload->gate, "", 1, MSG_NOSIGNAL);
    if (read(workload->gate, &cause, sizeof cause) == sizeof cause)
        workload->exec_error = cause;
    close(workload->gate);
    workload->held = false;
    reap_launcher(workload);
}

/* This is not posix_spawn(), which can neither restore an rlimit nor run a script without "#!". */
static __attribute__((noinline)) pid_t spawn(struct workload *workload)
{
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    const pid_t pid = vfork();
    if (pid == 0) {
        *(volatile int *)&workload->exec_error = exec_command(workload);
        _exit(127);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    return pid;
}

bool workload_start(struct workload *workload, struct error *error)
{
    if (workload->held) {
        release(workload);
    } else {
        if (!prepare(workload, error))
            return false;
        const pid_t pid = spawn(workload);
        if (pid < 0)
            return cannot_create(error);
        workload->pid = pid;
    }
    if (!workload->exec_error)
        return true;

    waitpid(workload->pid, NULL, 0);
    workload->pid = 0;
    return workload_explain(workload->argv[0], workload->exec_error, error);
}

bool workload_explain(const char *name, int cause, struct error *error)
{
    SCOPED_ARENA arena = {0};
    const char *shown = secrets_mask_script(&arena, name);
    if (cause != ENOENT)
        return fail(error, ERROR_CANNOT_RUN, "cannot run '%s': %s", shown, strerror(cause));
    const bool exists = access(name, F_OK) == 0;
    if (exists && strchr(name, '/'))
        return fail(error, ERROR_NOT_FOUND, "cannot run '%s': its interpreter was not found",
                    shown);
    (void)fail(error, ERROR_NOT_FOUND, "cannot run '%s': command not found", shown);
    if (exists)
        error_hint(error, "for the file in this directory, write ./%s", shown);
    else if (environment_is_assignment(name))
        error_hint(error, "to set a variable for the command, put --env before it");
    else if (*name == '~' || strchr(name, '*'))
        error_hint(error, "no shell expands ~ or * here; write the path out, or \"sh -c '...'\"");
    else if (strchr(name, ' '))
        error_hint(
            error,
            "leave out the quotes around a command and its arguments, or put sh -c before them");
    return false;
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

/* Returns a child that has ended, and leaves it a zombie; or returns 0. */
static pid_t next_zombie(void)
{
    siginfo_t info = {0};
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0 ? info.si_pid : 0;
}

void workload_reap(struct workload *workload)
{
    int status = 0;
    struct rusage usage;
    for (pid_t pid = 0; (pid = next_zombie()) > 0;) {
        const bool is_own = is_of_workload(workload, pid);
        if (is_own && workload->survey)
            tree_survey_note_zombie(workload->survey, pid);
        if (wait4(pid, &status, 0, &usage) != pid)
            break;
        if (!is_own)
            continue;
        workload->user_ns += nanoseconds(usage.ru_utime);
        workload->system_ns += nanoseconds(usage.ru_stime);
        workload->page_faults += (uint64_t)(usage.ru_minflt + usage.ru_majflt);
        workload->task_switches += (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
        workload->max_rss = MAX(workload->max_rss, peak_bytes(&usage));
        if (pid != workload->pid)
            continue;
        workload->pid = 0;
        workload->exit_status.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        workload->exit_status.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    }
    workload->has_orphans =
        workload->waits_for_all && !workload->pid &&
        (workload->older_children.count ? workload_survivor(workload) != NULL : has_children());
}

id_list workload_roots(const struct workload *workload, struct arena *arena)
{
    const id_list children = own_children(arena);
    id_list roots = {0};
    EACH (child, children)
        if (is_of_workload(workload, *child))
            APPEND(arena, roots, *child);
    return roots;
}

const char *workload_survivor(const struct workload *workload)
{
    struct arena *arena = workload->arena;
    if (!has_children())
        return NULL;
    const id_list children = own_children(arena);
    EACH (pid, children) {
        if (FIND(older, workload->older_children, *older == *pid))
            continue;
        const char *name = task_name(arena, *pid, *pid);
        return arena_printf(arena, "%s, pid %d", *name ? name : "unnamed", *pid);
    }
    return children.count ? NULL : "name unknown";
}

void workload_close(struct workload *workload)
{
    if (workload->held) {
        close(workload->gate);
        waitpid(workload->pid, NULL, 0);
        reap_launcher(workload);
        workload->held = false;
    }
}
