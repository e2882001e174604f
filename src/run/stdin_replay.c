#include "run/stdin_replay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/count.h"
#include "base/environment.h"
#include "sys/process.h"

enum {
    WINDOW_BYTES = 128 << 10, /* the most that is lent; it is more than fills the command's pipe */
    /* The gap between two looks at a starved pipe grows with the time that it has been so. */
    SHORTEST_GAP_NS = NS_PER_MS / 10,
    LONGEST_GAP_NS = 10 * NS_PER_MS,
    STARVED_OVER_GAP = 4,
};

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

    input->window = peekable_open(&input->source, STDIN_FILENO) ? malloc(WINDOW_BYTES) : NULL;
    if (!input->window)
        return cannot_replay(errno, error);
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
    if (input->kind == STDIN_PIPE)
        peekable_close(&input->source);
    free(input->window);
    input->window = NULL;
}

static void end_feed(struct stdin_replay *input)
{
    drop(&input->feed);
    input->starved_at = input->deadline = 0;
}

static void end_if_played(struct stdin_replay *input)
{
    if (input->cause || (input->exhausted && input->played == input->recorded))
        end_feed(input);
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
        input->usual_bytes = fcntl(input->feed, F_GETPIPE_SZ);
        /* The first bytes go in now, so that they cost the command no wake-up of ours. */
        if (input->source.kind != NOT_PEEKABLE || input->recorded)
            stdin_replay_pump(input);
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

static size_t lent_bytes(const struct stdin_replay *input)
{
    return (size_t)(input->recorded - input->taken);
}

/* Takes from the source all that the command has read so far, and returns that length. */
static off_t take_read_bytes(struct stdin_replay *input)
{
    const off_t read_bytes = input->played - (off_t)unread_bytes_in(input->given);
    while (input->taken < read_bytes) {
        const ssize_t length =
            peekable_take(&input->source, input->window, (size_t)(read_bytes - input->taken));
        /* The bytes are missing only if another process has read them meanwhile. */
        input->taken = length > 0 ? input->taken + length : read_bytes;
    }
    return read_bytes;
}

/* Once the recording has failed, the command that is running still gets all of its input. */
static void lend_unrecorded(struct stdin_replay *input, size_t length)
{
    const size_t known = lent_bytes(input);
    if (input->played < input->recorded || length <= known ||
        fcntl(input->feed, F_SETFL, O_NONBLOCK) != 0)
        return;
    const ssize_t written = write(input->feed, input->window + known, length - known);
    if (written <= 0)
        return;
    input->played = input->recorded += written;
    input->starved_at = 0;
}

/* The window holds that many bytes from the head of the source, which begin with the lent ones. */
static void record_window(struct stdin_replay *input, ssize_t length)
{
    if (length < 0 && errno != EAGAIN)
        input->cause = errno;
    input->exhausted = length == 0;
    while (!input->cause && !input->recording_cause && length > (ssize_t)lent_bytes(input)) {
        const size_t known = lent_bytes(input);
        const ssize_t written = pwrite(input->recording, input->window + known,
                                       (size_t)length - known, input->recorded);
        if (written >= 0)
            input->recorded += written;
        else if (input->source.kind == NOT_PEEKABLE)
            input->cause = errno;
        else
            input->recording_cause = errno;
    }
    if (input->recording_cause && length > 0)
        lend_unrecorded(input, (size_t)length);
}

static void record_by_peeking(struct stdin_replay *input)
{
    const bool has_hung_up = peekable_has_hung_up(&input->source);
    const size_t available = unread_bytes_in(STDIN_FILENO);
    /* A source that is empty may have an error to tell, or be a FIFO that never had a writer. */
    if (available > lent_bytes(input) || !available)
        record_window(input, peekable_peek(&input->source, input->window, WINDOW_BYTES));
    input->exhausted |= has_hung_up && available <= lent_bytes(input);
}

static void record_by_reading(struct stdin_replay *input)
{
    const ssize_t length = read(STDIN_FILENO, input->window, WINDOW_BYTES);
    record_window(input, length);
    input->taken = input->recorded;
}

/*
 * A read wakes us only if it makes room in a full pipe. So the command's pipe is given a size that
 * half of the waiting bytes fill, and the others keep it full. The kernel allows only a power of
 * two of pages, and refuses a size that is less than the pipe holds.
 */
static void size_feed(const struct stdin_replay *input, off_t waiting_bytes)
{
    int bytes = input->usual_bytes;
    while (!input->exhausted && bytes > getpagesize() && bytes > waiting_bytes / 2)
        bytes /= 2;
    while (bytes <= input->usual_bytes && fcntl(input->feed, F_SETPIPE_SZ, bytes) < 0)
        bytes *= 2;
}

static void play(struct stdin_replay *input)
{
    const size_t length = (size_t)(input->recorded - input->played);
    if (splice(input->recording, &input->played, input->feed, NULL, length, SPLICE_F_NONBLOCK) <
            0 &&
        errno != EAGAIN)
        input->cause = errno;
}

/* What is still lent is forgotten, as --pre or --post may read it before the next run. */
static void end_loan(struct stdin_replay *input)
{
    take_read_bytes(input);
    input->exhausted &= !lent_bytes(input);
    input->recorded = input->taken;
}

bool stdin_replay_end(struct stdin_replay *input, struct error *error)
{
    if (input->kind == STDIN_AS_IS)
        return true;
    if (input->kind == STDIN_PIPE && input->given >= 0)
        end_loan(input);
    end_feed(input);
    drop(&input->given);
    const int cause = input->cause ? input->cause : input->recording_cause;
    return !cause || cannot_replay(cause, error);
}

struct pollfd stdin_replay_pollfd(const struct stdin_replay *input)
{
    if (input->kind != STDIN_PIPE || input->feed < 0 || input->deadline)
        return (struct pollfd){.fd = -1};
    return input->played < input->recorded || lent_bytes(input)
               ? (struct pollfd){.fd = input->feed, .events = POLLOUT}
               : (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
}

/*
 * Whether bytes are lent, there are no more to give, and the command's pipe is not full. poll()
 * then finds both pipes ready, and so tells of neither a read nor a write. Only looking again does.
 */
static bool is_starved(const struct stdin_replay *input)
{
    return input->played == input->recorded && lent_bytes(input) &&
           poll(&(struct pollfd){.fd = input->feed, .events = POLLOUT}, 1, 0) > 0;
}

static void set_deadline(struct stdin_replay *input)
{
    if (!is_starved(input)) {
        input->starved_at = input->deadline = 0;
        return;
    }
    const uint64_t now = sys_now_ns();
    if (!input->starved_at)
        input->starved_at = now;
    const uint64_t gap_ns = (now - input->starved_at) / STARVED_OVER_GAP;
    input->deadline = now + MIN(MAX(gap_ns, SHORTEST_GAP_NS), LONGEST_GAP_NS);
}

void stdin_replay_pump(struct stdin_replay *input)
{
    const off_t read_bytes = take_read_bytes(input);
    const off_t unplayed_bytes = input->recorded - input->played;
    if (!input->exhausted && input->source.kind != NOT_PEEKABLE && unplayed_bytes < WINDOW_BYTES)
        record_by_peeking(input);
    else if (!input->exhausted && !unplayed_bytes)
        record_by_reading(input);
    size_feed(input, input->recorded - read_bytes);
    if (input->played < input->recorded) {
        play(input);
        input->starved_at = 0;
    }
    set_deadline(input);
    end_if_played(input);
}
