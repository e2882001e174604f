/*
 * The symbols of a program or a shared library that a process has mapped. They come from its
 * .symtab, else from its separate debug file, else from its .dynsym.
 */
#pragma once

#include <sys/types.h>
#include <time.h>

#include "base/file_stamp.h"
#include "symbol/elf_file.h"

/* What is known of the file that was mapped. Each field but the path may be zero, for unknown. */
struct mapped_file {
    const char *path;
    pid_t pid; /* of a process that has it mapped, perhaps under another root directory */
    const char *build_id;
    uint64_t inode;
    struct timespec mapped_at; /* on CLOCK_REALTIME */
    /* A file's times lag behind that clock, but those of a replacement are later than this. */
    struct timespec replaceable_after;
    /* Taken while the file was mapped. It is needed where a file's times are not on that clock. */
    struct file_stamp stamp;
};

struct object {
    struct elf_file elf; /* it has no symbols if there is a problem */
    const char *problem; /* a sentence that names the file, or NULL */
};

/* A file that may no longer be the one that was mapped has a problem, and so gives no names. */
struct object object_load(struct arena *arena, const struct mapped_file *mapped,
                          enum elf_symbols wanted);
/* Returns the function at an offset into the object's file, or NULL. */
const struct symbol *object_function_at(const struct object *object, uint64_t offset);
/* Returns the name for a report: demangled, and the same for all of a function's clones. */
const char *object_function_name(struct arena *arena, const struct object *object,
                                 const struct symbol *symbol);
/* Says why some of an object's code has no name, and what would give it one. */
const char *object_nameless_note(struct arena *arena, const struct object *object,
                                 const char *path);
