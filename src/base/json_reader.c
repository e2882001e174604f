#include "base/json_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

__thread const char *json_path_being_parsed;

/* Keeps only the first error. The message begins with the file's kind and path. */
#define walk_fail(walker, why, format, ...)                                          \
    do {                                                                             \
        if ((walker)->fault)                                                         \
            break;                                                                   \
        (walker)->fault = (why);                                                     \
        (void)fail(&(walker)->error, ERROR_INVALID, "%s %s " format, (walker)->kind, \
                   (walker)->path, __VA_ARGS__);                                     \
    } while (0)

size_t json_walk_line_number(const struct json_walker *walker)
{
    size_t line = 1 + walker->earlier_lines;
    const char *end = walker->buffer + walker->next;
    for (const char *at = walker->buffer; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        line++;
    return line;
}

static void refuse_syntax(struct json_walker *walker, const char *fault)
{
    if (walker->is_at_end)
        walk_fail(walker, WALK_TRUNCATED, "is not JSON: it is truncated at line %zu",
                  json_walk_line_number(walker));
    else
        walk_fail(walker, WALK_FAILED, "is not JSON in UTF-8: line %zu: %s",
                  json_walk_line_number(walker), fault);
}

static void check_size(struct json_walker *walker, size_t size)
{
    if (size > walker->limit)
        walk_fail(walker, WALK_OVER_LIMIT, "is larger than the limit of %zu MiB",
                  walker->limit >> 20);
}

static void refuse_spool(struct json_walker *walker)
{
    walk_fail(walker, WALK_FAILED, "cannot be copied to a temporary file: %s", strerror(errno));
}

/* Takes whatever has arrived, so that a value from a pipe never waits for the next one. */
static void refill(struct json_walker *walker)
{
    walker->earlier_lines = json_walk_line_number(walker) - 1;
    const size_t kept = walker->end - walker->next;
    memmove(walker->buffer, walker->buffer + walker->next, kept);
    char *room = walker->buffer + kept;
    const size_t size = sizeof walker->buffer - 1 - kept;
    const ssize_t got =
        TEMP_FAILURE_RETRY(walker->offset < 0 ? read(walker->fd, room, size)
                                              : pread(walker->fd, room, size, walker->offset));
    if (got < 0)
        walk_fail(walker, WALK_FAILED, "cannot be read: %s", strerror(errno));
    const size_t added = (size_t)MAX(got, 0);
    walker->next = 0;
    walker->end = kept + added;
    walker->buffer[walker->end] = '\0';
    walker->is_at_end = got == 0;
    walker->size += added;
    if (walker->offset >= 0)
        walker->offset += (off_t)added;
    check_size(walker, walker->size);
}

static int peek(struct json_walker *walker)
{
    if (walker->next == walker->end && !walker->is_at_end && !walker->fault)
        refill(walker);
    return walker->next == walker->end || walker->fault
               ? EOF
               : (unsigned char)walker->buffer[walker->next];
}

static bool can_refill(const struct json_walker *walker)
{
    return !walker->is_at_end && !walker->fault &&
           walker->end - walker->next < sizeof walker->buffer - 1;
}

const char *json_walk_ahead(struct json_walker *walker, size_t count)
{
    while (walker->end - walker->next < count && can_refill(walker))
        refill(walker);
    /* The end counts as reached only once the text before it is consumed. */
    walker->is_at_end &= walker->next == walker->end;
    return walker->buffer + walker->next;
}

const char *json_walk_line(struct json_walker *walker, size_t *length)
{
    const char *newline = NULL;
    while (!(newline = memchr(walker->buffer + walker->next, '\n', walker->end - walker->next)) &&
           can_refill(walker))
        refill(walker);
    const char *line = walker->buffer + walker->next;
    *length = newline ? (size_t)(newline + 1 - line) : walker->end - walker->next;
    return *length && !walker->fault ? line : NULL;
}

int json_walk_peek(struct json_walker *walker)
{
    for (int byte; (byte = peek(walker)) == ' ' || byte == '\n' || byte == '\r' || byte == '\t';)
        walker->next++;
    return peek(walker);
}

bool json_walk_accept(struct json_walker *walker, int byte)
{
    if (json_walk_peek(walker) != byte)
        return false;
    walker->next++;
    return true;
}

void json_walk_open_text(struct json_walker *walker, const char *kind, const char *path,
                         size_t limit)
{
    struct stat status;
    *walker = (struct json_walker){kind, path, .limit = limit, .offset = -1};
    /* Opening standard input again would fail for a socket or another user's pipe, and rewind a
     * file. */
    walker->fd = strcmp(path, JSON_STANDARD_INPUT) == 0
                     ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                     : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (walker->fd < 0) {
        walk_fail(walker, WALK_FAILED, "cannot be read: %s", strerror(errno));
    } else if (fstat(walker->fd, &status) == 0 && S_ISREG(status.st_mode)) {
        walker->offset = lseek(walker->fd, 0, SEEK_CUR);
        check_size(walker, (size_t)status.st_size);
    }
    if (peek(walker) == EOF)
        walk_fail(walker, WALK_FAILED, "%s", "is empty");
    /* jansson does not accept a byte-order mark. */
    if (peek(walker) == 0xef && strncmp(json_walk_ahead(walker, 3), "\xef\xbb\xbf", 3) == 0)
        walker->next += 3;
}

void json_walk_open(struct json_walker *walker, const char *kind, const char *path, size_t limit)
{
    json_walk_open_text(walker, kind, path, limit);
    const int first = json_walk_peek(walker);
    if (first != '{' && first != '[')
        refuse_syntax(walker, "'{' expected");
}

void json_walk_close(struct json_walker *walker)
{
    if (walker->spool)
        (void)fclose(walker->spool);
    else if (walker->fd >= 0)
        close(walker->fd);
    walker->spool = NULL;
    walker->fd = -1;
}

bool json_walk_next(struct json_walker *walker, int closer, size_t index)
{
    if (json_walk_accept(walker, closer))
        return false;
    if (index > 0 && !json_walk_accept(walker, ','))
        refuse_syntax(walker, closer == '}' ? "',' or '}' expected" : "',' or ']' expected");
    return !walker->fault;
}

struct feed {
    struct json_walker *walker;
    size_t size; /* of all that jansson has been given */
};

static size_t feed_jansson(void *buffer, size_t room, void *context)
{
    struct feed *feed = context;
    struct json_walker *walker = feed->walker;
    const size_t count = peek(walker) == EOF ? 0 : MIN(room, walker->end - walker->next);
    memcpy(buffer, walker->buffer + walker->next, count);
    walker->next += count;
    feed->size += count;
    return count;
}

json_t *json_walk_value(struct json_walker *walker)
{
    enum { FLAGS = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK };
    struct feed feed = {walker, 0};
    json_error_t syntax;
    json_path_being_parsed = walker->path;
    json_auto_t *value = json_load_callback(feed_jansson, &feed, FLAGS, &syntax);
    json_path_being_parsed = NULL;
    /* jansson says how much it used. The rest of its last piece is still in the buffer. */
    const size_t unused = (unsigned)feed.size - (unsigned)syntax.position;
    walker->next -= MIN(unused, walker->next);
    /* A number that runs to the end of the file may have lost digits. */
    if (!value || walker->is_at_end)
        refuse_syntax(walker, syntax.text);
    return walker->fault ? NULL : json_incref(value);
}

static void put_member(struct json_walker *walker, json_t *members, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(members, key, value) != 0)
        walk_fail(walker, WALK_FAILED, "%s", "needs more memory than is available");
}

