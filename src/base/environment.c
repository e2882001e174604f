#include "base/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *environment_temporary_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : P_tmpdir;
}

string_list environment_search_path(struct arena *arena, const char *name)
{
    string_list paths = {0};
    const char *at = getenv("PATH");
    for (at = at ? at : "/bin:/usr/bin";; at++) {
        const int length = (int)strcspn(at, ":");
        /* An empty entry is the working directory. */
        APPEND(arena, paths, arena_printf(arena, "%.*s%s/%s", length, at, length ? "" : ".", name));
        at += length;
        if (!*at)
            return paths;
    }
}

const char *environment_find_command(struct arena *arena, const char *command)
{
    if (strchr(command, '/'))
        return command;
    const string_list paths = environment_search_path(arena, command);
    struct stat status;
    EACH (path, paths)
        if (access(*path, X_OK) == 0 && stat(*path, &status) == 0 && S_ISREG(status.st_mode))
            return *path;
    return NULL;
}
