#include "run/hooks.h"

#include <string.h>

#include "run/wait.h"

bool chore_run(const struct surroundings *surroundings, const char *option, const char *command,
               int *interruption, struct error *error)
{
    SCOPED_ARENA arena = {0};
    char shell[] = "/bin/sh";
    char flag[] = "-c";
    char *script = NEW(&arena, char, strlen(command) + 1);
    if (!script)
        return fail_memory(error);
    char *const argv[] = {shell, flag, memcpy(script, command, strlen(command) + 1), NULL};
    struct target target = {&arena, surroundings, argv, .input = -1};
    struct waiter waiter = {.surroundings = surroundings, .target = &target};
    struct pollfd signals;
    /* What it leaves running must not come to us later, and pass for the command's. */
    surroundings_adopt_orphans(false);
    const bool started = target_start(&target, error);
    if (started)
        await_next(&waiter, 0, &signals, 1);
    surroundings_adopt_orphans(true);
    target_close(&target);
    *interruption = waiter.interruption;
    if (!started || !ending_is_failure(target.ending))
        return started;
    return fail(error, ERROR_SYSTEM, "%s '%s' %s %d", option, command,
                target.ending.signal ? "was ended by signal" : "exited with status",
                target.ending.signal ? target.ending.signal : target.ending.code);
}
