#include "run/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/file.h"

/* A FIFO that is open for writing too needs no peer yet, and outlasts each client. */
static bool open_fifo(const char *path, int *fd, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode))
        return fail(error, ERROR_INVALID, "--control: '%s' is not a FIFO", path) ||
               with_hint(error, "make one with mkfifo");
    *fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    return *fd >= 0 ||
           fail(error, ERROR_INVALID, "--control: cannot open '%s': %s", path, strerror(errno)) ||
           (errno == ENOENT && with_hint(error, "make it first, with mkfifo"));
}

static bool take_descriptor(const char *text, int useless_mode, int *fd, struct error *error)
{
    uint64_t number = 0;
    if (!parse_number(text, &number) || number > INT_MAX)
        return fail(error, ERROR_INVALID, "--control: '%s' is not a descriptor's number", text);
    const int flags = fcntl((int)number, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == useless_mode ||
        (fcntl((int)number, F_GETFD) & FD_CLOEXEC))
        return fail(error, ERROR_INVALID, "--control: descriptor %s is not open for %s", text,
                    useless_mode == O_WRONLY ? "reading" : "writing");
    *fd = (int)number;
    return true;
}

static bool is_same_file(int a, int b)
{
    struct stat first;
    struct stat second;
    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && S_ISFIFO(first.st_mode) &&
           sys_is_same_file(&first, &second);
}

bool control_open(struct control *control, struct arena *arena, const char *spec,
                  struct error *error)
{
    *control = (struct control){.orders = -1, .answers = -1};
    if (!spec)
        return true;
    const char *text = skip_space(spec);
    const bool by_path = control->owns_descriptors = text_starts_with_nocase(text, "fifo:");
    string_list ends = {0};
    if (by_path || text_starts_with_nocase(text, "fd:"))
        ends = text_split(arena, strchr(text, ':') + 1, ",");
    if (ends.count != 1 && ends.count != 2)
        return arena_ok(arena, error) &&
               fail(error, ERROR_INVALID,
                    "--control takes fifo:CTL[,ACK] or fd:CTL[,ACK], not '%s'", spec);
    for (size_t i = 0; i < ends.count; i++) {
        int *fd = i ? &control->answers : &control->orders;
        if (by_path ? !open_fifo(ends.items[i], fd, error)
                    : !take_descriptor(ends.items[i], i ? O_RDONLY : O_WRONLY, fd, error))
            return false;
    }
    return !is_same_file(control->orders, control->answers) ||
           fail(error, ERROR_INVALID,
                "--control needs two different FIFOs, or it would read its own answers");
}

void control_close(struct control *control)
{
    if (control->owns_descriptors && control->orders >= 0)
        close(control->orders);
    if (control->owns_descriptors && control->answers >= 0)
        close(control->answers);
    control->orders = control->answers = -1;
}

struct pollfd control_pollfd(const struct control *control)
{
    return (struct pollfd){.fd = control->has_ended ? -1 : control->orders, .events = POLLIN};
}

void control_receive(struct control *control)
{
    const ssize_t length = read(control->orders, control->pending + control->length,
                                sizeof control->pending - control->length);
    if (length > 0)
        control->length += (size_t)length;
    else
        control->has_ended = length == 0 || errno != EAGAIN;
}

static enum order order_named(const char *word)
{
    if (!*word)
        return ORDER_NONE;
    if (text_equal_nocase(word, "enable"))
        return ORDER_ENABLE;
    if (text_equal_nocase(word, "disable"))
        return ORDER_DISABLE;
    return text_equal_nocase(word, "ping") ? ORDER_PING : ORDER_UNKNOWN;
}

/* An order ends at a newline or a zero byte, or where the buffer or the input ends. */
enum order control_next(struct control *control)
{
    SCOPED_ARENA arena = {0};
    enum order order = ORDER_NONE;
    while (order == ORDER_NONE && control->length) {
        size_t end = 0;
        while (end < control->length && control->pending[end] && control->pending[end] != '\n')
            end++;
        if (end == control->length && end < sizeof control->pending && !control->has_ended)
            break;
        const char *word = text_trim(&arena, control->pending, end);
        order = order_named(word);
        if (order == ORDER_UNKNOWN && !*control->unknown)
            (void)snprintf(control->unknown, sizeof control->unknown, "%s", word);
        end += end < control->length;
        control->length -= end;
        memmove(control->pending, control->pending + end, control->length);
    }
    return order;
}

void control_acknowledge(const struct control *control)
{
    static const char answer[] = "ack\n"; /* perf sends the zero byte too, and clients read five */
    struct pollfd room = {.fd = control->answers, .events = POLLOUT};
    /* A client that reads no answers must not hold us up. */
    if (poll(&room, 1, 0) == 1 && room.revents == POLLOUT)
        (void)!write(control->answers, answer, sizeof answer);
}

void control_discard(struct control *control)
{
    int waiting = 0;
    if (control->orders < 0 || ioctl(control->orders, FIONREAD, &waiting) != 0)
        return;
    while (waiting > 0) {
        const size_t before = control->length;
        control_receive(control);
        waiting = control->length > before ? waiting - (int)(control->length - before) : 0;
        while (control_next(control) != ORDER_NONE)
            control_acknowledge(control);
    }
}
