#include "machine/tasks.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/file.h"

/* The numbers on a line of a task's status file. The kernel escapes newlines in the name there. */
static string_list status_line(struct arena *arena, const char *path, const char *key)
{
    const char *text = sys_read(arena, "", path);
    const char *at = text ? strstr(text, key) : NULL;
    at = at ? at + strlen(key) : "";
    return text_split(arena, arena_slice(arena, at, strcspn(at, "\n")), " \t");
}

/* Gives -1 if the task has gone. */
static long status_field(pid_t tid, const char *key, size_t column)
{
    SCOPED_ARENA arena = {0};
    const string_list line = status_line(&arena, arena_printf(&arena, "/proc/%d/status", tid), key);
    return column < line.count ? strtol(line.items[column], NULL, 10) : -1;
}

/* Such a line has an id for each pid namespace, from that of /proc to the task's own. */
static pid_t innermost_id(const char *path, const char *key)
{
    SCOPED_ARENA arena = {0};
    const string_list ids = status_line(&arena, path, key);
    return ids.count ? (pid_t)strtol(ids.items[ids.count - 1], NULL, 10) : 0;
}

enum procfs_view procfs_view(void)
{
    SCOPED_ARENA arena = {0};
    const size_t namespaces = status_line(&arena, "/proc/self/status", "\nNStgid:").count;
    if (namespaces > 1)
        return PROCFS_OUTER;
    /* A kernel without pid namespaces has no such line. */
    return namespaces || sys_exists("", "/proc/self/status") ? PROCFS_OURS : PROCFS_NONE;
}

static bool is_self_in_outer_procfs(pid_t pid)
{
    return pid == getpid() && procfs_view() == PROCFS_OUTER;
}

pid_t task_process(pid_t tid)
{
    const enum procfs_view view = procfs_view();
    if (view != PROCFS_OURS)
        return view == PROCFS_OUTER && tgkill(getpid(), tid, 0) == 0 ? getpid() : 0;
    const long pid = status_field(tid, "\nTgid:", 0);
    return pid > 0 ? (pid_t)pid : 0;
}

static id_list ids_among(struct arena *arena, string_list words)
{
    id_list ids = {0};
    EACH (word, words) {
        uint64_t id = 0;
        if (parse_number(*word, &id))
            APPEND(arena, ids, (pid_t)id);
    }
    return ids;
}

static id_list read_children(struct arena *arena, const char *path)
{
    enum { LONG_LIST = 32 * 1024, LONGEST_LIST = 32 << 20 }; /* sys_read() cuts a long one short */
    const char *text = sys_read(arena, "", path);
    if (text && strlen(text) > LONG_LIST)
        text = sys_read_text(arena, path, LONGEST_LIST, &(struct error){0});
    return ids_among(arena, text_split(arena, text ? text : "", " "));
}

id_list task_children(struct arena *arena, pid_t pid, pid_t tid)
{
    return read_children(arena, arena_printf(arena, "/proc/%d/task/%d/children", pid, tid));
}

id_list own_children(struct arena *arena)
{
    return read_children(arena, "/proc/thread-self/children");
}

id_list process_children(struct arena *arena, pid_t pid, size_t most_threads)
{
    id_list all = {0};
    const id_list tids = process_threads(arena, pid);
    for (size_t i = 0; i < tids.count && i < most_threads; i++) {
        const id_list children = task_children(arena, pid, tids.items[i]);
        EACH (child, children)
            APPEND(arena, all, *child);
    }
    return all;
}

bool procfs_lists_children(void)
{
    SCOPED_ARENA arena = {0};
    return sys_read(&arena, "", "/proc/thread-self/children") != NULL;
}

string_list process_arguments(struct arena *arena, pid_t pid)
{
    string_list words = {0};
    FILE *file = fopen(arena_printf(arena, "/proc/%d/cmdline", pid), "re");
    if (!file)
        return words;
    char *word = NULL;
    size_t size = 0;
    while (getdelim(&word, &size, '\0', file) > 0)
        APPEND(arena, words, arena_copy(arena, word));
    free(word);
    (void)fclose(file);
    return words;
}

/* Reading the command line takes the lock on the address space, which a fork holds meanwhile. */
void process_await_fork(pid_t pid)
{
    SCOPED_ARENA arena = {0};
    (void)sys_read(&arena, "", arena_printf(&arena, "/proc/%d/cmdline", pid));
}

id_list process_list(struct arena *arena)
{
    string_list names = {0};
    sys_list(arena, "", "/proc", &names);
    return ids_among(arena, names);
}

long task_user(pid_t tid)
{
    return status_field(tid, "\nUid:", 1);
}

pid_t process_own_pid(pid_t pid)
{
    SCOPED_ARENA arena = {0};
    return innermost_id(arena_printf(&arena, "/proc/%d/status", pid), "\nNStgid:");
}

