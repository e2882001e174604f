/* Watchpoints: mem:ADDRESS[/LENGTH][:rwx], and ranges of them: mem:START-END[:rw]. */
#include <ctype.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <string.h>

#include "event/source.h"

enum { REGISTER_BYTES = 8, RANGE_LIMIT = 4096 };

/* Returns 0 if the text is not made of r, w and x, and so may be modifiers. */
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

static bool parse_address(const struct lookup *lookup, struct source_location location,
                          const char *digits, uint64_t *address)
{
    /* nm pads hexadecimal addresses with zeros and no 0x; decimal would watch the wrong place. */
    return (digits[0] == '0' ? parse_hex(digits, address) : parse_number(digits, address)) ||
           fail_at(lookup->error, location, "'%s' is not an address", digits) ||
           with_hint(lookup->error, "write mem:0xADDRESS[/LENGTH][:rwx] or mem:0xSTART-0xEND[:rw]");
}

struct watched_range {
    uint64_t address;
    uint64_t length; /* 0 when not given */
    bool is_range;
};

static bool parse_range(const struct lookup *lookup, const struct word *word,
                        struct watched_range *range)
{
    const size_t split = strcspn(word->text, "/-");
    if (!parse_address(lookup, word->location, arena_slice(lookup->arena, word->text, split),
                       &range->address))
        return false;
    if (!word->text[split])
        return true;
    const char *tail = word->text + split + 1;
    struct source_location location = word->location;
    location.offset += split + 1;
    range->is_range = word->text[split] == '-';
    if (!range->is_range) {
        if (parse_number(tail, &range->length) && range->length && range->length <= REGISTER_BYTES)
            return true;
        return fail_at(lookup->error, location, "a watchpoint's length is 1 to 8 bytes") ||
               with_hint(lookup->error, "for more, write mem:START-END");
    }
    uint64_t last = 0;
    if (!parse_address(lookup, location, tail, &last))
        return false;
    if (last < range->address)
        return fail_at(lookup->error, location, "the range ends before it starts");
    range->length = last - range->address + 1;
    return last - range->address < RANGE_LIMIT ||
           fail_at(lookup->error, location, "a watched range has at most %d bytes", RANGE_LIMIT) ||
           with_hint(lookup->error, "every 8 bytes take one debug register");
}

/* A register watches 1, 2, 4 or 8 bytes, at a multiple of that length. */
static void add_range(struct arena *arena, struct evsel *evsel, struct encoding encoding,
                      struct watched_range range)
{
    while (range.length) {
        uint64_t length = REGISTER_BYTES;
        while (length > range.length || range.address % length)
            length /= 2;
        encoding.config[1] = range.address;
        encoding.config[2] = length;
        APPEND(arena, evsel->parts, encoding);
        range.address += length;
        range.length -= length;
    }
    if (evsel->parts.count > 1)
        evsel->note =
            arena_printf(arena,
                         "the sum of %zu watchpoints: an access that spans several of them "
                         "counts once in each",
                         evsel->parts.count);
}

enum match breakpoint_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    if (spec->table.text || !text_equal_nocase(spec->head.text, "mem") || !spec->parts.count)
        return MATCH_NONE;
    struct watched_range range = {0};
    if (!parse_range(lookup, &spec->parts.items[0], &range))
        return MATCH_FAILED;

    const uint32_t access = spec->parts.count > 1 ? access_bits(spec->parts.items[1].text) : 0;
    if ((access & HW_BREAKPOINT_X) && (access != HW_BREAKPOINT_X || range.is_range))
        return match_if(fail_at(lookup->error, spec->parts.items[1].location,
                                range.is_range
                                    ? "a range is for data (r, w), not for code (x)"
                                    : "a watchpoint is for data (r, w) or for code (x), not both"));
    struct evsel evsel = {0};
    struct encoding encoding = encoding_of_type(lookup->machine, PERF_TYPE_BREAKPOINT, 0);
    encoding.watch_access = access ? access : HW_BREAKPOINT_RW;
    encoding.config[1] = range.address;
    const uint64_t default_length = access == HW_BREAKPOINT_X ? sizeof(long) : 4;
    encoding.config[2] = range.length ? range.length : default_length;
    if (range.is_range)
        add_range(lookup->arena, &evsel, encoding, range);
    return lookup_add(lookup, evsel, range.is_range ? NULL : &encoding, access ? 2 : 1);
}
