#include "symbol/jit_map.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/file.h"

/* A line is START SIZE NAME, with the numbers in hexadecimal and any text in the name. */
static void add_line(struct arena *arena, const char *line, symbol_table *table)
{
    char *after_start = NULL;
    char *after_size = NULL;
    const uint64_t start = strtoull(line, &after_start, 16);
    const uint64_t size = strtoull(after_start, &after_size, 16);
    /* The runtime may still be writing a line that has no end. */
    if (!size || size > UINT64_MAX - start || !isblank((unsigned char)*after_size) ||
        !strchr(after_size, '\n'))
        return;
    const char *name = text_trimmed(arena, after_size);
    if (*name)
        APPEND_IN_PLACE(arena, *table, (struct symbol){start, size, .name = name});
}

/* Removes each run of overlapping symbols that don't all have one name. */
static void drop_ambiguous(symbol_table *table)
{
    size_t kept = 0;
    for (size_t next = 0; next < table->count;) {
        struct symbol run = table->items[next++];
        uint64_t end = run.start + run.size;
        bool has_one_name = true;
        for (; next < table->count && table->items[next].start < end; next++) {
            const struct symbol *other = &table->items[next];
            has_one_name &= strcmp(other->name, run.name) == 0;
            end = MAX(end, other->start + other->size);
        }
        run.size = end - run.start;
        if (has_one_name)
            table->items[kept++] = run;
    }
    table->count = kept;
}

symbol_table jit_map_read(struct arena *arena, const char *path, uid_t user, time_t started)
{
    symbol_table table = {0};
    struct stat status;
    const int fd = sys_open_regular(path, &status);
    if (fd < 0)
        return table;
    /* Anyone may write to /tmp, and maps stay there after their pids are given out again. */
    const bool is_own = (status.st_uid == user || status.st_uid == 0) && status.st_mtime >= started;
    FILE *file = is_own ? fdopen(fd, "r") : NULL;
    if (!file) {
        close(fd);
        return table;
    }
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
        add_line(arena, line, &table);
    free(line);
    (void)fclose(file);
    symbol_table_sort(&table);
    drop_ambiguous(&table);
    return table;
}
