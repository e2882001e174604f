/* ctrlist: lists, encodes and decodes the events of this machine or of any CPU. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/ctrlist_options.h"
#include "list/list.h"
#include "print/message.h"
#include "print/output.h"

/* 0 for what is no terminal. A serial line reports no size. */
static int terminal_width(int fd)
{
    struct winsize size = {0};
    return ioctl(fd, TIOCGWINSZ, &size) != 0 ? 0 : size.ws_col ? size.ws_col : LINE_WIDTH;
}

static void show_notes(const struct answer *answer)
{
    const struct writer writer = {.file = stderr, .arena = answer->arena};
    const int width = terminal_width(STDERR_FILENO);
    EACH (note, answer->notes)
        writer_wrap(&writer, 0, width ? width : INT_MAX,
                    arena_printf(writer.arena, "%s: %s", program_invocation_short_name, *note));
}

int main(int argc, char **argv)
{
    SCOPED_ARENA arena = {0};
    struct list_request request;
    /* A reader that has seen enough ends us quietly, even if our parent ignores the signal. */
    (void)signal(SIGPIPE, SIG_DFL);
    ctrlist_options(&arena, argc, argv, &request);

    struct output output = {0};
    struct answer answer = {.request = &request,
                            .arena = &arena,
                            .writer = &output.writer,
                            .width = terminal_width(STDOUT_FILENO)};
    const bool done =
        output_open(&output, &arena, (struct destination){.fd = STDOUT_FILENO}, &answer.error) &&
        answer_request(&answer) && output_deliver(&output, &answer.error);
    output_close(&output);
    if (!done) {
        message_error(program_invocation_short_name, &answer.error);
        return EXIT_ERROR;
    }
    show_notes(&answer);
    return answer.found ? EXIT_SUCCESS : EXIT_NO_MATCH;
}
