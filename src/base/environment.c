#include "base/environment.h"

#include <ctype.h>
#include <errno.h>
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

bool environment_is_assignment(const char *word)
{
    const char *end = word;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > word && *end == '=' && !isdigit((unsigned char)*word);
}

/* Whether the assignment sets the name, which may be followed by a value of its own. */
static bool assigns(const char *assignment, const char *name)
{
    const size_t length = strcspn(name, "=");
    return strncmp(assignment, name, length) == 0 && assignment[length] == '=';
}

static const char *find_assignment(const string_list *variables, const char *name)
{
    const char **found = variables ? FIND(other, *variables, assigns(*other, name)) : NULL;
    return found ? *found : NULL;
}

string_list environment_assign(struct arena *arena, const string_list *variables,
                               const char *assignment)
{
    string_list result = {0};
    EACH (other, *variables)
        if (!assigns(*other, assignment))
            APPEND(arena, result, *other);
    APPEND(arena, result, assignment);
    return result;
}

const char *environment_value(const string_list *variables, const char *name)
{
    const char *assignment = find_assignment(variables, name);
    return assignment ? assignment + strlen(name) + 1 : getenv(name);
}

string_list environment_of_command(struct arena *arena, const string_list *variables)
{
    string_list whole = {0};
    for (char **own = environ; own && *own; own++)
        if (!find_assignment(variables, *own))
            APPEND(arena, whole, *own);
    EACH (assignment, *variables)
        APPEND(arena, whole, *assignment);
    return whole;
}

char *const *environment_for_exec(struct arena *arena, string_list words)
{
    char **vector = NEW(arena, char *, words.count + 1);
    if (vector && words.count)
        memcpy(vector, words.items, words.count * sizeof *vector);
    return vector;
}

string_list environment_search_path(struct arena *arena, const string_list *variables,
                                    const char *name)
{
    string_list paths = {0};
    const char *at = environment_value(variables, "PATH");
    for (at = at ? at : "/bin:/usr/bin";; at++) {
        const int length = (int)strcspn(at, ":");
        /* An empty entry is the working directory. */
        APPEND(arena, paths, arena_printf(arena, "%.*s%s/%s", length, at, length ? "" : ".", name));
        at += length;
        if (!*at)
            return paths;
    }
}

/* Gives 0 if the file can be executed, or else an errno. */
static int try_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return errno;
    return S_ISREG(status.st_mode) ? 0 : EACCES;
}

const char *environment_find_command(struct arena *arena, const string_list *variables,
                                     const char *command)
{
    if (!*command || strchr(command, '/')) {
        errno = try_file(command);
        return errno ? NULL : command;
    }
    const string_list paths = environment_search_path(arena, variables, command);
    int cause = ENOENT;
    EACH (path, paths) {
        const int result = try_file(*path);
        if (!result)
            return *path;
        cause = result == EACCES ? EACCES : cause;
    }
    errno = cause;
    return NULL;
}
