#include "cmd/file_start.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "format/format.h"
#include "sys/file.h"

const char *file_start(struct arena *arena, const char *path)
{
    char start[FILE_START_BYTES] = "";
    struct stat status;
    const int fd = strcmp(path, "-") == 0 ? -1 : sys_open_regular(path, &status);
    if (fd >= 0) {
        (void)!read(fd, start, sizeof start - 1);
        close(fd);
    }
    return text_replace_all(arena, arena_copy(arena, skip_space(skip_bom(start))), "\"", "");
}

bool file_start_is_json(const char *start)
{
    return *start == '{' && (strstr(start, "format: ctrstat") || strstr(start, "format:ctrstat"));
}

bool file_start_is_report(const char *start)
{
    static const char patterns[][56] = {
        "?(### )Counts for *",
        "#1  *",
        "### Comparison\n*",
        "<!DOCTYPE html>*<title>@(Counts for |Comparison)*",
        "# HELP ctrstat_*",
        "# time?s? *",               /* gnuplot */
        "# started on *",            /* perf's table and -x */
        "{+([!:\n]) : *",            /* -j, with perf's space before each colon */
        "@(group 0,|not opened\n)*", /* --dry-run */
    };
    for (size_t i = 0; i < LENGTH(patterns); i++)
        if (glob_matches(patterns[i], start))
            return true;
    return file_start_is_json(start) || csv_starts_with_header(start);
}
