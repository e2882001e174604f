#include "run/valgrind/log.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "sys/file.h"

enum { SIZE_LIMIT = 256 << 20 };

/* What follows the first such mark, up to one of the ends; or NULL. */
static const char *after(struct arena *arena, const char *text, const char *mark, const char *ends)
{
    const char *start = text ? strstr(text, mark) : NULL;
    return start ? text_trim(arena, start + strlen(mark), strcspn(start + strlen(mark), ends))
                 : NULL;
}

/* Valgrind puts a backslash before a space in a word. */
static const char *program_of(struct arena *arena, const char *command)
{
    char *name = NEW(arena, char, strlen(command) + 1);
    size_t length = 0;
    for (const char *at = command; name && *at && *at != ' '; at++) {
        at += *at == '\\' && at[1];
        name[length] = *at;
        length = *at == '/' ? 0 : length + 1;
    }
    return length ? arena_slice(arena, name, length) : "unnamed";
}

static bool check_ending(struct arena *arena, const char *text, const char *program,
                         struct error *error)
{
    /* A program may try an instruction and catch the signal; and a trap is the program's own. */
    const char *death = strstr(text, "default action of signal 4 ");
    if (death && strstr(text, "unhandled instruction")) {
        const char *place = after(arena, death, "   at ", "\n");
        return fail(error, ERROR_SYSTEM, "Valgrind cannot run an instruction of '%s', at %s",
                    program, place ? place : "an unknown address") ||
               with_hint(error, "it lacks AVX-512 and SVE, for example; build without "
                                "-march=native, or try a newer Valgrind");
    }
    const char *setuid = after(arena, text, "setuid/setgid/setcap executable:", "\n");
    if (setuid)
        return fail(error, ERROR_SYSTEM,
                    "'%s' starts %s, and Valgrind cannot run a setuid, setgid or setcap program",
                    program, setuid);
    const char *crash = after(arena, text, "\nvalgrind: ", "\n");
    if (!crash && strstr(text, "Valgrind's memory management: out of memory"))
        crash = "out of memory";
    return !crash || fail(error, ERROR_SYSTEM, "Valgrind failed on '%s': %s", program, crash);
}

bool log_read(struct arena *arena, const char *path, struct sim_log *log, struct error *error)
{
    SCOPED_ARENA scratch = {0};
    const char *text = sys_read_text(&scratch, path, SIZE_LIMIT, error);
    if (!text)
        return false;
    const char *command = after(arena, text, "== Command: ", "\n");
    const char *parent = after(arena, text, "== Parent PID: ", "\n");
    *log = (struct sim_log){
        .command = command ? command : "",
        .program = program_of(arena, command ? command : ""),
        .version = after(arena, text, "== Using Valgrind-", " \n"),
        .parent = parent ? (pid_t)strtol(parent, NULL, 10) : 0,
        .refused_call = after(arena, strstr(text, "WARNING: unhandled "), "syscall: ", "\n")};
    const char *body = strstr(text, "== Parent PID: ");
    return check_ending(arena, body ? body : "", log->program, error);
}
