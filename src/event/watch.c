/* Watchpoints: mem:ADDRESS[/LENGTH][:rwx]. */
#include <ctype.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <string.h>

#include "event/source.h"

/* 0 when the text is something else, such as modifiers. */
static uint32_t access_bits(const char *text)
{
    uint32_t bits = 0;
    for (; *text; text++) {
        const int letter = tolower((unsigned char)*text);
        if (!strchr("rwx", letter))
            return 0;
        bits |= letter == 'r' ? HW_BREAKPOINT_R : letter == 'w' ? HW_BREAKPOINT_W : HW_BREAKPOINT_X;
    }
    return bits;
}

static bool parse_location(const struct lookup *lookup, const struct word *word, uint64_t *address,
                           uint64_t *length)
{
    const size_t slash = strcspn(word->text, "/");
    const char *digits = arena_slice(lookup->arena, word->text, slash);
    /* nm pads hexadecimal addresses with zeros and no 0x; decimal would watch the wrong place. */
    const bool valid =
        digits[0] == '0' ? parse_hex(digits, address) : parse_number(digits, address);
    if (!valid)
        return fail_at(lookup->error, word->place, "'%s' is not an address", digits) ||
               with_hint(lookup->error, "write mem:0xADDRESS[/LENGTH][:rwx]");
    if (!word->text[slash])
        return true;
    struct place place = word->place;
    place.offset += slash + 1;
    if (!parse_number(word->text + slash + 1, length) || *length == 0 || *length > 8)
        return fail_at(lookup->error, place, "a watchpoint's length is 1 to 8 bytes");
    return true;
}

enum match watch_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    if (spec->table.text || !same_word(spec->head.text, "mem") || !spec->parts.count)
        return MATCH_NONE;
    uint64_t address = 0;
    uint64_t length = 0;
    if (!parse_location(lookup, &spec->parts.items[0], &address, &length))
        return MATCH_FAILED;

    const uint32_t access = spec->parts.count > 1 ? access_bits(spec->parts.items[1].text) : 0;
    if ((access & HW_BREAKPOINT_X) && access != HW_BREAKPOINT_X)
        return match_if(fail_at(lookup->error, spec->parts.items[1].place,
                                "a watchpoint is for data (r, w) or for code (x), not both"));
    struct encoding encoding = encoding_of_type(lookup->machine, PERF_TYPE_BREAKPOINT, 0);
    encoding.watch_access = access ? access : HW_BREAKPOINT_RW;
    encoding.config[1] = address;
    encoding.config[2] = length ? length : access == HW_BREAKPOINT_X ? sizeof(long) : 4;
    return lookup_add(lookup, (struct term){0}, &encoding, access ? 2 : 1);
}
