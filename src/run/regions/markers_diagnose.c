/* Tells from a command's files why its marks are not counted, and what to do about it. */
#include <string.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/text.h"
#include "job/region_shm.h"
#include "run/regions/markers.h"
#include "symbol/elf_file.h"
#include "sys/file.h"

/* What a file shows. It is all false for a script, or for a file that can't be read. */
struct program_facts {
    bool is_static;
    bool is_privileged;  /* the dynamic linker would run it in secure mode */
    bool imports_marks;  /* it calls those of a shared libpapi or liblikwid */
    bool contains_marks; /* one of those libraries is linked into it */
};

static bool is_mark(const char *symbol)
{
    static const char *const starts[] = {"PAPI_hl_region_begin", "papif_hl_region_begin",
                                         "likwid_markerStartRegion"};
    for (size_t i = 0; i < LENGTH(starts); i++)
        if (text_starts_with_nocase(symbol, starts[i]))
            return true;
    return false;
}

static bool gains_privilege(const char *path, const struct stat *file)
{
    struct statvfs mount;
    if (statvfs(path, &mount) != 0 || mount.f_flag & ST_NOSUID)
        return false;
    return (file->st_mode & S_ISUID && file->st_uid != getuid()) ||
           (file->st_mode & S_ISGID && file->st_mode & S_IXGRP && file->st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static struct program_facts inspect(const struct run_request *how, const char *word)
{
    SCOPED_ARENA arena = {0};
    struct program_facts facts = {0};
    const char *path = environment_find_command(&arena, &how->environment, word);
    struct stat status;
    const int fd = path ? sys_open_regular(path, &status) : -1;
    if (fd < 0)
        return facts;
    struct elf_file elf;
    const char *problem = elf_file_read(&arena, fd, ELF_FUNCTIONS_AND_IMPORTS, &elf);
    close(fd);
    if (problem)
        return facts;
    facts.is_static = !elf.has_interpreter && !elf.imports.count;
    facts.is_privileged = gains_privilege(path, &status);
    facts.imports_marks = FIND(name, elf.imports, is_mark(*name)) != NULL;
    facts.contains_marks = FIND(function, elf.functions, is_mark(function->name)) != NULL;
    return facts;
}

struct obstacle {
    const char *cause; /* the end of a sentence about the program; NULL if none is known */
    const char *advice;
};

static struct obstacle obstacle_of(struct program_facts facts)
{
    if (facts.is_privileged)
        return (struct obstacle){
            "is setuid, setgid or has capabilities, so it ignores LD_PRELOAD",
            "count a plain copy of it, or put ctrstat after a wrapper such as sudo"};
    if (facts.is_static)
        return (struct obstacle){"is statically linked, so LD_PRELOAD can't replace its marks",
                                 RELINK_ADVICE};
    if (facts.contains_marks && !facts.imports_marks)
        return (struct obstacle){"has PAPI or LIKWID statically linked in, so LD_PRELOAD can't "
                                 "replace its marks",
                                 RELINK_ADVICE};
    return (struct obstacle){0};
}

/* A static program with no marks that we can see may be a launcher, as BusyBox's taskset is. */
bool markers_check_command(const struct run_request *how, struct error *error)
{
    const char *command = *how->command;
    const struct program_facts facts = inspect(how, command);
    const struct obstacle obstacle = obstacle_of(facts);
    if (!obstacle.cause || !(facts.is_privileged || facts.contains_marks))
        return true;
    return fail(error, ERROR_INVALID, "--markers: '%s' %s", command, obstacle.cause) ||
           with_hint(error, "%s", obstacle.advice);
}

static const char *explain_without_markers(struct arena *arena, const struct run_request *how)
{
    for (char *const *word = how->command; word && *word; word++)
        if (inspect(how, *word).imports_marks)
            return arena_printf(arena,
                                "--regions: the command entered no region. '%s' has PAPI's or "
                                "LIKWID's marks, which --markers counts",
                                *word);
    return "--regions: the command entered no region. It must call ctr_region_begin(), and a "
           "container must pass on the variable " REGIONS_VARIABLE
           ". For PAPI's or LIKWID's marks, use --markers";
}

/* Any word may be the program, since a wrapper such as env, taskset or mpirun may come first. */
const char *markers_explain_no_region(struct arena *arena, const struct run_request *how)
{
    static const char start[] = "--markers: the command entered no region.";
    if (!how->markers)
        return explain_without_markers(arena, how);
    const char *blocked = NULL;
    for (char *const *word = how->command; word && *word; word++) {
        const struct program_facts facts = inspect(how, *word);
        const struct obstacle obstacle = obstacle_of(facts);
        if (obstacle.cause)
            blocked = arena_printf(arena, "%s '%s' %s: %s", start, *word, obstacle.cause,
                                   obstacle.advice);
        else if (facts.imports_marks && !blocked)
            return arena_printf(arena,
                                "%s '%s' has marks, so it reached none, or it ran without the "
                                "variables LD_PRELOAD and " REGIONS_VARIABLE
                                ", which a launcher or container must pass on",
                                start, *word);
    }
    return blocked ? blocked
                   : arena_printf(arena,
                                  "%s It must call PAPI_hl_region_begin() or LIKWID_MARKER_START() "
                                  "in the shared libpapi or liblikwid, not in a static one or by "
                                  "dlsym(), and must keep LD_PRELOAD. LIKWID's marks are compiled "
                                  "in only with -DLIKWID_PERFMON",
                                  start);
}
