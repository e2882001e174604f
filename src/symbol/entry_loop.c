#include "symbol/entry_loop.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static uint32_t word_at(const unsigned char *code)
{
    uint32_t word = 0;
    memcpy(&word, code, sizeof word);
    return word;
}

/* A jump ends with its distance, in one byte or four, which is counted from its own end. */
static bool x86_jumps_to_start(const unsigned char *code, size_t size)
{
    for (size_t at = 1; at < size; at++) {
        const unsigned char opcode = code[at - 1];
        const bool is_short = opcode == 0xeb || (opcode & 0xf0) == 0x70;
        const bool is_near =
            opcode == 0xe9 || (at > 1 && code[at - 2] == 0x0f && (opcode & 0xf0) == 0x80);
        if (is_short && at < 128 && code[at] == 256 - (at + 1))
            return true;
        if (is_near && at + 4 <= size && word_at(code + at) == (uint32_t) - (at + 4))
            return true;
    }
    return false;
}

static bool arm_jumps_to_start(const unsigned char *code, size_t size)
{
    static const struct {
        uint32_t mask, opcode;
        int shift, bits; /* of its distance, in instructions */
    } branches[] = {
        {0xfc000000, 0x14000000, 0, 26}, /* b */
        {0xff000000, 0x54000000, 5, 19}, /* b.cond */
        {0x7e000000, 0x34000000, 5, 19}, /* cbz and cbnz */
        {0x7e000000, 0x36000000, 5, 14}, /* tbz and tbnz */
    };
    for (size_t index = 0; index < size / 4; index++) {
        const uint32_t word = word_at(code + 4 * index);
        for (size_t i = 0; i < LENGTH(branches); i++)
            if ((word & branches[i].mask) == branches[i].opcode &&
                ((word >> branches[i].shift) + index) % (1U << branches[i].bits) == 0)
                return true;
    }
    return false;
}

bool function_jumps_to_start(int fd, const struct elf_file *elf, const struct symbol *function)
{
    unsigned char code[16384];
    const struct segment *segment =
        FIND(each, elf->segments, function->start - each->address < each->size);
    if (!segment)
        return false;
    const off_t offset = (off_t)(function->start - segment->address + segment->offset);
    const ssize_t size = pread(fd, code, MIN(function->size, sizeof code), offset);
    if (size <= 0)
        return false;
    if (elf->machine == EM_AARCH64)
        return arm_jumps_to_start(code, (size_t)size);
    return (elf->machine == EM_X86_64 || elf->machine == EM_386) &&
           x86_jumps_to_start(code, (size_t)size);
}
