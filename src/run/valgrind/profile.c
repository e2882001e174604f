#include "run/valgrind/profile.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum { MOST_COLUMNS = 32 };

struct reader {
    struct arena *arena;
    enum sim_count columns[MOST_COLUMNS]; /* SIM_COUNTS for one that we don't know */
    size_t column_count;
    unsigned known; /* a bit for each count that has a column */
    uint64_t file, function;
};

static void read_columns(struct reader *self, const char *text)
{
    const string_list names = text_split(self->arena, text, " \n");
    self->column_count = MIN(names.count, MOST_COLUMNS);
    for (size_t i = 0; i < self->column_count; i++) {
        enum sim_count count = 0;
        while (count < SIM_COUNTS && strcmp(names.items[i], sim_count_names[count]) != 0)
            count++;
        self->columns[i] = count;
        self->known |= count < SIM_COUNTS ? 1U << count : 0;
    }
}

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

static int by_key(const void *first, const void *second)
{
    const struct source_line *a = first;
    const struct source_line *b = second;
    return ORDER(a->key, b->key);
}

bool profile_read(struct arena *arena, const char *path, bool with_lines, struct profile *profile)
{
    struct reader self = {.arena = arena};
    *profile = (struct profile){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char *line = NULL;
    size_t room = 0;
    bool is_whole = false;
    for (ssize_t length = 0; !is_whole && (length = getline(&line, &room, file)) > 0;) {
        if (text_starts_with_nocase(line, "events:")) {
            read_columns(&self, strchr(line, ':') + 1);
        } else if (text_starts_with_nocase(line, "summary:") && self.column_count) {
            profile->total = read_counts(&self, strchr(line, ':') + 1);
            is_whole = line[length - 1] == '\n';
        } else if (text_starts_with_nocase(line, "fl=")) {
            self.file = hash_of(line, (size_t)length);
        } else if (text_starts_with_nocase(line, "fn=")) {
            self.function = hash_more(self.file, line, (size_t)length);
        } else if (with_lines && isdigit((unsigned char)*line)) {
            const size_t digits = strcspn(line, " ");
            APPEND(arena, profile->lines,
                   (struct source_line){hash_more(self.function, line, digits),
                                        read_counts(&self, line + digits)});
        }
    }
    free(line);
    (void)fclose(file);
    SORT(profile->lines, by_key);
    return is_whole && self.known == (1U << SIM_COUNTS) - 1;
}

void profile_keep_excess(struct profile *excess, const struct profile *whole,
                         const struct profile *other)
{
    for (size_t i = 0; other->lines.count && i < whole->lines.count; i++) {
        const struct source_line *line = &whole->lines.items[i];
        const struct source_line *same =
            bsearch(line, other->lines.items, other->lines.count, sizeof *line, by_key);
        for (enum sim_count count = 0; same && count < SIM_COUNTS; count++) {
            const uint64_t own = line->counts.of[count];
            uint64_t *kept = &excess->lines.items[i].counts.of[count];
            const uint64_t left = MIN(*kept, own - MIN(own, same->counts.of[count]));
            excess->total.of[count] -= *kept - left;
            *kept = left;
        }
    }
}
