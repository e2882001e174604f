#include "check/suite.h"

#include <stdlib.h>
#include <sys/param.h>

#include "check/checks.h"
#include "check/show.h"

int suite_run(struct arena *arena, const struct check_request *request, struct output *output,
              struct error *error)
{
    const struct writer *writer = &output->writer;
    struct writer lasting = *writer; /* The notes outlast each flush. */
    inquiry_list inquiries = {0};
    string_list notes = {0};
    enum outcome outcome = OUTCOME_SKIP;
    lasting.arena = arena;
    if (!request->json)
        show_heading(writer);
    EACH (check, request->checks) {
        struct inquiry inquiry = {
            .arena = arena, .name = (*check)->name, .is_long = request->is_long};
        (*check)->run(&inquiry);
        APPEND(arena, inquiries, inquiry);
        if (!arena_ok(arena, error))
            return EXIT_CHECK_ERROR;
        outcome = MAX(outcome, inquiry_summary(&inquiry)->outcome);
        if (request->json)
            continue;
        show_lines(&lasting, &inquiry, &notes);
        if (!arena_ok(arena, error) || !output_flush(output, error))
            return EXIT_CHECK_ERROR;
    }
    if (request->json)
        show_findings_json(writer, &inquiries);
    else
        show_ending(writer, &inquiries, &notes);
    return outcome == OUTCOME_PASS   ? EXIT_SUCCESS
           : outcome == OUTCOME_FAIL ? EXIT_CHECK_FAILED
                                     : EXIT_ALL_SKIPPED;
}
