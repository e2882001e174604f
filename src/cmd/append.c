#include "cmd/append.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cmd/file_start.h"
#include "format/format.h"
#include "print/message.h"

static string_list columns_of(struct arena *arena, const char *text)
{
    return text_split(arena, arena_slice(arena, text, strcspn(text, "\r\n")), ",");
}

bool append_check_format(const char *path, const struct format *format, struct error *error)
{
    SCOPED_ARENA arena = {0};
    const char *start = file_start(&arena, path);
    const bool is_json = file_start_is_json(start);
    const struct format *found = is_json ? &json_format : &csv_format;
    if (format == found || format == &quiet_format || (!is_json && !csv_starts_with_header(start)))
        return arena_ok(&arena, error);
    return fail(error, ERROR_INVALID,
                "--append: '%s' holds ctrstat's %s, which another format would make unreadable",
                path, is_json ? "JSON" : "CSV") ||
           with_hint(error, "use --%s, or append to another file", found->name);
}

static string_list own_columns(struct arena *arena, bool is_comparison)
{
    char header[FILE_START_BYTES] = "";
    const struct writer writer = {.file = fmemopen(header, sizeof header - 1, "w"),
                                  .arena = arena,
                                  .stream = &(struct stream){0}};
    if (!writer.file) {
        arena_fail(arena);
        return (string_list){0};
    }
    if (is_comparison)
        csv_format.write_comparison(&writer, &(struct comparison){0});
    else
        csv_format.write(&writer, &(struct report){0});
    (void)fclose(writer.file);
    return columns_of(arena, header);
}

bool csv_append_check(const char *path, bool is_comparison, bool is_by_function, size_t *columns,
                      struct error *error)
{
    SCOPED_ARENA arena = {0};
    const string_list found = columns_of(&arena, file_start(&arena, path));
    const string_list own = own_columns(&arena, is_comparison);
    if (!arena_ok(&arena, error))
        return false;
    size_t shared = 0;
    while (shared < found.count && shared < own.count &&
           strcmp(found.items[shared], own.items[shared]) == 0)
        shared++;
    /* A file that does not start with a header has none for the rows to contradict. */
    if (!shared || (shared == found.count && shared == own.count))
        return true;
    if (shared < found.count)
        return fail(error, ERROR_INVALID,
                    "--append: the rows of a %s don't fit the header of '%s', whose column %zu is "
                    "'%s'",
                    is_comparison ? "comparison" : "report", path, shared + 1,
                    found.items[shared]) ||
               with_hint(error, "append to another file");
    if (is_by_function && !FIND(column, found, strcmp(*column, "function") == 0))
        return fail(error, ERROR_INVALID,
                    "--append: the header of '%s' has no column for functions", path) ||
               with_hint(error, "append to another file");
    *columns = shared;
    message_warning(program_invocation_short_name,
                    arena_printf(&arena,
                                 "--append: the header of '%s' ends at '%s', so these columns are "
                                 "left out: %s. A new file gets them all",
                                 path, own.items[shared - 1],
                                 text_join(&arena, own.items + shared, own.count - shared, ", ")));
    return true;
}

void csv_append_trim(struct output *output, size_t columns)
{
    if (fflush(output->writer.file) != 0)
        return; /* sending fails in the same way */
    char *kept = output->text;
    size_t column = 0;
    bool is_quoted = false;
    for (const char *at = output->text; at < output->text + output->length; at++) {
        is_quoted ^= *at == '"';
        if (!is_quoted)
            column = *at == '\n' ? 0 : column + (*at == ',');
        if (column < columns)
            *kept++ = *at;
    }
    (void)fseeko(output->writer.file, kept - output->text, SEEK_SET);
}
