/* Watchpoints: mem:ADDRESS[/LENGTH][:rwx], mem:START-END[:rw] and mem:SYMBOL[/LENGTH][:rwx]. */
#include <ctype.h>
#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <string.h>

#include "event/program_symbols.h"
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
}

static void note_pieces(struct arena *arena, struct evsel *evsel)
{
    evsel_add_note(arena, evsel,
                   arena_printf(arena,
                                "the sum of %zu watchpoints: an access that spans several of them "
                                "counts once in each",
                                evsel->parts.count));
}

static uint32_t typed_access(const struct spec *spec)
{
    return spec->parts.count > 1 ? access_bits(spec->parts.items[1].text) : 0;
}

static void add_functions(struct arena *arena, struct evsel *evsel, struct encoding encoding,
                          const symbol_table *functions)
{
    encoding.config[2] = sizeof(long);
    EACH (function, *functions) {
        encoding.config[1] = function->start;
        APPEND(arena, evsel->parts, encoding);
    }
}

/* length_text is what follows the slash, or NULL. */
static bool add_variables(const struct lookup *lookup, struct evsel *evsel,
                          struct encoding encoding, const symbol_table *variables,
                          const char *length_text)
{
    const struct source_location location = lookup->spec->parts.items[0].location;
    EACH (variable, *variables) {
        uint64_t length = variable->size;
        if (length_text &&
            (!parse_number(length_text, &length) || !length || length > variable->size))
            return fail_at(lookup->error, location,
                           "the length must be 1 to the variable's %" PRIu64 " bytes",
                           variable->size);
        if (length > RANGE_LIMIT)
            return fail_at(lookup->error, location,
                           "the variable has %" PRIu64 " bytes, and at most %d can be watched",
                           variable->size, RANGE_LIMIT) ||
                   with_hint(lookup->error, "mem:SYMBOL/8 watches its first 8 bytes");
        add_range(lookup->arena, evsel, encoding,
                  (struct watched_range){variable->start, length, true});
    }
    if (evsel->parts.count > variables->count)
        note_pieces(lookup->arena, evsel);
    return true;
}

static bool watch_symbol(struct lookup *lookup, struct evsel *evsel)
{
    struct arena *arena = lookup->arena;
    struct word name = lookup->spec->parts.items[0];
    const char *slash = strrchr(name.text, '/');
    const char *length_text = slash && isdigit((unsigned char)slash[1]) ? slash + 1 : NULL;
    if (length_text)
        name.text = arena_slice(arena, name.text, (size_t)(slash - name.text));
    struct named_symbols found;
    if (!program_find_symbol(arena, lookup->machine->program, &name, &found, lookup->error))
        return false;

    struct encoding encoding = encoding_of_type(lookup->machine, PERF_TYPE_BREAKPOINT, 0);
    const uint32_t access = typed_access(lookup->spec);
    if (found.are_functions && (length_text || (access && access != HW_BREAKPOINT_X)))
        return fail_at(lookup->error, name.location, "'%s' is a function", name.text) ||
               with_hint(lookup->error, "mem:%s:x counts its calls", name.text);
    if (!found.are_functions && (access & HW_BREAKPOINT_X))
        return fail_at(lookup->error, name.location, "'%s' is a variable", name.text) ||
               with_hint(lookup->error, "mem:%s:w counts its writes", name.text);
    if (found.symbols.count > 1)
        evsel->note = arena_printf(arena, "the sum over %zu %s of that name", found.symbols.count,
                                   found.are_functions ? "functions or copies" : "variables");
    if (found.has_entry_loop)
        evsel_add_note(arena, evsel,
                       "more than its calls, it seems: the function has a jump back to its first "
                       "instruction, and each such jump counts too");
    if (found.are_functions) {
        encoding.watch_access = HW_BREAKPOINT_X;
        add_functions(arena, evsel, encoding, &found.symbols);
        return true;
    }
    encoding.watch_access = access ? access : HW_BREAKPOINT_RW;
    return add_variables(lookup, evsel, encoding, &found.symbols, length_text);
}

static enum match symbol_find(struct lookup *lookup)
{
    struct evsel evsel = {.watches_symbol = true};
    const size_t first_modifier = typed_access(lookup->spec) ? 2 : 1;
    if (!watch_symbol(lookup, &evsel) ||
        !modifiers_add_parts(&evsel.modifiers, lookup->spec, first_modifier, lookup->error))
        return MATCH_FAILED;
    /* The kernel writes to the first variables of .bss too, when it clears them during the exec. */
    if (!evsel.modifiers.domain)
        evsel.modifiers.domain = DOMAIN_USER;
    return lookup_add(lookup, evsel, NULL, lookup->spec->parts.count);
}

enum match breakpoint_find(struct lookup *lookup)
{
    const struct spec *spec = lookup->spec;
    if (spec->table.text || !text_equal_nocase(spec->head.text, "mem") || !spec->parts.count)
        return MATCH_NONE;
    if (!isdigit((unsigned char)*spec->parts.items[0].text))
        return symbol_find(lookup);
    struct watched_range range = {0};
    if (!parse_range(lookup, &spec->parts.items[0], &range))
        return MATCH_FAILED;

    const uint32_t access = typed_access(spec);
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
    if (evsel.parts.count > 1)
        note_pieces(lookup->arena, &evsel);
    return lookup_add(lookup, evsel, range.is_range ? NULL : &encoding, access ? 2 : 1);
}