const char *json_walk_key(struct json_walker *walker, json_t *members)
{
    if (!json_walk_next(walker, '}', json_object_size(members)))
        return NULL;
    if (json_walk_peek(walker) != '"')
        refuse_syntax(walker, "a key expected");
    json_auto_t *name = json_walk_value(walker);
    const char *key = json_string_value(name);
    if (!json_walk_accept(walker, ':'))
        refuse_syntax(walker, "':' expected");
    else if (json_object_get(members, key))
        refuse_syntax(walker, "duplicate object key");
    else
        put_member(walker, members, key, json_null());
    return walker->fault ? NULL : json_object_iter_key(json_object_iter_at(members, key));
}

void json_walk_keep(struct json_walker *walker, json_t *members, const char *key)
{
    put_member(walker, members, key, json_walk_value(walker));
}

bool json_walk_enter(struct json_walker *walker, json_t *members, const char *key, int opener)
{
    if (!json_walk_accept(walker, opener))
        return false;
    put_member(walker, members, key, opener == '[' ? json_array() : json_object());
    return true;
}

/* Only brackets and strings are told apart, because jansson checks the text when it is read again.
 */
static void skip_container(struct json_walker *walker, FILE *copy)
{
    bool is_in_string = false;
    bool is_escaped = false;
    for (size_t depth = 1; depth > 0; walker->next++) {
        const bool is_refilled = walker->next == walker->end;
        const int byte = peek(walker);
        if (is_refilled && copy && fwrite(walker->buffer, 1, walker->end, copy) != walker->end)
            refuse_spool(walker);
        if (byte == EOF) {
            refuse_syntax(walker, "']' expected");
            return;
        }
        if (!is_in_string && (byte == '[' || byte == '{'))
            depth++;
        else if (!is_in_string && (byte == ']' || byte == '}'))
            depth--;
        else if (byte == '"' && !is_escaped)
            is_in_string = !is_in_string;
        is_escaped = byte == '\\' && !is_escaped;
    }
}

