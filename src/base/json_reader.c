/* jansson reads every key and value. Only the marks between them, at two levels, are read here. */
#include "base/json_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json_memory.h"

static int take_byte(struct json_file *file)
{
    if (file->is_held) {
        file->is_held = false;
        return file->byte;
    }
    file->byte = file->size > file->limit ? EOF : getc_unlocked(file->stream);
    if (file->byte == EOF) {
        file->cause = !file->cause && ferror(file->stream) ? errno : file->cause;
        return EOF;
    }
    file->size++;
    file->line += file->byte == '\n';
    if (file->is_copying)
        (void)putc_unlocked(file->byte, file->copy);
    return file->byte;
}

/* The next byte that is no space, which is left to be taken. */
static int peek(struct json_file *file)
{
    int byte = 0;
    do
        byte = take_byte(file);
    while (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
    file->is_held = true;
    return byte;
}

static bool skip(struct json_file *file, int mark)
{
    return peek(file) == mark && take_byte(file) == mark;
}

/* A failure to read is the cause of whatever else is wrong. */
static bool is_readable(const struct json_file *file, struct error *error)
{
    if (file->cause)
        return fail(error, ERROR_INVALID, "cannot read %s %s: %s", file->kind, file->path,
                    strerror(file->cause));
    if (file->size > file->limit)
        return fail(error, ERROR_INVALID, "%s %s is larger than the limit of %zu MiB", file->kind,
                    file->path, file->limit >> 20);
    return file->size || fail(error, ERROR_INVALID, "%s %s is empty", file->kind, file->path);
}

static bool refuse(const struct json_file *file, int line, const char *fault, struct error *error)
{
    if (!is_readable(file, error))
        return false;
    if (file->byte == EOF)
        return fail(error, ERROR_INVALID, "%s %s is not JSON: it is truncated at line %d",
                    file->kind, file->path, line);
    return fail(error, ERROR_INVALID, "%s %s is not JSON in UTF-8: line %d: %s", file->kind,
                file->path, line, fault);
}

static bool lack_memory(const struct json_file *file, struct error *error)
{
    return fail(error, ERROR_MEMORY, "%s %s needs more memory than there is", file->kind,
                file->path);
}

/* No further than where the value may end, since jansson would keep what lies beyond. */
static size_t feed(void *buffer, size_t room, void *context)
{
    struct json_file *file = context;
    size_t count = 0;
    for (int byte = 0; count < room && !json_memory_is_out() && (byte = take_byte(file)) != EOF;) {
        ((char *)buffer)[count++] = (char)byte;
        if (!file->closer || byte == file->closer)
            break;
    }
    file->fed += count;
    return count;
}

static json_t *read_value(struct json_file *file, struct error *error)
{
    json_error_t syntax = {0};
    const int first = peek(file);
    const int first_line = file->line;
    file->closer = first == '{' ? '}' : first == '[' ? ']' : 0;
    file->fed = 0;
    json_memory_watch();
    json_t *value = json_load_callback(
        feed, file, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &syntax);
    /* A number is seen to end only by the byte after it. */
    file->is_held = file->fed > (size_t)syntax.position;
    const bool is_read =
        json_memory_settle(value)
            ? value || refuse(file, first_line + syntax.line - 1, syntax.text, error)
            : lack_memory(file, error);
    return is_read ? value : NULL;
}

static bool expect(struct json_file *file, int mark, const char *fault, struct error *error)
{
    return skip(file, mark) || refuse(file, file->line, fault, error);
}

static bool cannot_copy(const struct json_file *file, struct error *error)
{
    return fail(error, ERROR_SYSTEM, "cannot copy the %s of %s %s to a temporary file: %s",
                file->list, file->kind, file->path, strerror(errno));
}

/* From after its bracket. */
static bool read_list(struct json_file *file, struct error *error)
{
    file->list_start = ftello(file->stream);
    if (file->list_start < 0) {
        file->list_start = 0;
        file->copy = tmpfile();
        if (!file->copy)
            return cannot_copy(file, error);
        file->is_copying = true;
    }
    for (bool has_more = peek(file) != ']'; has_more; has_more = skip(file, ',')) {
        json_auto_t *element = read_value(file, error);
        if (!element)
            return false;
        file->visit(element, file->context);
    }
    file->is_copying = false;
    if (file->copy && (fflush(file->copy) != 0 || ferror(file->copy)))
        return cannot_copy(file, error);
    return expect(file, ']', "',' or ']' expected", error);
}

static bool read_member(struct json_file *file, json_t *object, struct error *error)
{
    if (peek(file) != '"')
        return refuse(file, file->line, "a key expected", error);
    json_auto_t *name = read_value(file, error);
    const char *key = json_string_value(name);
    if (!key || !expect(file, ':', "':' expected", error))
        return false;
    if (json_object_get(object, key))
        return refuse(file, file->line, "duplicate object key", error);
    const bool is_list = strcmp(key, file->list) == 0 && skip(file, '[');
    json_auto_t *value = is_list ? json_array() : read_value(file, error);
    if (is_list ? !read_list(file, error) : !value)
        return false;
    return json_object_set(object, key, value) == 0 || lack_memory(file, error);
}

/* From after its brace. */
static json_t *read_object(struct json_file *file, struct error *error)
{
    json_auto_t *object = json_object();
    for (bool has_more = peek(file) != '}'; object && has_more; has_more = skip(file, ','))
        if (!read_member(file, object, error))
            return NULL;
    const bool is_read =
        object ? expect(file, '}', "',' or '}' expected", error) : lack_memory(file, error);
    return is_read ? json_incref(object) : NULL;
}

/* Opening standard input anew fails for a socket or another user's pipe, and rewinds a file. */
static FILE *open_stream(const char *path)
{
    if (strcmp(path, JSON_STANDARD_INPUT) != 0)
        return fopen(path, "re");
    const int fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "r");
    if (fd >= 0 && !stream)
        close(fd);
    return stream;
}

