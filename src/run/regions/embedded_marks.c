#include "run/regions/embedded_marks.h"

#include <string.h>
#include <unistd.h>

#include "symbol/elf_file.h"
#include "sys/file.h"

enum { LONGEST_MESSAGE = 32 };

/* Each is kept in two parts, or ctrstat's own file would have it. */
static const struct message {
    char first[16], second[16];
} messages[] = {{"PAPI-HL", "Error:"}, {"Running without", "Marker API"}};

static bool has_message(const void *wanted, const unsigned char *bytes, size_t size)
{
    const string_list *texts = wanted;
    return FIND(text, *texts, memmem(bytes, size, *text, strlen(*text))) != NULL;
}

enum embedded_marks embedded_marks_in(const char *path)
{
    struct stat status;
    const int fd = sys_open_regular(path, &status);
    if (fd < 0)
        return MARKS_UNKNOWN;
    SCOPED_ARENA arena = {0};
    string_list texts = {0};
    for (size_t i = 0; i < LENGTH(messages); i++)
        APPEND(&arena, texts, arena_printf(&arena, "%s %s", messages[i].first, messages[i].second));
    struct file_search search = {.end = status.st_size,
                                 .overlap = LONGEST_MESSAGE,
                                 .matches = has_message,
                                 .wanted = &texts};
    struct elf_file elf;
    if (!elf_file_read(&arena, fd, ELF_NO_SYMBOLS, &elf) && elf.rodata.size) {
        search.start = (off_t)elf.rodata.offset;
        search.end = (off_t)(elf.rodata.offset + elf.rodata.size);
    }
    const bool is_found = sys_search_file(&arena, fd, &search);
    close(fd);
    if (is_found)
        return MARKS_EMBEDDED;
    return arena.failed ? MARKS_UNKNOWN : MARKS_ABSENT;
}