size_t process_thread_count(pid_t pid)
{
    const long count = status_field(pid, "\nThreads:", 0);
    return count > 0 ? (size_t)count : 0;
}

/* The fields of a task's stat file, by their numbers in proc(5). */
enum stat_field {
    STAT_STATE = 3,
    STAT_PARENT,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS,
    STAT_WAITED_MINOR_FAULTS,
    STAT_MAJOR_FAULTS,
    STAT_START_TIME = 22,
    STAT_START_CODE = 26,
    STAT_IGNORED_SIGNALS = 33,
};

/* Gives the fields from the state on, or none if the task has gone. The name may hold anything. */
static string_list read_stat(struct arena *arena, const char *path)
{
    const char *text = sys_read(arena, "", path);
    const char *name_end = text ? strrchr(text, ')') : NULL;
    return text_split(arena, name_end ? name_end + 1 : "", " ");
}

static string_list read_process_stat(struct arena *arena, pid_t pid)
{
    return read_stat(arena, arena_printf(arena, "/proc/%d/stat", pid));
}

static const char *stat_text(const string_list *fields, enum stat_field field)
{
    const size_t index = field - STAT_STATE;
    return index < fields->count ? fields->items[index] : "";
}

static uint64_t stat_number(const string_list *fields, enum stat_field field)
{
    return strtoull(stat_text(fields, field), NULL, 10);
}

struct process_stat process_stat(pid_t pid)
{
    enum { PF_EXITING = 0x4 };
    SCOPED_ARENA arena = {0};
    const string_list fields = read_process_stat(&arena, pid);
    return (struct process_stat){.parent = (pid_t)stat_number(&fields, STAT_PARENT),
                                 .start_ticks = stat_number(&fields, STAT_START_TIME),
                                 .page_faults = stat_number(&fields, STAT_MINOR_FAULTS) +
                                                stat_number(&fields, STAT_MAJOR_FAULTS),
                                 .waited_faults = stat_number(&fields, STAT_WAITED_MINOR_FAULTS),
                                 .is_exiting = stat_number(&fields, STAT_FLAGS) & PF_EXITING,
                                 .is_zombie = *stat_text(&fields, STAT_STATE) == 'Z',
                                 .ignores_sigchld = stat_number(&fields, STAT_IGNORED_SIGNALS) &
                                                    1U << (SIGCHLD - 1)};
}

long process_age(pid_t pid)
{
    SCOPED_ARENA arena = {0};
    const string_list fields = read_process_stat(&arena, pid);
    struct timespec now;
    if (!fields.count || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return -1;
    return now.tv_sec + 1 - (long)stat_number(&fields, STAT_START_TIME) / sysconf(_SC_CLK_TCK);
}

const char *task_name(struct arena *arena, pid_t pid, pid_t tid)
{
    const char *name = sys_read(arena, "", arena_printf(arena, "/proc/%d/task/%d/comm", pid, tid));
    if (name)
        return name;
    return tid != pid ? task_name(arena, pid, pid) : "";
}

bool task_is_idle(pid_t pid, pid_t tid)
{
    if (is_self_in_outer_procfs(pid))
        return false;
    SCOPED_ARENA arena = {0};
    const string_list fields =
        read_stat(&arena, arena_printf(&arena, "/proc/%d/task/%d/stat", pid, tid));
    const char state = *stat_text(&fields, STAT_STATE);
    return state != 'R' && state != 'D';
}

uint64_t process_code_start(pid_t pid)
{
    enum { HIDDEN = 1 };
    SCOPED_ARENA arena = {0};
    const string_list fields = read_process_stat(&arena, pid);
    const uint64_t address = stat_number(&fields, STAT_START_CODE);
    return address == HIDDEN ? 0 : address;
}

static id_list list_threads(struct arena *arena, pid_t pid, bool from_last)
{
    if (!is_self_in_outer_procfs(pid))
        return ids_among(
            arena, sys_list_tasks(arena, arena_printf(arena, "/proc/%d/task", pid), from_last));
    const string_list names = sys_list_tasks(arena, "/proc/self/task", from_last);
    id_list tids = {0};
    EACH (name, names) {
        const pid_t tid =
            innermost_id(arena_printf(arena, "/proc/self/task/%s/status", *name), "\nNSpid:");
        if (tid)
            APPEND(arena, tids, tid);
    }
    return tids;
}

id_list process_threads(struct arena *arena, pid_t pid)
{
    return list_threads(arena, pid, false);
}

pid_t process_newest_thread(pid_t pid)
{
    SCOPED_ARENA arena = {0};
    const id_list tids = list_threads(&arena, pid, true);
    if (tids.count)
        return tids.items[0];
    return task_process(pid) ? -1 : 0;
}