/* A pipe's size is known only as it is read. jansson takes no byte-order mark. */
static bool begin(struct json_file *file, struct error *error)
{
    struct stat status;
    file->line = 1;
    file->stream = open_stream(file->path);
    if (!file->stream) {
        file->cause = errno;
        return is_readable(file, error);
    }
    if (fstat(fileno(file->stream), &status) == 0 && (size_t)status.st_size > file->limit)
        file->size = file->limit + 1;
    const bool is_past_mark = !skip(file, 0xef) || (skip(file, 0xbb) && skip(file, 0xbf));
    return (is_past_mark && (peek(file) == '{' || peek(file) == '[')) ||
           refuse(file, file->line, "'{' expected", error);
}

static bool end(struct json_file *file, struct error *error)
{
    const bool has_ended = peek(file) == EOF;
    return is_readable(file, error) &&
           (has_ended ||
            fail(error, ERROR_INVALID, "%s %s is not one JSON document: more follows it at line %d",
                 file->kind, file->path, file->line));
}

json_t *json_file_open(struct json_file *file, struct error *error)
{
    if (!begin(file, error))
        return NULL;
    json_auto_t *root =
        file->list && skip(file, '{') ? read_object(file, error) : read_value(file, error);
    return root && end(file, error) ? json_incref(root) : NULL;
}

static bool return_to_list(struct json_file *file, struct error *error)
{
    if (file->copy) {
        (void)fclose(file->stream);
        file->stream = file->copy;
        file->copy = NULL;
    }
    file->size = 1; /* its bracket */
    file->is_held = false;
    file->cause = fseeko(file->stream, file->list_start, SEEK_SET) == 0 ? 0 : errno;
    return is_readable(file, error);
}

json_t *json_file_element(struct json_file *file, size_t index, struct error *error)
{
    const bool is_next =
        index ? expect(file, ',', "',' expected", error) : return_to_list(file, error);
    return is_next ? read_value(file, error) : NULL;
}

void json_file_close(struct json_file *file)
{
    if (file->stream)
        (void)fclose(file->stream);
    if (file->copy)
        (void)fclose(file->copy);
    file->stream = file->copy = NULL;
}

json_t *json_file_load(const char *kind, const char *path, size_t limit, struct error *error)
{
    struct json_file file = {kind, path, .limit = limit};
    json_t *root = json_file_open(&file, error);
    json_file_close(&file);
    return root;
}
