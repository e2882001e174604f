#include "run/peekable.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

static enum peekable_kind kind_of(int fd)
{
    int type = 0;
    if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0)
        return type == SOCK_STREAM ? PEEKABLE_SOCKET : NOT_PEEKABLE;
    return fcntl(fd, F_GETPIPE_SZ) > 0 ? PEEKABLE_PIPE : NOT_PEEKABLE;
}

bool peekable_open(struct peekable *source, int fd)
{
    *source = (struct peekable){.fd = fd, .kind = kind_of(fd), .mirror = {-1, -1}};
    return source->kind != PEEKABLE_PIPE || pipe2(source->mirror, O_CLOEXEC) == 0;
}

void peekable_close(struct peekable *source)
{
    if (source->mirror[0] >= 0) {
        close(source->mirror[0]);
        close(source->mirror[1]);
    }
    source->mirror[0] = source->mirror[1] = -1;
}

/* A read gives only one packet if the pipe's writer uses O_DIRECT. */
static ssize_t empty_mirror(const struct peekable *source, char *buffer, ssize_t length)
{
    for (ssize_t done = 0, part = 0; done < length; done += part) {
        part = read(source->mirror[0], buffer + done, (size_t)(length - done));
        if (part < 0)
            return -1;
    }
    return length;
}

ssize_t peekable_peek(const struct peekable *source, char *buffer, size_t size)
{
    if (source->kind == PEEKABLE_SOCKET)
        return recv(source->fd, buffer, size, MSG_PEEK | MSG_DONTWAIT);
    return empty_mirror(source, buffer,
                        tee(source->fd, source->mirror[1], size, SPLICE_F_NONBLOCK));
}

/* Unlike read(), splice() neither blocks nor drops the rest of a packet. */
ssize_t peekable_take(const struct peekable *source, char *buffer, size_t size)
{
    if (source->kind == PEEKABLE_SOCKET)
        return recv(source->fd, buffer, size, MSG_DONTWAIT);
    return empty_mirror(source, buffer,
                        splice(source->fd, NULL, source->mirror[1], NULL, size, SPLICE_F_NONBLOCK));
}

size_t unread_bytes_in(int fd)
{
    int bytes = 0;
    ioctl(fd, FIONREAD, &bytes);
    return (size_t)bytes;
}

bool peekable_has_hung_up(const struct peekable *source)
{
    struct pollfd state = {.fd = source->fd, .events = POLLRDHUP};
    return poll(&state, 1, 0) > 0;
}
