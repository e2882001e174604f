#include "run/valgrind/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "symbol/elf_file.h"

/*
 * A profile quotes the option that caused it, with the function's full name. Callgrind misreads a
 * pattern with a '*' that it has met before, so the second of each such pair starts with '?'.
 */
static const struct {
    char option[32];
    enum profile_trigger trigger;
} triggers[] = {
    {"--dump-before=_Fork", TRIGGER_BEFORE_FORK},
    {"--dump-after=_Fork", TRIGGER_AFTER_FORK},
    {"--dump-before=vfork", TRIGGER_BEFORE_FORK},
    {"--dump-after=vfork", TRIGGER_AFTER_FORK},
    /* Before glibc 2.34 there is no _Fork(), and fork() also runs the program's atfork handlers. */
    {"--dump-before=fork", TRIGGER_BEFORE_FORK},
    {"--dump-after=fork", TRIGGER_OTHER},
    /* The child of posix_spawn() starts in a function that only glibc's debug symbols name. */
    {"--dump-before=posix_spawn*", TRIGGER_BEFORE_FORK},
    {"--dump-after=?osix_spawn*", TRIGGER_OTHER},
    {"--dump-before=__spawni_child", TRIGGER_AFTER_FORK},
    /* An exec that returns has failed, and must not vouch for a later one that was not seen. */
    {"--dump-before=execve*", TRIGGER_BEFORE_EXEC},
    {"--dump-after=?xecve*", TRIGGER_OTHER},
    {"--dump-before=fexecve", TRIGGER_BEFORE_EXEC},
    {"--dump-after=?execve", TRIGGER_OTHER},
};

string_list profile_options(struct arena *arena)
{
    string_list options = {0};
    for (size_t i = 0; i < LENGTH(triggers); i++)
        APPEND(arena, options, triggers[i].option);
    return options;
}

/* They ask for a line for each instruction, with whole addresses, and symbols as the file has them.
 */
const char profile_visitor_options[] = "--dump-instr=yes --dump-line=no --compress-pos=no "
                                       "--compress-strings=no --demangle=no --show-below-main=yes";

static enum profile_trigger read_trigger(const char *text)
{
    for (size_t i = 0; i < LENGTH(triggers); i++)
        if (glob_matches(triggers[i].option, text))
            return triggers[i].trigger;
    return strcmp(text, "Program termination") == 0 ? TRIGGER_EXIT : TRIGGER_OTHER;
}

enum { MOST_COLUMNS = 32 };

struct reader {
    struct profile *profile;
    enum sim_count columns[MOST_COLUMNS]; /* SIM_COUNTS for one that we don't know */
    size_t column_count;
    sim_count_set known; /* the counts that have a column */
    bool is_whole;
    struct profile_visitor *visitor; /* or NULL */
    struct sim_counts visited;       /* the sum of what it was given */
    bool is_after_call;              /* the next line has the counts of all that a call did */
};

static void read_columns(struct reader *self, const char *text)
{
    SCOPED_ARENA scratch = {0};
    const string_list names = text_split(&scratch, text, " ");
    self->column_count = MIN(names.count, MOST_COLUMNS);
    for (size_t i = 0; i < self->column_count; i++) {
        enum sim_count count = 0;
        while (count < SIM_COUNTS && strcmp(names.items[i], sim_count_names[count]) != 0)
            count++;
        self->columns[i] = count;
        self->known |= count < SIM_COUNTS ? 1U << count : 0;
    }
}

/* Callgrind leaves out the zeros at the end of a line. */
static struct sim_counts read_counts(const struct reader *self, const char *text)
{
    struct sim_counts counts = {0};
    for (size_t i = 0; i < self->column_count; i++) {
        char *end = NULL;
        const uint64_t value = strtoull(text, &end, 10);
        if (self->columns[i] < SIM_COUNTS)
            counts.of[self->columns[i]] = value;
        text = end;
    }
    return counts;
}

static void read_blocks(struct profile *profile, const char *text)
{
    char *end = NULL;
    profile->first_block = strtoull(text, &end, 10);
    profile->last_block = strtoull(end + strspn(end, " -"), NULL, 10);
}

/* The rest of a line that starts with the key, or NULL. */
static const char *value_of(const char *line, const char *key)
{
    return strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
}

static void visit_instruction(struct reader *self, const char *line)
{
    char *end = NULL;
    const uint64_t address = strtoull(line, &end, 16);
    const struct sim_counts counts = read_counts(self, end);
    sim_counts_add(&self->visited, &counts);
    self->visitor->take_instruction(self->visitor, address, &counts);
}

/* Callgrind names a function that has no symbol by its address, and perhaps its section. */
static const char *symbol_of(const char *function)
{
    if (*function != '0')
        return function;
    return strstr(function, " [PLT]") ? PLT_STUBS_NAME : NULL;
}

/* Callgrind writes "???" for no object. */
static void visit_line(struct reader *self, const char *line)
{
    const char *value = NULL;
    if (self->is_after_call)
        self->is_after_call = false;
    else if (*line == '0')
        visit_instruction(self, line);
    else if (value_of(line, "calls="))
        self->is_after_call = true;
    else if ((value = value_of(line, "ob=")))
        self->visitor->enter_object(self->visitor, *value == '/' ? value : NULL);
    else if ((value = value_of(line, "fn=")))
        self->visitor->enter_function(self->visitor, symbol_of(value));
}

/*
 * The "totals" are the sum of the functions' own counts, whose lines come before it. The "summary"
 * is not: it leaves out signal handlers, and depends on which models ran.
 */
static void read_line(struct reader *self, const char *line)
{
    const char *value = NULL;
    if ((value = value_of(line, "desc: Timerange: Basic block "))) {
        read_blocks(self->profile, value);
    } else if ((value = value_of(line, "desc: Trigger: "))) {
        self->profile->trigger = read_trigger(value);
    } else if ((value = value_of(line, "events:"))) {
        read_columns(self, value);
    } else if ((value = value_of(line, "totals:"))) {
        self->profile->total = read_counts(self, value);
        self->is_whole = true;
    } else if (self->visitor && self->column_count) {
        visit_line(self, line);
    }
}

bool profile_read(const char *path, sim_count_set needed, struct profile_visitor *visitor,
                  struct profile *profile)
{
    struct reader self = {.profile = profile, .visitor = visitor};
    *profile = (struct profile){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char *line = NULL;
    size_t room = 0;
    while (!self.is_whole) {
        const ssize_t length = getline(&line, &room, file);
        if (length <= 0 || line[length - 1] != '\n')
            break;
        line[length - 1] = '\0';
        read_line(&self, line);
    }
    free(line);
    (void)fclose(file);
    const bool adds_up =
        !visitor || memcmp(&self.visited, &profile->total, sizeof self.visited) == 0;
    return self.is_whole && adds_up && (self.known & needed) == needed;
}
