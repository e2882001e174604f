/* The code that a process has mapped, as procfs shows it at this moment. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

struct mapping {
    uint64_t start, size;
    uint64_t offset;      /* of start, in the file */
    const char *path;     /* as the kernel gives it, so also "[vdso]" or "/bin/a (deleted)" */
    uint64_t inode;       /* or 0 */
    const char *build_id; /* in hexadecimal, or NULL. procfs gives none */
    pid_t pid;
};

typedef ARRAY(struct mapping) mapping_list;

/* Lists the executable mappings. There are none if the process has ended or can't be inspected. */
mapping_list process_code_mappings(struct arena *arena, pid_t pid);
