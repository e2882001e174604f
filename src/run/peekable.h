/*
 * Looks at the head of a pipe or a stream socket without taking it, so that what is never taken
 * stays there for the next reader. Neither kind of call blocks.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum peekable_kind {
    PEEKABLE_PIPE,
    PEEKABLE_SOCKET,
    NOT_PEEKABLE, /* a device or a datagram socket, which can only be read */
};

struct peekable {
    int fd;
    enum peekable_kind kind;
    int mirror[2]; /* for a pipe: one of our own, as tee() copies only to a pipe */
};

/* The descriptor stays the caller's. Sets errno on failure. The source must be closed either way.
 */
bool peekable_open(struct peekable *source, int fd);
void peekable_close(struct peekable *source);

/* These two return a length, or -1 with errno, as read() does. Neither is for NOT_PEEKABLE. */
ssize_t peekable_peek(const struct peekable *source, char *buffer, size_t size);
ssize_t peekable_take(const struct peekable *source, char *buffer, size_t size);

/* How many bytes a pipe or a socket holds. */
size_t unread_bytes_in(int fd);
/* Whether no more will arrive than it holds. */
bool peekable_has_hung_up(const struct peekable *source);
