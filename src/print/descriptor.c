#include "print/descriptor.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

bool descriptor_write(int fd, const char *text, size_t length)
{
    while (length) {
        const ssize_t written = write(fd, text, length);
        if (written >= 0) {
            text += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) { /* someone who shares the descriptor made it non-blocking */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

/* sendfile() would refuse a destination that was opened to append. */
bool descriptor_copy(int to, int from, off_t start, off_t end)
{
    char buffer[32 * 1024];
    while (start < end) {
        const ssize_t length =
            pread(from, buffer, (size_t)MIN(end - start, (off_t)sizeof buffer), start);
        if (length == 0)
            errno = ENODATA;
        if (length <= 0 || !descriptor_write(to, buffer, (size_t)length))
            return false;
        start += length;
    }
    return true;
}

void descriptor_close(int *fd)
{
    const int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}