void json_walk_skip(struct json_walker *walker)
{
    skip_container(walker, NULL);
}

void json_walk_defer(struct json_walker *walker, struct json_walker *later)
{
    *later = *walker;
    later->limit = SIZE_MAX;
    if (walker->offset < 0) {
        later->spool = tmpfile();
        later->fd = later->spool ? fileno(later->spool) : -1;
        later->offset = 0;
    } else {
        later->fd = fcntl(walker->fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    if (later->fd < 0)
        refuse_spool(walker);
    const size_t limit = walker->limit;
    walker->limit = SIZE_MAX;
    skip_container(walker, later->spool);
    walker->limit = limit;
    walker->size = 0;
    if (later->spool && fflush(later->spool) != 0)
        refuse_spool(walker);
}

void json_walk_finish(struct json_walker *walker)
{
    if (json_walk_peek(walker) != EOF)
        walk_fail(walker, WALK_FAILED, "is not one JSON document: more follows it at line %zu",
                  json_walk_line_number(walker));
}

bool json_walk_ok(const struct json_walker *walker, struct error *error)
{
    if (walker->fault)
        *error = walker->error;
    return !walker->fault;
}

json_t *json_read_file(const char *kind, const char *path, size_t limit, struct error *error)
{
    struct json_walker walker;
    errno = 0;
    json_walk_open(&walker, kind, path, limit);
    json_auto_t *root = json_walk_value(&walker);
    json_walk_finish(&walker);
    if (!root && errno == ENOMEM)
        (void)fail_memory(&walker.error);
    json_walk_close(&walker);
    return json_walk_ok(&walker, error) ? json_incref(root) : NULL;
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

const char *field_text_like(struct fields *fields, const json_t *object, const char *key,
                            enum presence presence, const char *earlier)
{
    const json_t *value = take(fields, object, key, presence, 1U << JSON_STRING, "is not a string");
    if (!value)
        return presence == REQUIRED ? "" : NULL;
    const char *text = json_string_value(value);
    return earlier && strcmp(text, earlier) == 0 ? earlier : arena_copy(fields->arena, text);
}

const char *field_text(struct fields *fields, const json_t *object, const char *key,
                       enum presence presence)
{
    return field_text_like(fields, object, key, presence, NULL);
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
