#include "base/json_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { UNREAD = EOF - 1 };

__thread const char *json_path_being_parsed;

/* Keeps only the first error. The message begins with the file's kind and path. */
#define walk_fail(walker, format, ...)                                                   \
    do {                                                                                 \
        if (!(walker)->has_failed)                                                       \
            (void)fail(&(walker)->error, ERROR_INVALID, "%s %s " format, (walker)->kind, \
                       (walker)->path, __VA_ARGS__);                                     \
        (walker)->has_failed = true;                                                     \
    } while (0)

static void refuse_syntax(struct json_walker *walker, int line, const char *fault)
{
    if (walker->next == EOF)
        walk_fail(walker, "is not JSON: it is truncated at line %d", line);
    else
        walk_fail(walker, "is not JSON in UTF-8: line %d: %s", line, fault);
}

static void check_size(struct json_walker *walker, size_t size)
{
    if (size > walker->limit)
        walk_fail(walker, "is larger than the limit of %zu MiB", walker->limit >> 20);
}

static int peek(struct json_walker *walker)
{
    if (walker->has_failed)
        return EOF;
    if (walker->next == UNREAD)
        walker->next = getc_unlocked(walker->stream);
    if (walker->next == EOF && ferror(walker->stream))
        walk_fail(walker, "cannot be read: %s", strerror(errno));
    return walker->next;
}

/* Consumes the byte that peek() has returned. */
static void consume(struct json_walker *walker)
{
    if (walker->copy)
        (void)putc_unlocked(walker->next, walker->copy);
    walker->line += walker->next == '\n';
    walker->next = UNREAD;
    check_size(walker, ++walker->size);
}

static int peek_past_spaces(struct json_walker *walker)
{
    for (int byte; (byte = peek(walker)) == ' ' || byte == '\n' || byte == '\r' || byte == '\t';)
        consume(walker);
    return peek(walker);
}

bool json_walk_accept(struct json_walker *walker, int byte)
{
    if (peek_past_spaces(walker) != byte)
        return false;
    consume(walker);
    return true;
}

/* Opening standard input again would fail for a socket or another user's pipe, and rewind a file.
 */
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

void json_walk_open(struct json_walker *walker, const char *kind, const char *path, size_t limit)
{
    struct stat status;
    *walker = (struct json_walker){kind, path, .limit = limit, .line = 1, .next = UNREAD};
    walker->stream = open_stream(path);
    if (!walker->stream)
        walk_fail(walker, "cannot be read: %s", strerror(errno));
    else if (fstat(fileno(walker->stream), &status) == 0)
        check_size(walker, (size_t)status.st_size);
    if (peek(walker) == EOF)
        walk_fail(walker, "%s", "is empty");
    /* jansson does not accept a byte-order mark. */
    const bool has_broken_mark =
        json_walk_accept(walker, 0xef) &&
        !(json_walk_accept(walker, 0xbb) && json_walk_accept(walker, 0xbf));
    const int first = peek_past_spaces(walker);
    if (has_broken_mark || (first != '{' && first != '['))
        refuse_syntax(walker, walker->line, "'{' expected");
}

void json_walk_close(struct json_walker *walker)
{
    if (walker->stream)
        (void)fclose(walker->stream);
    walker->stream = NULL;
}

bool json_walk_next(struct json_walker *walker, int closer, size_t index)
{
    if (json_walk_accept(walker, closer))
        return false;
    if (index > 0 && !json_walk_accept(walker, ','))
        refuse_syntax(walker, walker->line,
                      closer == '}' ? "',' or '}' expected" : "',' or ']' expected");
    return !walker->has_failed;
}

/* jansson discards input that it has read beyond a value, so this stops wherever one may end. */
static size_t feed_jansson(void *buffer, size_t room, void *context)
{
    struct json_walker *walker = context;
    size_t count = 0;
    while (count < room) {
        const int byte = peek(walker);
        if (byte == EOF || (!walker->closer && strchr(",]} \t\r\n", byte)))
            break;
        ((char *)buffer)[count++] = (char)byte;
        consume(walker);
        if (byte == walker->closer)
            break;
    }
    return count;
}

json_t *json_walk_value(struct json_walker *walker)
{
    const int first = peek_past_spaces(walker);
    const int first_line = walker->line;
    size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY;
    walker->closer = first == '"' ? '"' : 0;
    if (first == '{' || first == '[')
        walker->closer = first == '{' ? '}' : ']';
    if (walker->closer)
        flags |= JSON_DISABLE_EOF_CHECK;

    json_error_t syntax;
    json_path_being_parsed = walker->path;
    json_t *value = json_load_callback(feed_jansson, walker, flags, &syntax);
    json_path_being_parsed = NULL;
    if (!value)
        refuse_syntax(walker, first_line + syntax.line - 1,
                      syntax.position ? syntax.text : "unexpected punctuation in place of a value");
    return value;
}

json_t *json_walk_key(struct json_walker *walker, const json_t *seen)
{
    if (peek_past_spaces(walker) != '"')
        refuse_syntax(walker, walker->line, "a key expected");
    json_auto_t *key = json_walk_value(walker);
    if (!json_walk_accept(walker, ':'))
        refuse_syntax(walker, walker->line, "':' expected");
    else if (json_object_get(seen, json_string_value(key)))
        refuse_syntax(walker, walker->line, "duplicate object key");
    return walker->has_failed ? NULL : json_incref(key);
}

