#include "run/valgrind/load_watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>

#include "run/valgrind/load_map.h"

static void note_object(struct load_watch *watch, struct load_watchers *shared, const char *path,
                        pid_t pid)
{
    if (shared->functions)
        sim_functions_note_load(shared->functions, path, pid);
    if (!watch->toggle_doubt)
        watch->toggle_doubt = toggle_scan_object(&shared->toggles, path);
}

static void read_new_lines(struct load_watch *watch, struct load_watchers *shared, const char *log,
                           pid_t pid)
{
    FILE *file = fopen(log, "re");
    if (!file)
        return;
    (void)fseeko(file, watch->position, SEEK_SET);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0 && line[length - 1] == '\n';
         watch->position += length) {
        line[length - 1] = '\0';
        const char *mark = strstr(line, LOG_BEFORE_OBJECT);
        if (mark)
            note_object(watch, shared, mark + strlen(LOG_BEFORE_OBJECT), pid);
    }
    free(line);
    (void)fclose(file);
}

/* A watch that lasted would queue an event for each line, and many processes would overflow that.
 */
void load_watch_update(struct load_watch *watch, struct load_watchers *shared, const char *log,
                       pid_t pid)
{
    watch->watch = inotify_add_watch(shared->inotify, log, IN_MODIFY | IN_ONESHOT);
    read_new_lines(watch, shared, log, pid);
}

void load_watch_finish(struct load_watch *watch, struct load_watchers *shared, const char *log,
                       pid_t pid)
{
    if (watch->watch > 0)
        inotify_rm_watch(shared->inotify, watch->watch);
    watch->watch = 0;
    read_new_lines(watch, shared, log, pid);
}
