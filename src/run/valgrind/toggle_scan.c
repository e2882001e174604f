#include "run/valgrind/toggle_scan.h"

#include <elf.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/file.h"

enum {
    PREAMBLE_BYTES = 16,
    NEARBY_BYTES = 4096, /* a compiler may load the request's number outside a loop */
};

/*
 * A request to Valgrind is four rotations that cancel out, near an instruction that loads its
 * number, here 0x43540002. Arm and POWER load the halves apart, so there any request to Callgrind
 * matches.
 */
static const struct request_code {
    uint16_t machine;
    char preamble[PREAMBLE_BYTES + 1];
    uint32_t number, mask; /* of four bytes of that instruction */
} request_codes[] = {
    {EM_X86_64, "\x48\xc1\xc7\x03\x48\xc1\xc7\x0d\x48\xc1\xc7\x3d\x48\xc1\xc7\x33", 0x43540002,
     0xffffffff},
    /* movk REGISTER, #0x4354, lsl #16 */
    {EM_AARCH64, "\x8c\x0d\xcc\x93\x8c\x35\xcc\x93\x8c\xcd\xcc\x93\x8c\xf5\xcc\x93", 0x72a86a80,
     0x7fffffe0},
    /* lis REGISTER, 0x4354 */
    {EM_PPC64, "\x00\x18\x00\x78\x00\x68\x00\x78\x02\xe8\x00\x78\x02\x98\x00\x78", 0x3c004354,
     0xfc1fffff},
};

/* Gives NULL for another architecture. */
static const struct request_code *request_code_of(int fd)
{
    Elf64_Ehdr header = {0};
    (void)!pread(fd, &header, sizeof header, 0);
    for (size_t i = 0; i < LENGTH(request_codes); i++)
        if (request_codes[i].machine == header.e_machine)
            return &request_codes[i];
    return NULL;
}

static bool has_number(const struct request_code *request, const unsigned char *code, size_t size)
{
    for (size_t at = 0; at + sizeof(uint32_t) <= size; at++) {
        uint32_t word;
        memcpy(&word, code + at, sizeof word);
        if ((word & request->mask) == request->number)
            return true;
    }
    return false;
}

static bool code_has_toggle(const void *wanted, const unsigned char *code, size_t size)
{
    const struct request_code *request = wanted;
    const unsigned char *found;
    for (size_t at = 0; (found = memmem(code + at, size - at, request->preamble, PREAMBLE_BYTES));
         at += PREAMBLE_BYTES) {
        at = (size_t)(found - code);
        const size_t start = at - MIN(at, NEARBY_BYTES);
        if (has_number(request, code + start, MIN(size, at + NEARBY_BYTES) - start))
            return true;
    }
    return false;
}

static const char *scan_file(struct arena *arena, const char *path, int fd, off_t size)
{
    const struct file_search search = {.end = size,
                                       .overlap = 2 * (size_t)NEARBY_BYTES,
                                       .matches = code_has_toggle,
                                       .wanted = request_code_of(fd)};
    if (!search.wanted || !sys_search_file(arena, fd, &search))
        return NULL;
    return arena_printf(arena,
                        "'%s' has CALLGRIND_TOGGLE_COLLECT of callgrind.h, which may have stopped "
                        "the counts. Build it with -DNVALGRIND",
                        basename(path));
}

const char *toggle_scan_object(struct toggle_scan *scan, const char *path)
{
    struct arena *arena = scan->arena;
    if (glob_matches("callgrind-*-linux", basename(path)))
        return NULL;
    struct stat status;
    const int fd = sys_open_regular(path, &status);
    if (fd < 0)
        return arena_printf(arena,
                            "'%s' was gone before it could be searched for "
                            "CALLGRIND_TOGGLE_COLLECT of callgrind.h, which stops the counts",
                            basename(path));
    const struct file_stamp stamp = file_stamp_of(&status);
    const struct scanned_object *known = FIND(
        each, scan->objects, file_stamps_match(&each->stamp, &stamp) && !strcmp(each->path, path));
    const char *doubt = known ? known->doubt : scan_file(arena, path, fd, status.st_size);
    close(fd);
    if (!known)
        APPEND(arena, scan->objects,
               (struct scanned_object){arena_copy(arena, path), stamp, doubt});
    return doubt;
}
