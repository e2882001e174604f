/* ctrcheck: finds out whether this machine counts correctly. */
#include <errno.h>

#include "check/doctor/doctor.h"
#include "check/overhead/overhead.h"
#include "check/suite.h"
#include "cmd/ctrcheck_options.h"
#include "print/message.h"

/* Writes to output, and returns the exit status. With EXIT_CHECK_ERROR, error says why. */
static int run(struct arena *arena, const struct check_request *request, struct output *output,
               struct error *error)
{
    switch (request->mode) {
    case MODE_OVERHEAD:
        return overhead_run(request, &output->writer, error);
    case MODE_DOCTOR:
        return doctor_run(request, &output->writer);
    default:
        return suite_run(arena, request, output, error);
    }
}

int main(int argc, char **argv)
{
    SCOPED_ARENA arena = {0};
    struct check_request request;
    ctrcheck_options(&arena, argc, argv, &request);

    struct error error;
    struct output output = {0};
    int status = output_open(&output, &arena, (struct destination){.path = "-"}, &error)
                     ? run(&arena, &request, &output, &error)
                     : EXIT_CHECK_ERROR;
    if (status != EXIT_CHECK_ERROR && !output_deliver(&output, &error))
        status = EXIT_CHECK_ERROR;
    output_close(&output);
    if (status == EXIT_CHECK_ERROR)
        message_error(program_invocation_short_name, &error);
    return status;
}
