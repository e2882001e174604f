#include "machine/tasks.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/file.h"

/* Reads a number from /proc/TID/status. The kernel escapes newlines in the name there. */
static long status_field(pid_t tid, const char *key, int column)
{
    SCOPED_ARENA arena = {0};
    const char *text = sys_read(&arena, "", arena_printf(&arena, "/proc/%d/status", tid));
    char *at = text ? strstr(text, key) : NULL;
    long value = -1;
    if (at)
        for (at += strlen(key); column >= 0; column--)
            value = strtol(at, &at, 10);
    return value;
}

pid_t task_process(pid_t tid)
{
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

id_list task_children(struct arena *arena, pid_t pid, pid_t tid)
{
    enum { LONG_LIST = 32 * 1024, LONGEST_LIST = 32 << 20 }; /* sys_read() cuts a long one short */
    const char *path = arena_printf(arena, "/proc/%d/task/%d/children", pid, tid);
    const char *text = sys_read(arena, "", path);
    if (text && strlen(text) > LONG_LIST)
        text = sys_read_text(arena, path, LONGEST_LIST, &(struct error){0});
    return ids_among(arena, text_split(arena, text ? text : "", " "));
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
    /* The line has an id for each nested namespace, and a column past its end reads as 0. */
    long own = 0;
    for (int column = 0;; column++) {
        const long id = status_field(pid, "\nNStgid:", column);
        if (id <= 0)
            return (pid_t)own;
        own = id;
    }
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

id_list process_threads(struct arena *arena, pid_t pid)
{
    return ids_among(arena, sys_list_tasks(arena, pid, false));
}

pid_t process_newest_thread(pid_t pid)
{
    SCOPED_ARENA arena = {0};
    const string_list names = sys_list_tasks(&arena, pid, true);
    if (names.count)
        return (pid_t)strtol(names.items[0], NULL, 10);
    return task_process(pid) ? -1 : 0;
}
