#include "run/stdin_replay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/environment.h"

enum { PIECE_BYTES = PIPE_BUF }; /* what a writable pipe takes without blocking */

static bool cannot_replay(int cause, struct error *error)
{
    return fail(error, ERROR_SYSTEM, "cannot keep standard input for the next run: %s",
                strerror(cause)) ||
           with_hint(
               error,
               "redirect it from a file or /dev/null, or set TMPDIR to a directory with room");
}

bool stdin_replay_open(struct stdin_replay *input, bool is_ours, struct error *error)
{
    *input = (struct stdin_replay){.recording = -1, .feed = -1, .given = -1};
    const int flags = fcntl(STDIN_FILENO, F_GETFL);
    if (flags < 0 || (flags & O_PATH) || (flags & O_ACCMODE) == O_WRONLY)
        return true;
    input->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    input->kind = input->start < 0 ? STDIN_PIPE : STDIN_FILE;
    if (is_ours || isatty(STDIN_FILENO))
        input->kind = STDIN_NONE;
    if (input->kind != STDIN_PIPE)
        return true;

    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/ctrstat.XXXXXX", environment_temporary_directory());
    input->recording = mkostemp(path, O_CLOEXEC);
    if (input->recording >= 0)
        unlink(path);
    return input->recording >= 0 || cannot_replay(errno, error);
}

static void drop(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

void stdin_replay_close(struct stdin_replay *input)
{
    if (input->kind == STDIN_AS_IS)
        return;
    drop(&input->feed);
    drop(&input->given);
    drop(&input->recording);
}

static void end_if_played(struct stdin_replay *input)
{
    if (input->cause || (input->exhausted && input->played == input->recorded))
        drop(&input->feed);
}

bool stdin_replay_begin(struct stdin_replay *input, struct error *error)
{
    int ends[2];
    switch (input->kind) {
    case STDIN_FILE:
        return lseek(STDIN_FILENO, input->start, SEEK_SET) >= 0 || cannot_replay(errno, error);
    case STDIN_NONE:
        input->given = open("/dev/null", O_RDONLY | O_CLOEXEC);
        return input->given >= 0 || cannot_replay(errno, error);
    case STDIN_PIPE:
        if (pipe2(ends, O_CLOEXEC) != 0)
            return cannot_replay(errno, error);
        /* We keep its reading end open too, so that a write never raises SIGPIPE. */
        input->given = ends[0];
        input->feed = ends[1];
        input->played = 0;
        input->awaits_reader = false;
        input->usual_bytes = fcntl(input->feed, F_GETPIPE_SZ);
        input->is_lending = !input->exhausted && input->recorded < PIECE_BYTES &&
                            fcntl(input->feed, F_SETPIPE_SZ, PIECE_BYTES) > 0;
        end_if_played(input);
        return true;
    default:
        return true;
    }
}

int stdin_replay_descriptor(const struct stdin_replay *input)
{
    return input->kind == STDIN_AS_IS ? -1 : input->given;
}

static size_t unread_bytes(const struct stdin_replay *input)
{
    int bytes = 0;
    ioctl(input->given, FIONREAD, &bytes);
    return (size_t)bytes;
}

/* Moves up to that many bytes from our input to the recording. */
static void record(struct stdin_replay *input, size_t most)
{
    char buffer[PIECE_BYTES];
    const ssize_t length = read(STDIN_FILENO, buffer, most);
    errno = length < 0 ? errno : ENOSPC; /* for a short write */
    input->exhausted = length == 0;
    if (length >= 0 && pwrite(input->recording, buffer, (size_t)length, input->recorded) == length)
        input->recorded += length;
    else if (errno != EAGAIN)
        input->cause = errno;
}

static void play(struct stdin_replay *input)
{
    char buffer[PIECE_BYTES];
    const ssize_t length = pread(input->recording, buffer, sizeof buffer, input->played);
    if (length > 0 && write(input->feed, buffer, (size_t)length) == length)
        input->played += length;
    else
        input->cause = errno;
}

/* Takes that many of the lent bytes for good, and leaves the others in our input. */
static void end_loan(struct stdin_replay *input, size_t taken)
{
    if (taken) {
        record(input, taken);
        input->played = input->recorded;
    }
    input->lent = 0;
}

static void stop_lending(struct stdin_replay *input)
{
    input->is_lending = false;
    if (fcntl(input->feed, F_GETPIPE_SZ) < input->usual_bytes)
        fcntl(input->feed, F_SETPIPE_SZ, input->usual_bytes);
}

/* Copies the head of our input to the command, and leaves it there. Only a pipe or socket can. */
static void lend(struct stdin_replay *input)
{
    char buffer[PIECE_BYTES];
    ssize_t length = tee(STDIN_FILENO, input->feed, sizeof buffer, SPLICE_F_NONBLOCK);
    if (length < 0 && errno == EINVAL) {
        length = recv(STDIN_FILENO, buffer, sizeof buffer, MSG_PEEK | MSG_DONTWAIT);
        length = length > 0 ? write(input->feed, buffer, (size_t)length) : length;
    }
    input->exhausted = length == 0;
    if (length >= 0)
        input->lent = (size_t)length;
    else if (errno != EAGAIN)
        stop_lending(input);
}

bool stdin_replay_end(struct stdin_replay *input, struct error *error)
{
    if (input->kind == STDIN_AS_IS)
        return true;
    if (input->lent)
        end_loan(input, input->lent - MIN(input->lent, unread_bytes(input)));
    drop(&input->feed);
    drop(&input->given);
    return !input->cause || cannot_replay(input->cause, error);
}

struct pollfd stdin_replay_pollfd(const struct stdin_replay *input)
{
    if (input->kind != STDIN_PIPE || input->feed < 0)
        return (struct pollfd){.fd = -1};
    return input->played < input->recorded || input->awaits_reader
               ? (struct pollfd){.fd = input->feed, .events = POLLOUT}
               : (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
}

/* The command's pipe is writable, and so is empty unless the command has enlarged it. */
static void note_piece_read(struct stdin_replay *input)
{
    end_loan(input, input->lent);
    if (input->recorded >= PIECE_BYTES || unread_bytes(input))
        stop_lending(input);
    input->awaits_reader = false;
}

void stdin_replay_pump(struct stdin_replay *input)
{
    if (input->awaits_reader) {
        note_piece_read(input);
    } else if (input->played < input->recorded) {
        play(input);
        input->awaits_reader = input->is_lending;
    } else if (input->is_lending) {
        lend(input);
        input->awaits_reader = input->lent > 0;
    } else {
        record(input, PIECE_BYTES);
    }
    end_if_played(input);
}
