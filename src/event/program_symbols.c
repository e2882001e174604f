#include "event/program_symbols.h"

#include <ctype.h>
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/function_spelling.h"
#include "base/text.h"
#include "machine/tasks.h"
#include "symbol/entry_loop.h"
#include "symbol/function_name.h"
#include "sys/file.h"

static const struct segment *code_segment(const struct elf_file *elf)
{
    const struct segment *code = FIND(segment, elf->segments, segment->is_executable);
    return code ? code : elf->segments.items;
}

/* Returns the kernel's ELF_ET_DYN_BASE for a 64-bit program, or 0 if it is not known. */
static uint64_t position_independent_base(const struct elf_file *elf)
{
    if (!elf->is_64_bit)
        return 0;
    if (elf->machine == EM_PPC64)
        return UINT64_C(1) << 32;
    if (elf->machine != EM_X86_64 && elf->machine != EM_AARCH64)
        return 0;
    /* It is two thirds of the way up the address space, at whose top are our own arguments. */
    const int address_bits = 64 - __builtin_clzll((uintptr_t)program_invocation_name);
    const uint64_t guard = elf->machine == EM_X86_64 ? (uint64_t)getpagesize() : 0;
    return ((UINT64_C(1) << address_bits) - guard) / 3 * 2;
}

/* Works out what load_elf_binary() will. job/symbol_check.h compares that with what it then did. */
static bool predict_bias(struct counted_program *program, struct error *error)
{
    const struct elf_file *elf = &program->object.elf;
    const uint64_t base = elf->has_interpreter ? position_independent_base(elf) : 0;
    if (!base)
        return fail(error, ERROR_INVALID,
                    "the addresses of '%s' are not known before it runs, as it is %s",
                    program->path,
                    elf->has_interpreter ? "a PIE for another architecture" : "a static PIE") ||
               with_hint(error, "link it with -no-pie, or attach to it with -p");
    const uint64_t page = (uint64_t)getpagesize();
    const uint64_t aligned = base & ~(MAX(elf->alignment, page) - 1);
    program->bias = (aligned - elf->segments.items[0].address) & ~(page - 1);
    return true;
}

static bool read_bias(struct counted_program *program, struct error *error)
{
    const uint64_t code_start = process_code_start(program->pid);
    program->bias = code_start - code_segment(&program->object.elf)->address;
    return code_start ||
           fail(error, ERROR_INVALID, "the addresses of process %d can't be read", program->pid);
}

static bool load(struct arena *arena, struct counted_program *program, struct error *error)
{
    const char *link = arena_printf(arena, "/proc/%d/exe", program->pid);
    const char *path = program->pid ? link : program->command;
    if (!strchr(path, '/'))
        path = environment_find_command(arena, &program->environment, path);
    if (!path)
        return fail(error, ERROR_NOT_FOUND, "cannot run '%s': command not found", program->command);
    /* A debug file lies beside the program itself, and not beside a link to it. */
    char *resolved = realpath(path, NULL);
    program->path = resolved ? arena_copy(arena, resolved) : path;
    free(resolved);
    struct stat status = {0};
    const struct mapped_file file = {.path = program->path,
                                     .pid = program->pid,
                                     .inode = stat(path, &status) == 0 ? status.st_ino : 0};
    APPEND(arena, program->alike, file_stamp_of(&status));
    program->name = basename(program->pid ? program->path : path);
    program->object = object_load(arena, &file, ELF_FUNCTIONS_AND_VARIABLES);
    if (program->object.problem)
        return fail(error, ERROR_INVALID, "mem:SYMBOL needs the program's symbols, but %s",
                    program->object.problem) ||
               with_hint(error, "the command must be the program itself, and not a script");
    program->is_loaded = !program->object.elf.is_position_independent ||
                         (program->pid ? read_bias(program, error) : predict_bias(program, error));
    return program->is_loaded;
}

