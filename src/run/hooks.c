#include "run/hooks.h"

#include <string.h>

#include "run/wait.h"

bool hook_run(const struct process_state *process_state, const char *option, const char *command,
              int *interruption, struct error *error)
{
    SCOPED_ARENA arena = {0};
    char shell[] = "/bin/sh";
    char flag[] = "-c";
    char *script = NEW(&arena, char, strlen(command) + 1);
    if (!script)
        return fail_memory(error);
    char *const argv[] = {shell, flag, memcpy(script, command, strlen(command) + 1), NULL};
    struct workload workload = workload_new(&arena, process_state, argv);
    struct waiter waiter = {.process_state = process_state, .workload = &workload};
    struct pollfd signals;
    /* What it leaves running must not come to us later, and pass for the command's. */
    process_adopt_orphans(false);
    const bool started = workload_start(&workload, error);
    if (started)
        waiter_wait(&waiter, 0, &signals, 1);
    process_adopt_orphans(true);
    workload_close(&workload);
    *interruption = waiter.interruption;
    if (!started || !exit_status_is_failure(workload.exit_status))
        return started;
    return fail(error, ERROR_SYSTEM, "%s '%s' %s %d", option, command,
                workload.exit_status.signal ? "was ended by signal" : "exited with status",
                workload.exit_status.signal ? workload.exit_status.signal
                                            : workload.exit_status.code);
}
