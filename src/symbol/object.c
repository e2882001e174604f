#include "symbol/object.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "symbol/function_name.h"
#include "sys/file.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

static const char replaced[] = "was replaced or changed after it was loaded";

/* Lustre rounds a file's times down to a second, and FAT to two. */
static struct timespec latest_time_of(struct timespec stamp)
{
    return stamp.tv_nsec ? stamp : (struct timespec){.tv_sec = stamp.tv_sec + 2};
}

static const char *stamp_problem(const struct mapped_file *mapped, const struct stat *status)
{
    if (!mapped->stamp.inode)
        return "ran too briefly to be told from a replacement, as a file server's clock may be "
               "behind. Link it with --build-id, or copy it to a local file system";
    struct file_stamp now = file_stamp_of(status);
    if (!status->st_nlink)
        now.changed = mapped->stamp.changed;
    return file_stamps_match(&now, &mapped->stamp) ? NULL : replaced;
}

/*
 * The device is not compared, because on btrfs and overlayfs stat() gives another than the kernel's
 * record of a mapping. A new file may get the inode number of a deleted one, and cp keeps the
 * number, but both set the time of the last change. Returns NULL if it is the file that was mapped.
 */
static const char *identity_problem(const struct mapped_file *mapped, const char *path,
                                    const struct stat *status, const struct elf_file *elf)
{
    if (mapped->build_id)
        return elf->build_id && strcmp(elf->build_id, mapped->build_id) == 0 ? NULL : replaced;
    if (mapped->inode && mapped->inode != status->st_ino)
        return replaced;
    /* Deleting a file also changes it, and /proc/PID/exe still opens it. */
    const struct timespec changed = status->st_nlink ? status->st_ctim : status->st_mtim;
    if (mapped->mapped_at.tv_sec && time_is_later(changed, mapped->mapped_at))
        return replaced;
    if (mapped->replaceable_after.tv_sec &&
        time_is_later(latest_time_of(changed), mapped->replaceable_after))
        return "was written at about the time that it ran, and so may have been replaced. Write it "
               "a few seconds before the count starts";
    return mapped->mapped_at.tv_sec && !file_has_our_clock(path) ? stamp_problem(mapped, status)
                                                                 : NULL;
}

/* Returns NULL, or what is wrong with the file as the end of a sentence about it. */
static const char *read_if_mapped(struct arena *arena, const char *path,
                                  const struct mapped_file *mapped, enum elf_symbols wanted,
                                  struct elf_file *elf)
{
    struct stat before;
    const int fd = sys_open_regular(path, &before);
    if (fd < 0)
        return errno == ENOENT ? "no longer exists"
                               : arena_printf(arena, "can't be read: %s", strerror(errno));
    const char *problem = elf_file_read(arena, fd, wanted, elf);
    struct stat after;
    const bool is_unchanged =
        fstat(fd, &after) == 0 && !time_is_later(after.st_mtim, before.st_mtim);
    close(fd);
    if (problem)
        return problem;
    return is_unchanged ? identity_problem(mapped, path, &after, elf) : replaced;
}

/* Lists where distributions and objcopy --add-gnu-debuglink put an object's debug file. */
static string_list debug_file_paths(struct arena *arena, const char *path,
                                    const struct elf_file *elf)
{
    string_list paths = {0};
    APPEND(arena, paths,
           arena_printf(arena, DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", elf->build_id,
                        elf->build_id + strnlen(elf->build_id, 2)));
    if (!elf->debug_link)
        return paths;
    const char *directory = arena_slice(arena, path, (size_t)(basename(path) - path));
    APPEND(arena, paths, arena_printf(arena, "%s%s", directory, elf->debug_link));
    APPEND(arena, paths, arena_printf(arena, "%s.debug/%s", directory, elf->debug_link));
    APPEND(arena, paths, arena_printf(arena, DEBUG_DIRECTORY "%s%s", directory, elf->debug_link));
    return paths;
}

/* A debug file keeps the addresses of the segments but not their offsets, so it gives only symbols.
 */
static void use_debug_file(struct arena *arena, const char *path, enum elf_symbols wanted,
                           struct elf_file *elf)
{
    const struct mapped_file same_build = {.build_id = elf->build_id};
    const string_list paths = debug_file_paths(arena, path, elf);
    EACH (debug_path, paths) {
        struct elf_file debug = {0};
        if (read_if_mapped(arena, *debug_path, &same_build, wanted, &debug) || !debug.has_symtab)
            continue;
        elf->functions = debug.functions;
        elf->variables = debug.variables;
        elf->has_symtab = true;
        return;
    }
}

/* While the process lives, /proc leads to a file in its container, and to its deleted program. */
static bool read_through_proc(struct arena *arena, const struct mapped_file *mapped,
                              enum elf_symbols wanted, struct elf_file *elf)
{
    if (!mapped->pid || !(mapped->build_id || mapped->inode))
        return false;
    const char *under_root = arena_printf(arena, "/proc/%d/root%s", mapped->pid, mapped->path);
    const char *program = arena_printf(arena, "/proc/%d/exe", mapped->pid);
    return !read_if_mapped(arena, under_root, mapped, wanted, elf) ||
           !read_if_mapped(arena, program, mapped, wanted, elf);
}

struct object object_load(struct arena *arena, const struct mapped_file *mapped,
                          enum elf_symbols wanted)
{
    struct elf_file elf = {0};
    const char *problem = read_if_mapped(arena, mapped->path, mapped, wanted, &elf);
    if (problem && !read_through_proc(arena, mapped, wanted, &elf))
        return (struct object){.problem = arena_printf(arena, "'%s' %s", mapped->path, problem)};
    if (!elf.has_symtab && elf.build_id)
        use_debug_file(arena, mapped->path, wanted, &elf);
    return (struct object){.elf = elf};
}

const struct symbol *object_function_at(const struct object *object, uint64_t offset)
{
    EACH (segment, object->elf.segments)
        if (segment->is_executable && offset - segment->offset < segment->size)
            return symbol_at(&object->elf.functions, offset - segment->offset + segment->address);
    return NULL;
}

const char *object_function_name(struct arena *arena, const struct object *object,
                                 const struct symbol *symbol)
{
    if (object->elf.is_go)
        return symbol->name;
    return strip_clone_suffixes(arena, demangle(arena, symbol->name));
}

const char *object_nameless_note(struct arena *arena, const struct object *object, const char *path)
{
    if (object->problem)
        return object->problem;
    if (object->elf.has_symtab)
        return "no symbol covers this code, as with start-up code and assembly that gives no size";
    return arena_printf(arena, "'%s' is stripped. Install its debug symbols, or do not strip it",
                        basename(path));
}