static bool equal_but_for_spaces(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_space(a);
        b = skip_space(b);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* Whether the name goes on after the parameters, as those of a static variable and a clone do. */
static bool is_within_function(const char *name)
{
    const char *closing = strrchr(name, ')');
    return closing && (strstr(closing, "::") || strchr(closing, '['));
}

/* These pieces of a function are entered from its other code, and not by its callers alone. */
static bool is_piece(const struct symbol *symbol)
{
    return strstr(symbol->name, ".cold") || strstr(symbol->name, ".part.");
}

/* GCC adds a number to the name of a function's static variable, as in calls.0. */
static bool is_numbered(const char *symbol, const char *wanted)
{
    const size_t length = strlen(wanted);
    return strncmp(symbol, wanted, length) == 0 && symbol[length] == '.' &&
           isdigit((unsigned char)symbol[length + 1]);
}

struct search {
    struct arena *arena;
    const struct counted_program *program;
    const char *wanted;
    bool is_in_any_scope; /* the name may lack its outer namespaces and classes */
    string_list names;    /* of the different things that match */
    const struct symbol *piece;
    struct suggestion suggestion;
    struct named_symbols *found;
};

static bool is_wanted(const struct search *self, const char *name)
{
    if (!self->is_in_any_scope)
        return equal_but_for_spaces(name, self->wanted);
    for (const char *at = name; (at = strstr(at, "::")); at += 2)
        if (equal_but_for_spaces(at + 2, self->wanted))
            return true;
    return false;
}

static bool has_entry_loop(const struct search *self, const struct symbol *function)
{
    const struct counted_program *program = self->program;
    const char *path =
        program->pid ? arena_printf(self->arena, "/proc/%d/exe", program->pid) : program->path;
    struct stat status;
    const int fd = sys_open_regular(path, &status);
    if (fd < 0)
        return false;
    const bool has_loop = function_jumps_to_start(fd, &program->object.elf, function);
    close(fd);
    return has_loop;
}

/* Returns the name under which the symbol matches, or NULL. */
static const char *match(struct search *self, struct arena *scratch, const struct symbol *symbol)
{
    if (strcmp(symbol->name, self->wanted) == 0 || is_numbered(symbol->name, self->wanted))
        return self->wanted;
    const char *name = object_function_name(scratch, &self->program->object, symbol);
    if (is_wanted(self, name) ||
        strcmp(strip_clone_suffixes(scratch, symbol->name), self->wanted) == 0)
        return name;
    if (is_within_function(name))
        return NULL;
    suggestion_offer(&self->suggestion, function_bare_name(scratch, name));
    const string_list spellings = function_spellings(scratch, name);
    return FIND(spelling, spellings, is_wanted(self, *spelling)) ? name : NULL;
}

static void search_table(struct search *self, const symbol_table *table, bool are_functions)
{
    SCOPED_ARENA scratch = {0};
    symbol_table *symbols = &self->found->symbols;
    EACH (symbol, *table) {
        const char *name = match(self, &scratch, symbol);
        if (!name)
            continue;
        if (are_functions && is_piece(symbol) && strcmp(symbol->name, self->wanted) != 0) {
            self->piece = symbol;
            continue;
        }
        struct symbol placed = *symbol;
        placed.start += self->program->bias;
        list_add_once(
            self->arena, &self->names,
            arena_printf(self->arena, "%s%s", are_functions ? "" : "the variable ", name));
        self->found->are_functions = are_functions;
        self->found->has_entry_loop |= are_functions && has_entry_loop(self, symbol);
        if (!FIND(alias, *symbols, alias->start == placed.start))
            APPEND(self->arena, *symbols, placed);
    }
    if (scratch.failed)
        arena_fail(self->arena);
}

static bool explain_absence(const struct search *self, const struct word *name, struct error *error)
{
    const struct counted_program *program = self->program;
    if (self->piece)
        return fail_at(error, name->location, "the compiler inlined the start of '%s' in '%s'",
                       name->text, program->path) ||
               with_hint(error, "its calls can't be counted, but those of the rest can, as %s",
                         self->piece->name);
    (void)fail_at(error, name->location, "'%s' has no function or variable '%s'", program->path,
                  name->text);
    if (!program->object.elf.has_symtab)
        error_hint(error, "it is stripped; install its debug file. If it only starts your program, "
                          "as env or taskset does, put it before ctrstat");
    else
        error_hint(error,
                   "what is inlined, thread-local or in a shared library has no symbol there");
    suggestion_hint(&self->suggestion, error);
    return false;
}

bool program_find_symbol(struct arena *arena, struct counted_program *program,
                         const struct word *name, struct named_symbols *found, struct error *error)
{
    enum { MOST_LISTED = 3 };
    if (!program || program->obstacle)
        return fail_at(error, name->location, "'%s' is not an address, and %s", name->text,
                       program ? program->obstacle : "there is no program to look it up in") ||
               with_hint(error, "write mem:0xADDRESS[/LENGTH][:rwx]; a symbol needs ctrstat with "
                                "one command, or with one process after -p");
    if (!program->is_loaded && !load(arena, program, error))
        return false;
    *found = (struct named_symbols){0};
    struct search self = {arena, program, name->text, .suggestion.typed = name->text,
                          .found = found};
    for (int round = 0; round < 2 && !found->symbols.count && !self.piece; round++) {
        self.is_in_any_scope = round > 0;
        search_table(&self, &program->object.elf.functions, true);
        search_table(&self, &program->object.elf.variables, false);
    }
    if (!arena_ok(arena, error))
        return false;
    if (!found->symbols.count)
        return explain_absence(&self, name, error);
    EACH (symbol, found->symbols) {
        struct symbol linked = *symbol;
        linked.start -= program->bias;
        APPEND(arena, program->watched, linked);
    }
    if (FIND(symbol, found->symbols, symbol->is_resolver))
        return fail_at(error, name->location,
                       "'%s' only chooses among versions of a function, as the program starts",
                       name->text) ||
               with_hint(error, "name one of the versions, which nm lists");
    return self.names.count == 1 ||
           fail_at(error, name->location, "'%s' has %zu meanings in '%s'", name->text,
                   self.names.count, program->path) ||
           with_hint(error, "name one in full: %s%s",
                     text_join(arena, self.names.items, MIN(self.names.count, MOST_LISTED), " or "),
                     self.names.count > MOST_LISTED ? " or another" : "");
}

static bool is_in_place(const struct symbol *symbol, const struct symbol *watched)
{
    return symbol->start == watched->start && strcmp(symbol->name, watched->name) == 0;
}

bool program_keeps_symbols(struct arena *arena, struct counted_program *program, const char *path)
{
    /* The kernel may give a path that does not exist here, as under an overlay. */
    struct stat status = {0};
    if (!path || stat(path, &status) != 0)
        (void)stat(path = program->path, &status);
    const struct file_stamp stamp = file_stamp_of(&status);
    if (FIND(known, program->alike, file_stamps_match(known, &stamp)))
        return true;
    SCOPED_ARENA scratch = {0};
    const struct object other =
        object_load(&scratch, &(struct mapped_file){.path = path}, ELF_FUNCTIONS_AND_VARIABLES);
    EACH (symbol, program->watched)
        if (!FIND(function, other.elf.functions, is_in_place(function, symbol)) &&
            !FIND(variable, other.elf.variables,
                  is_in_place(variable, symbol) && variable->size == symbol->size))
            return false;
    APPEND(arena, program->alike, stamp);
    return true;
}

bool program_was_replaced(const struct counted_program *program)
{
    SCOPED_ARENA scratch = {0};
    struct stat status;
    if (!program->pid || stat(arena_printf(&scratch, "/proc/%d/exe", program->pid), &status) != 0)
        return false;
    return status.st_ino != program->alike.items->inode ||
           (program->object.elf.is_position_independent &&
            process_code_start(program->pid) !=
                program->bias + code_segment(&program->object.elf)->address);
}

uint64_t program_code_base(const struct counted_program *program)
{
    const struct segment *code = code_segment(&program->object.elf);
    return program->bias + code->address - code->offset;
}