void json_walk_finish(struct json_walker *walker)
{
    if (peek_past_spaces(walker) != EOF)
        walk_fail(walker, "is not one JSON document: more follows it at line %d", walker->line);
}

void json_walk_seek(struct json_walker *walker, off_t offset)
{
    walker->size = 0;
    walker->next = UNREAD;
    if (fseeko(walker->stream, offset, SEEK_SET) != 0)
        walk_fail(walker, "cannot be read: %s", strerror(errno));
}

bool json_walk_ok(const struct json_walker *walker, struct error *error)
{
    if (walker->has_failed)
        *error = walker->error;
    return !walker->has_failed;
}

struct fields fields_new(struct arena *arena, const char *kind, const char *path,
                         struct error *error)
{
    return (struct fields){.arena = arena, .kind = kind, .path = path, .error = error};
}

void fields_refuse(struct fields *fields, const char *key, const char *fault)
{
    if (fields->has_failed)
        return;
    if (fields->list)
        key = arena_printf(fields->arena, "%s[%zu]%s%s", fields->list, fields->index,
                           *key ? "." : "", key);
    else if (fields->name)
        key =
            arena_printf(fields->arena, "%s%s\"%s\"", fields->name, *fields->name ? ": " : "", key);
    (void)fail(fields->error, ERROR_INVALID, "%s %s is damaged: %s %s", fields->kind, fields->path,
               key, fault);
    fields->has_failed = true;
}

void fields_refuse_newer(struct fields *fields, const char *what, const char *value)
{
    if (!fields->has_failed)
        (void)(fail(fields->error, ERROR_INVALID,
                    "%s %s is too new for ctrstat " PACKAGE_VERSION ": it has the %s '%s'",
                    fields->kind, fields->path, what, value) ||
               with_hint(fields->error, "read it with the release that wrote it, or a later one"));
    fields->has_failed = true;
}

bool fields_ok(const struct fields *fields)
{
    return !fields->has_failed && arena_ok(fields->arena, fields->error);
}

/* types is a set with a bit for each json_type that is accepted. */
static json_t *take(struct fields *fields, const json_t *object, const char *key,
                    enum presence presence, unsigned types, const char *fault)
{
    json_t *value = json_object_get(object, key);
    if (value && types >> json_typeof(value) & 1)
        return value;
    if (presence == REQUIRED || (value && !json_is_null(value)))
        fields_refuse(fields, key, value ? fault : "is missing");
    return NULL;
}

const char *field_text(struct fields *fields, const json_t *object, const char *key,
                       enum presence presence)
{
    const json_t *value = take(fields, object, key, presence, 1U << JSON_STRING, "is not a string");
    if (value)
        return arena_copy(fields->arena, json_string_value(value));
    return presence == REQUIRED ? "" : NULL;
}

value_t field_value(struct fields *fields, const json_t *object, const char *key,
                    enum presence presence)
{
    const json_t *value = take(fields, object, key, presence, 1U << JSON_INTEGER | 1U << JSON_REAL,
                               "is not a number");
    return json_is_integer(value) ? (value_t)json_integer_value(value) : json_real_value(value);
}

uint64_t field_whole(struct fields *fields, const json_t *object, const char *key,
                     enum presence presence, uint64_t max)
{
    const value_t value = field_value(fields, object, key, presence);
    if (value >= 0 && value <= max && value == (value_t)(uint64_t)value)
        return (uint64_t)value;
    fields_refuse(fields, key, "is out of range, or not a whole number");
    return 0;
}

bool field_flag(struct fields *fields, const json_t *object, const char *key)
{
    const json_t *value = take(fields, object, key, OPTIONAL, 1U << JSON_TRUE | 1U << JSON_FALSE,
                               "is not true or false");
    return json_is_true(value);
}

json_t *field_object(struct fields *fields, const json_t *object, const char *key,
                     enum presence presence)
{
    return take(fields, object, key, presence, 1U << JSON_OBJECT, "is not an object");
}

json_t *field_array(struct fields *fields, const json_t *object, const char *key,
                    enum presence presence)
{
    return take(fields, object, key, presence, 1U << JSON_ARRAY, "is not an array");
}

string_list field_texts(struct fields *fields, const json_t *object, const char *key,
                        enum presence presence)
{
    const json_t *array = field_array(fields, object, key, presence);
    string_list texts = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (text)
            APPEND(fields->arena, texts, arena_copy(fields->arena, text));
        else
            fields_refuse(fields, key, "holds something other than a string");
    }
    return texts;
}

void fields_enter(struct fields *fields, const json_t *item, const char *list, size_t index)
{
    fields->list = list;
    fields->index = index;
    if (!json_is_object(item))
        fields_refuse(fields, "", "is not an object");
}

json_t *field_item(struct fields *fields, const json_t *array, const char *list, size_t index)
{
    json_t *item = json_array_get(array, index);
    fields_enter(fields, item, list, index);
    return item;
}
