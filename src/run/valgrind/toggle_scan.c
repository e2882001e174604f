#include "run/valgrind/toggle_scan.h"

#include <elf.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "run/valgrind/load_map.h"
#include "sys/file.h"

enum {
    PREAMBLE_BYTES = 16,
    NEARBY_BYTES = 4096, /* a compiler may load the request's number outside a loop */
    CHUNK_BYTES = 128 << 10,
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

static bool code_has_toggle(const struct request_code *request, const unsigned char *code,
                            size_t size)
{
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

/* The chunks overlap, so that a request and its number are together in one of them. */
static bool file_has_toggle(struct arena *arena, const char *path)
{
    SCOPED_ARENA scratch = {0};
    unsigned char *chunk = NEW(&scratch, unsigned char, CHUNK_BYTES);
    struct stat status;
    const int fd = chunk ? sys_open_regular(path, &status) : -1;
    arena->failed |= scratch.failed;
    if (fd < 0)
        return false;
    const struct request_code *request = request_code_of(fd);
    bool has_toggle = false;
    for (off_t at = 0; request && !has_toggle && at < status.st_size;
         at += CHUNK_BYTES - 2 * NEARBY_BYTES) {
        const ssize_t size = pread(fd, chunk, CHUNK_BYTES, at);
        has_toggle = size > 0 && code_has_toggle(request, chunk, (size_t)size);
    }
    close(fd);
    return has_toggle;
}

static bool object_has_toggle(struct toggle_scan *scan, const char *path)
{
    if (FIND(known, scan->with_toggle, strcmp(*known, path) == 0))
        return true;
    if (glob_matches("callgrind-*-linux", basename(path)) ||
        FIND(known, scan->without_toggle, strcmp(*known, path) == 0))
        return false;
    const bool has_toggle = file_has_toggle(scan->arena, path);
    string_list *list = has_toggle ? &scan->with_toggle : &scan->without_toggle;
    APPEND(scan->arena, *list, path);
    return has_toggle;
}

const char *toggle_scan_log(struct toggle_scan *scan, const char *log)
{
    for (const char *at = log; (at = strstr(at, LOG_BEFORE_OBJECT));) {
        at += strlen(LOG_BEFORE_OBJECT);
        const char *path = arena_slice(scan->arena, at, strcspn(at, "\n"));
        if (object_has_toggle(scan, path))
            return path;
    }
    return NULL;
}
