#include "machine/tasks.h"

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

pid_t process_parent(pid_t pid)
{
    const long parent = status_field(pid, "\nPPid:", 0);
    return parent > 0 ? (pid_t)parent : 0;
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

long process_age(pid_t pid)
{
    enum { START_TIME_AFTER_NAME = 20 };
    SCOPED_ARENA arena = {0};
    const char *text = sys_read(&arena, "", arena_printf(&arena, "/proc/%d/stat", pid));
    const char *field = text ? strrchr(text, ')') : NULL;
    for (int i = 0; field && i < START_TIME_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    struct timespec now;
    if (!field || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return -1;
    return now.tv_sec + 1 - strtol(field, NULL, 10) / sysconf(_SC_CLK_TCK);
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
    const char *text =
        sys_read(&arena, "", arena_printf(&arena, "/proc/%d/task/%d/stat", pid, tid));
    const char *name_end = text ? strrchr(text, ')') : NULL;
    return !name_end || (strncmp(name_end, ") R", 3) != 0 && strncmp(name_end, ") D", 3) != 0);
}

uint64_t process_code_start(pid_t pid)
{
    enum { START_CODE = 23, HIDDEN = 1 }; /* the 26th field, counted from 0 after the name */
    SCOPED_ARENA arena = {0};
    const char *text = sys_read(&arena, "", arena_printf(&arena, "/proc/%d/stat", pid));
    const char *name_end = text ? strrchr(text, ')') : NULL;
    const string_list fields = text_split(&arena, name_end ? name_end + 1 : "", " ");
    uint64_t address = 0;
    if (fields.count <= START_CODE || !parse_number(fields.items[START_CODE], &address))
        return 0;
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
