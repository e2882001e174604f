#include "machine/mappings.h"

#include <stdio.h>
#include <string.h>

#include "machine/tasks.h"

/* A line is START-END PERMISSIONS OFFSET DEVICE INODE, and then the path if there is one. */
static void add_line(struct arena *arena, char *line, pid_t pid, mapping_list *mappings)
{
    struct mapping mapping = {.start = strtoull(line, &line, 16), .pid = pid};
    if (*line != '-')
        return;
    mapping.size = strtoull(line + 1, &line, 16) - mapping.start;
    if (strlen(line) < strlen(" r-xp ") || line[strlen(" r-")] != 'x')
        return;
    mapping.offset = strtoull(line + strlen(" r-xp "), &line, 16);
    line = *line ? strchr(line + 1, ' ') : NULL;
    if (!line)
        return;
    mapping.inode = strtoull(line, &line, 10);
    line += strspn(line, " ");
    mapping.path = arena_slice(arena, line, strcspn(line, "\n"));
    APPEND(arena, *mappings, mapping);
}

static mapping_list read_maps(struct arena *arena, pid_t pid, pid_t tid)
{
    mapping_list mappings = {0};
    FILE *file = fopen(arena_printf(arena, "/proc/%d/task/%d/maps", pid, tid), "re");
    if (!file)
        return mappings;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
        add_line(arena, line, pid, &mappings);
    free(line);
    (void)fclose(file);
    return mappings;
}

mapping_list process_code_mappings(struct arena *arena, pid_t pid)
{
    if (procfs_view() != PROCFS_OURS)
        return (mapping_list){0};
    const mapping_list mappings = read_maps(arena, pid, pid);
    if (mappings.count)
        return mappings;
    /* A first thread that has exited shows no mappings, though the other threads run on. */
    const pid_t newest = process_newest_thread(pid);
    return newest > 0 ? read_maps(arena, pid, newest) : mappings;
}
